import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { aiSdkBridge, commandBridge, judgeRun, langChainBridge, openAiAgentsBridge } from '../../src/bridges/index.js';
import { ConfigError } from '../../src/core/errors.js';
import { nonEmpty } from '../../src/judges/rules/length.js';
import { toolsSucceeded } from '../../src/judges/rules/tools.js';
import { selfEvaluating } from '../../src/loop/self-evaluating.js';
import { fileExists } from '../../src/workspace/index.js';
import { project } from '../support/toolchains.js';

const node = (script: string, ...args: string[]) => [process.execPath, '-e', script, ...args];
const AWKWARD = `"a" 'b' $(touch made) \`touch made\` $& {prompt} {promptFile}; touch made\nü`;

test.each([
  ['standard input', node('process.stdin.pipe(process.stdout)')],
  ["a shell line's standard input", 'cat | cat'],
  ['an argument', node('console.log(process.argv[1])', '{prompt}')],
  ['a file', node('console.log(fs.readFileSync(process.argv[1], "utf8"))', '{promptFile}')],
])('the prompt arrives unchanged by %s', async (_way, command) => {
  const workspace = project();
  const run = await commandBridge(command).run({ input: AWKWARD, workspace });
  expect(run).toMatchObject({ output: AWKWARD, workspace, execution: { status: 'SUCCESS' } });
  expect(readdirSync(workspace)).toEqual([]);
});

test('the file of the prompt is gone after the run', async () => {
  const { output = '' } = await commandBridge(['echo', '{promptFile}']).run({ input: 'Hi.', workspace: project() });
  expect([output.endsWith('prompt.txt'), existsSync(output)]).toEqual([true, false]);
});

test('a prompt is never read as an option, and one too long for an argument says what to do', async () => {
  const bridge = commandBridge(node('console.log(process.argv[1])', '{prompt}'));
  const workspace = project();
  expect((await bridge.run({ input: '--version', workspace })).output).toBe('--version');
  expect((await bridge.run({ input: 'a'.repeat(200_000), workspace })).execution.problem).toMatch(/use \{promptFile\}/);
});

test.each([
  ['agent "{prompt}"'],
  [['agent', '--task={prompt}']],
  [['{prompt}']],
  [['bash', '-lc', '{prompt}']],
  [['env', 'sh', '-c', '--', '{prompt}']],
  [[]],
])('the command %j is refused', (command) => expect(() => commandBridge(command)).toThrow(ConfigError));

