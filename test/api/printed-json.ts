import { once } from 'node:events';
import { runCli, startCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';

// Its score is the number in the output.
const JUDGE = `export default { name: 'own', fingerprint: 'v1', evaluate: async ({ output }) => ({
  status: Number(output) >= 0.5 ? 'PASS' : 'FAIL', score: { kind: 'numerical', value: Number(output), min: 0, max: 1 } }) };`;
const ROWS = Array.from({ length: 40 }, (_, at) => ({
  label: at % 2 ? 'pass' : 'fail',
  score: at % 2 || at < 2 ? 0.9 : 0.1,
}));
const FILES = {
  'veridict.yaml': 'mandatory: [{ type: module, path: judge.mjs }]',
  'judge.mjs': JUDGE,
  'short.yaml': 'mandatory: [{ type: max-length, max: 30 }]',
  'short.jsonl': '{"output": "It takes 14 days."}',
  'data.jsonl': ROWS.map(({ label, score }) => JSON.stringify({ label, output: `${score}`, recorded: { score } })).join(
    '\n',
  ),
};

/** By command, what it prints under `--json` in runs that end in different ways. */
export async function printedJson(): Promise<Record<string, unknown[]>> {
  const cwd = scratchFolder(FILES);
  const mock = await mockProvider(['0.1', '0.9', { status: 401 }]);
  const env = { ...mock.env, VERIDICT_STATE_DIR: scratchFolder(), CLAUDE_PROJECT_DIR: '' };
  const run = async (line: string, stdin?: string) =>
    JSON.parse((await runCli([...line.split(' '), '--json'], { cwd, env, stdin })).stdout);
  const stop = { hook_event_name: 'Stop', session_id: 's', cwd, last_assistant_message: '0.1' };

  const server = startCli(['serve', '--port', '0', '--model', 'openai:writer', '--json'], { cwd, env });
  await once(server.child.stdout, 'data');
  server.child.kill();
  return {
    serve: [JSON.parse((await server.finished).stdout)],
    ask: [await run('ask Why? --model openai:writer'), await run('ask Why? --model openai:writer')],
    judge: [await run('judge --output 0.9'), await run('judge --output none')],
    hook: [await run('hook', JSON.stringify(stop))],
    eval: [
      await run('eval data.jsonl --recorded score --threshold 0.5 --out before.json'),
      await run('eval data.jsonl --baseline before.json --max-false-accept 1%'),
    ],
    compare: [await run('compare before.json before.json')],
    probe: [await run('probe short.jsonl --policy short.yaml')],
    calibrate: [await run('calibrate data.jsonl --max-false-accept 30% --max-false-reject 30%')],
    validate: [await run('validate')],
    backup: [await run('backup copy.db')],
  };
}

/** Every key in these values, as a path such as `history[].attempt`. A judgment's `checks` repeat its own keys. */
export function keyPaths(values: readonly unknown[]): string[] {
  function pathsIn(value: unknown, path: string): string[] {
    if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, `${path}[]`));
    return Object.entries(typeof value === 'object' && value ? value : {}).flatMap(([key, field]) => {
      const own = path ? `${path}.${key}` : key;
      return [own, ...(key === 'checks' ? [] : pathsIn(field, own))];
    });
  }
  return [...new Set(values.flatMap((value) => pathsIn(value, '')))].sort();
}
