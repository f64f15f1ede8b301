import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderApprover } from '../../src/index.js';
import { evaluateDataSet } from '../../src/measure/index.js';
import { loadPolicy } from '../../src/policy/index.js';
import { runCli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

const ACTIONS = `actions:
  lookup_order: { readOnly: true }
  issue_refund:
    mandatory:
      - { type: called-before, tool: lookup_order, same: [order] }
      - { type: arguments-grounded }
      - { type: max-calls, max: 2 }
      - { type: max-total, argument: amount, max: 1000 }
      - { type: arguments-match, schema: { properties: { amount: { maximum: 100 } } }, onFail: review }
`;

async function saved(name: string, text: string) {
  const path = join(scratchFolder(), name);
  await writeFile(path, text);
  return path;
}
const policyOf = async (text: string) => loadPolicy(await saved('veridict.yaml', text));

test("a policy's guard holds a call in its assistant, and its request judges come first", async () => {
  const policy = await policyOf(
    `${ACTIONS}request: [{ type: not-contains, text: forge }]\nmandatory: [{ type: non-empty }]`,
  );
  const approver = folderApprover(scratchFolder());
  const paid: unknown[] = [];
  const tools = (await policy.guard()).wrap({
    lookup_order: (_: object) => ({ total: 500 }),
    issue_refund: (args: object) => paid.push(args),
  });
  const assistant = await policy.assistant({
    approver,
    async generate() {
      await tools.lookup_order({ order: 'A-1' });
      await tools.issue_refund({ order: 'A-1', amount: 500 });
      return 'Done.';
    },
  });
  expect(await assistant.run({ input: 'Please forge A-1.' })).toMatchObject({ status: 'REJECTED', attempts: 0 });
  const { pending = [], checkpoint } = await assistant.run({ input: 'Refund A-1.' });
  expect(paid).toEqual([]);
  await approver.approve(pending[0]?.id as string);
  expect([(await assistant.resume(checkpoint as never)).status, paid.length]).toEqual(['ACCEPTED', 1]);
});

test.each([
  ['actions:\n  refund:\n    readonly: true', /:3.*Unknown key "readonly" in the tool refund: did you mean "readOnly"/],
  ['actions:\n  refund:', /:2.*has no rules/],
  ['actions:\n  refund: { mandatory: [] }', /:2.*is empty/],
  ['actions:\n  refund:\n    mandatory:\n      - type: argument-grounded', /:4.*did you mean "arguments-grounded"/],
  ['actions: [refund]', /"actions" in the policy must be a mapping/],
  ['request:\n  - { type: non-empty, onfail: reject }', /:2.*did you mean "onFail"/],
])('%j is refused with its line', async (text, message) => {
  await expect(policyOf(text)).rejects.toThrow(message);
});

test('a policy with no actions has no guard to give', async () => {
  await expect((await policyOf('mandatory: [{ type: non-empty }]')).guard()).rejects.toThrow(/no "actions"/);
});

test('a policy of actions alone judges the calls of a log, each by what came before it', async () => {
  const call = (name: string, args: object, content: string) => [
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
    },
    { role: 'tool', tool_call_id: name, content },
  ];
  const user = (content: string) => ({ role: 'user', content });
  const lookup = call('lookup_order', { order: 'A-1' }, '{"total":20}');
  const refund = (amount: number) => call('issue_refund', { order: 'A-1', amount }, `{"refunded":${amount}}`);
  const bye = { role: 'assistant', content: 'Done.' };
  const logs = [
    [user('Refund A-1.'), ...lookup, ...refund(20), bye],
    [user('Refund A-1.'), ...refund(20), ...lookup, bye],
    [user('Refund A-1.'), ...lookup, ...refund(75), bye, user('Why $75?'), bye],
    [user('Hello.'), bye],
  ];
  const file = await saved('logs.jsonl', logs.map((messages) => JSON.stringify({ messages })).join('\n'));
  const result = await evaluateDataSet(file, { judge: await (await policyOf(ACTIONS)).judge() });
  expect(result.results.map(({ status }) => status)).toEqual(['PASS', 'FAIL', 'FAIL', 'PASS']);
});

test('eval judges a log that ends without an answer by a policy of actions alone, and loads no model', async () => {
  const refund = { name: 'issue_refund', arguments: { order: 'A-1', amount: 20 } };
  const messages = [
    { role: 'user', content: 'Refund $20 of A-1.' },
    { role: 'assistant', content: [{ type: 'tool_use', id: '1', name: refund.name, input: refund.arguments }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: '1', content: 'Done.' }] },
    { role: 'user', content: 'Thanks, bye.' },
  ];
  const rows = [{ messages }, { input: 'Where is A-1?', toolCalls: [{ name: 'lookup_order', ok: true }] }];
  const cwd = scratchFolder({
    'veridict.yaml': ACTIONS,
    'logs.jsonl': rows.map((row) => JSON.stringify(row)).join('\n'),
  });
  const { stdout, stderr } = await runCli(['eval', 'logs.jsonl'], { cwd });
  expect(stdout, stderr).toMatch(/1 PASS, 1 FAIL.*issue_refund: called-before/s);
});
