import { expect, test, vi } from 'vitest';
import { runCli, startCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';

const models = ['--model', 'openai:writer', '--judge-model', 'openai:judge'];

test('ask shows each attempt on standard error, and prints the accepted answer alone', async () => {
  const mock = await mockProvider([
    'Soon.\x1b[2J',
    { results: 'NOT_SATISFIED', because: 'No period.' },
    '14 days.',
    { results: 'SATISFIED' },
  ]);
  const cwd = scratchFolder({
    'veridict.yaml': 'mandatory:\n  - criterion: Names the period.',
    'faq.txt': 'From the file.',
  });
  const args = ['ask', 'How long?', '--info', 'From the flag.', '--info-file', 'faq.txt', ...models];
  const { status, stdout, stderr } = await runCli(args, { cwd, env: mock.env });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '14 days.\n' });
  expect(stderr).toMatch(
    /Attempt 1 of 3.*Soon.*FAIL Names the period.*No period.*RETRY.*Attempt 2.*ACCEPTED \(2 attempts/s,
  );
  expect(stderr).not.toMatch(/Warning/);
  expect(stderr).not.toContain('\x1b');
  expect(mock.requests[0]?.prompt).toMatch(/From the flag.*From the file/s);
});

test("a file's name given to --info earns a warning", async () => {
  const { env } = await mockProvider();
  const cwd = scratchFolder({ 'faq.txt': 'From the file.' });
  const { stderr } = await runCli(['ask', 'Hi', '--info', 'faq.txt', ...models], { cwd, env });
  expect(stderr).toMatch(/^Warning: .*--info-file faq.txt/);
});

test('--json prints the outcome, and warns that a model judges itself', async () => {
  const { env } = await mockProvider();
  const { status, stdout, stderr } = await runCli(['ask', 'Hi', '--model', 'openai:both', '--json'], { env });
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'ACCEPTED', response: 'Hello.', selfJudged: true });
  expect(stderr).toMatch(/^Warning: .*--judge-model.*\n$/);
});

test.each([
  [1, 'REJECTED', ['No.', { results: 'NOT_SATISFIED' as const }], []],
  [1, 'HUMAN_REVIEW', ['Hm.', { results: 'NOT_SURE' as const }], []],
  [3, 'judge_error', ['Hi.', { status: 401 }], []],
  [3, 'timeout', [{ stall: 'headers' as const }], ['--timeout', '100ms']],
])('the exit status is %i for %s, and nothing is printed as an answer', async (status, word, script, flags) => {
  const { env } = await mockProvider(script);
  const result = await runCli(['ask', 'Hi', ...models, ...flags], { env });
  expect(result).toEqual({ status, stdout: '', stderr: expect.stringContaining(word) });
});

test.each([
  [['ask', ' '], /blank/],
  [['ask'], /missing required argument/],
  [['ask', 'two', 'words'], /quotes/],
  [['ask', 'Hi', '--modle', 'x'], /Did you mean --model/],
  [['ask', 'Hi', '--info-file', 'gone.txt'], /gone.txt does not exist: check the path/],
  [['ask', 'Hi', '--policy', 'gone.yaml'], /gone.yaml does not exist/],
  [['ask', 'Hi', '--policy', 'typo.yaml'], /typo.yaml:1: .*did you mean "mandatory"/],
  [['ask', 'Hi', '--timeout', 'soon'], /--timeout must be a duration/],
  [['ask', 'Hi', '--judge-model', 'anthropic:x'], /ANTHROPIC_API_KEY/],
  [['ask', 'Hi', '--model', 'opnai:x'], /openai/],
  [['serve', '--port', 'http'], /--port must be a number/],
  [['asc'], /unknown command/],
])('%j is bad usage, told in one line', async (args, message) => {
  const result = await runCli(args, { cwd: scratchFolder({ 'typo.yaml': 'mandatroy: []' }) });
  expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(result.stderr.trimEnd().split('\n')).toHaveLength(1);
});

test('serve answers the request under way before SIGTERM ends it', async () => {
  const mock = await mockProvider(async ({ keys }) => {
    if (keys.length > 0) return { results: 'SATISFIED' };
    server.child.kill('SIGTERM');
    await vi.waitFor(() => expect(server.seen.stderr).toContain('Finishing'), 20_000);
    return 'Hello.';
  });
  const server = startCli(['serve', '--port', '0', ...models], { env: mock.env });
  await vi.waitFor(() => expect(server.seen.stderr).toContain('Listening'), 30_000);
  const [url] = /http:\/\/[\d.:]+/.exec(server.seen.stderr) ?? [];
  const response = await fetch(`${url}/support/evaluate`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{"question":"Hi"}',
  });
  expect(await response.json()).toMatchObject({ response: 'Hello.' });
  expect((await server.finished).status).toBe(0);
});

const withModule = (body: string) =>
  scratchFolder({
    'veridict.yaml': 'mandatory: [{ type: module, path: own.mjs }]',
    'own.mjs': `export default ({ output }) => { ${body} };`,
  });

test('a module that exits with 0 accepts nothing', async () => {
  const { env } = await mockProvider();
  const result = await runCli(['ask', 'Hi', ...models], { env, cwd: withModule('process.exit(0);') });
  expect(result).toEqual({ status: 3, stdout: '', stderr: expect.stringContaining('before the verdict') });
});

test('a refused draft that a module prints is not taken for the answer', async () => {
  const { env } = await mockProvider();
  const cwd = withModule('console.log(output); return false;');
  expect(await runCli(['ask', 'Hi', ...models], { env, cwd })).toMatchObject({ status: 1, stdout: '' });
});

test("a policy's workspace judges work in --workspace, and ask for it", async () => {
  const { env } = await mockProvider();
  const cwd = scratchFolder({ 'veridict.yaml': 'mandatory: [{ type: file-exists, path: a }]', 'work/a': '' });
  const ask = (...flags: string[]) => runCli(['ask', 'Hi', ...models, ...flags], { env, cwd });
  expect(await ask()).toMatchObject({ status: 3, stderr: expect.stringContaining('with --workspace') });
  expect(await ask('--workspace', 'work')).toMatchObject({ status: 0, stdout: 'Hello.\n' });
});

test('standard input cannot be read twice', async () => {
  const result = await runCli(['ask', 'Hi', '--info-file', '-', '--info-file', '-'], { stdin: 'Facts.' });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('only once') });
});