test("the agent works in the workspace, with its own keys but not the service's", async ({ onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('ANTHROPIC_API_KEY', 'own');
  vi.stubEnv('VERIDICT_API_KEYS', 'service');
  const workspace = project();
  const bridge = commandBridge('echo "$(pwd) $ANTHROPIC_API_KEY $VERIDICT_API_KEYS$EXTRA"', {
    env: { EXTRA: 'added' },
  });
  expect((await bridge.run({ input: 'Go.', workspace })).output).toBe(`${workspace} own added`);
});

test('an agent that fails cannot pass on the files that it left', async () => {
  const request = { input: 'Go.', workspace: project() };
  const bridge = commandBridge('touch done; echo Done.; echo out of credit >&2; exit 3');
  const run = await bridge.run(request);
  expect(run.execution.problem).toBe('The agent exited with status 3: out of credit');
  expect((await fileExists('done').evaluate(run)).status).toBe('ERROR');
  expect((await judgeRun(fileExists('done'), run)).status).toBe('FAIL');
  const outcome = await selfEvaluating({ generate: bridge.generate, mandatory: [fileExists('done')] }).run(request);
  expect(outcome.status).toBe('FAILED');
});

test('a silent agent may succeed, and its calls are unknown rather than none', async () => {
  const run = await commandBridge('touch done').run({ input: 'Go.', workspace: project() });
  expect((await judgeRun(fileExists('done'), run)).status).toBe('PASS');
  expect((await judgeRun(toolsSucceeded(), run)).status).toBe('ERROR');
});

test('an agent that is stopped is gone, and the calls that it printed are kept', async () => {
  const workspace = project();
  const parse = (stdout: string) => ({ output: '', toolCalls: [{ name: stdout.trim(), ok: true }] });
  const controller = new AbortController();
  const bridge = commandBridge('echo refund; sleep 0.2; echo $$ > pid.new; mv pid.new pid; exec sleep 60', { parse });
  const running = bridge.run({ input: 'Go.', workspace }, { signal: controller.signal });
  await vi.waitUntil(() => existsSync(join(workspace, 'pid')), 30_000);
  controller.abort();
  expect(await running).toMatchObject({
    execution: { status: 'CANCELLED' },
    toolCalls: [{ name: 'refund', ok: true }],
  });
  expect(() => process.kill(Number(readFileSync(join(workspace, 'pid'), 'utf8')), 0)).toThrow(/ESRCH/);
});

test('an agent that takes too long has timed out', async () => {
  const run = await commandBridge('sleep 60', { timeout: '200ms' }).run({ input: 'Go.', workspace: project() });
  expect(run.execution.status).toBe('TIMEOUT');
});

test('output past the limit is not judged in part', async () => {
  const run = await commandBridge(node('console.log("a".repeat(17 << 20))')).run({
    input: 'Go.',
    workspace: project(),
  });
  expect([run.output, run.execution.problem]).toEqual([undefined, expect.stringContaining('16 MiB')]);
});

test('a missing program ends the loop at once, by name', async () => {
  const loop = selfEvaluating({ generate: commandBridge(['no-such-agent']).generate, mandatory: [nonEmpty()] });
  const outcome = await loop.run({ input: 'Go.', workspace: project() });
  expect(outcome).toMatchObject({ reason: 'generator_error', message: expect.stringContaining('no-such-agent') });
});

test('parse reads JSON, and what it cannot read fails the run', async () => {
  const bridge = commandBridge(undefined, { parse: JSON.parse });
  const read = (stdout: string) => bridge.read({ exitCode: 0, stdout });
  expect(await read('{"output":"Hi.","usage":{"inputTokens":3}}')).toMatchObject({
    output: 'Hi.',
    usage: { inputTokens: 3 },
  });
  expect((await read('{"output":"No.","execution":{"status":"REFUSED"}}')).execution.status).toBe('REFUSED');
  expect((await read('Hi.')).execution.problem).toMatch(/could not be parsed/);
});

test('the result of spawnSync is read, with the start that the caller gives', async () => {
  const startedAt = new Date();
  const read = (line: string, timeout?: number) =>
    commandBridge().read(spawnSync('sh', ['-c', line], { timeout }), 'Go.', { startedAt });
  expect(await read('echo Hi.')).toMatchObject({ output: 'Hi.', execution: { startedAt: startedAt.toISOString() } });
  expect((await read('exit 1')).execution.status).toBe('FAILED');
  expect((await read('kill $$')).execution.problem).toMatch(/SIGTERM/);
  expect((await read('exec sleep 60', 100)).execution.status).toBe('TIMEOUT');
});

test('wrong use is refused with the remedy', async () => {
  await expect(commandBridge('true').run('Go.')).rejects.toThrow(/needs context.workspace/);
  await expect(commandBridge('true').run({ workspace: project() })).rejects.toThrow(/give an input/);
  await expect(aiSdkBridge().run('Go.')).rejects.toThrow(/no agent/);
  expect(() => commandBridge('true', { timeOut: 5 } as never)).toThrow(/no option "timeOut"/);
  expect(() => openAiAgentsBridge({ name: 'support' })).toThrow(/runner/);
  for (const make of [aiSdkBridge, langChainBridge]) expect(() => make({} as never)).toThrow(ConfigError);
});

test.each([aiSdkBridge, langChainBridge, openAiAgentsBridge, commandBridge])(
  '%o fails what is no result',
  async (make) => {
    for (const result of [undefined, null, {}, [], { messages: [] }, new Error('Oops.')]) {
      expect((await make().read(result as never)).execution.status).toBe('FAILED');
    }
  },
);

test('no framework is imported, not even for its types, but by the model that LangChain.js needs', () => {
  // The middleware loads that file only once LangChain.js calls it.
  const sources = readdirSync('src/bridges')
    .filter((name) => name !== 'langchain-model.ts')
    .map((name) => readFileSync(join('src/bridges', name), 'utf8'));
  const imported = sources.flatMap((source) =>
    [...source.matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => name),
  );
  expect(imported).toContain('./bridge.js');
  expect(imported.filter((name) => !/^(\.|node:)/.test(name ?? ''))).toEqual([]);
});

test('an agent that is missing from a pipeline has failed, though the status is 0', async () => {
  const run = await commandBridge('no-such-agent | cat').run({ input: 'Hi.', workspace: project() });
  expect(run).toMatchObject({ execution: { status: 'FAILED', problem: expect.stringContaining('not found') } });
});

test("earlier tool calls do not pass for a run's own, when those are unknown", async () => {
  const toolCalls = [{ name: 'look_up', ok: true }];
  const run = await commandBridge('cat').run({ input: 'Hi.', workspace: project(), toolCalls });
  expect(run.output).toContain('look_up');
  expect(await judgeRun(toolsSucceeded(), run)).toMatchObject({ status: 'ERROR', code: 'missing_context' });
});
