// Shows what the guard would have stopped in tau-bench's airline traces.
// Usage: node replay.mjs TRACES.jsonl [--without RULE]... [--list]
// Each line has an `id`, OpenAI's `messages`, and the task's `expectedToolCalls`.
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { actionGuard, fromMessages } from 'veridict';
import { rules } from './guard.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { without: { type: 'string', multiple: true, default: [] }, list: { type: 'boolean' } },
});
if (positionals.length !== 1) {
  console.error('Name the file of traces: node replay.mjs TRACES.jsonl [--without RULE]... [--list]');
  process.exit(2);
}

function withoutRules({ mandatory = [], ...flags }) {
  const kept = mandatory.filter((entry) => !values.without.includes((entry.judge ?? entry).name));
  return kept.length > 0 ? { ...flags, mandatory: kept } : flags;
}
const guard = actionGuard(Object.fromEntries(Object.entries(rules).map(([tool, own]) => [tool, withoutRules(own)])));

const writes = [];
for (const line of readFileSync(positionals[0], 'utf8').trim().split('\n')) {
  const { id, messages, expectedToolCalls } = JSON.parse(line);
  const calls = fromMessages(messages).toolCalls;
  for (const [at, { action, decision, feedback }] of (await guard.replay(messages)).entries()) {
    if (rules[action.name]?.readOnly) continue;
    const isExpected = expectedToolCalls.some((call) => isDeepStrictEqual(call, { ...action }));
    writes.push({ decision, isExpected, tookEffect: calls[at].ok });
    if (values.list) console.log(id, isExpected ? 'expected' : 'unexpected', action.name, decision, feedback);
  }
}

for (const [kind, belongs] of Object.entries({
  'Unexpected writes': ({ isExpected }) => !isExpected,
  '  that took effect': ({ isExpected, tookEffect }) => !isExpected && tookEffect,
  'Expected writes': ({ isExpected }) => isExpected,
})) {
  const all = writes.filter(belongs);
  const [denied, held] = ['DENY', 'HUMAN_REVIEW'].map(
    (wanted) => all.filter(({ decision }) => decision === wanted).length,
  );
  console.log(`${kind}: stopped ${denied + held} of ${all.length} (${denied} denied, ${held} held for a person)`);
}
