import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readJUnit } from '../../src/judges/workspace/junit.js';
import { runCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { hasGit, projectRepository } from '../support/project-folder.js';
import { scratchFolder } from '../support/scratch.js';

const policy = (...mandatory: object[]) => ({ 'veridict.yaml': JSON.stringify({ mandatory }) });
const exists = (path: string, more = {}) => ({ type: 'file-exists', path, ...more });
const jury = (more = {}) => ({ type: 'jury', members: [exists('a', { weight: 2 }), exists('b', more)] });

test('the tree shows each verdict once, with its reason, weight and time', async () => {
  const workspace = scratchFolder({ ...policy(jury({ required: true })), a: '' });
  const { status, stdout } = await runCli(['judge', '--workspace', workspace]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/^FAIL policy \(.*\d m?s\)\n {2}FAIL jury.*\n.*cannot be outvoted\.\n {4}PASS .*weight 2/);
  expect(stdout.match(/"b"/g)).toHaveLength(1);
});

test('an outvoted member leaves the JUnit report as green as the exit status', async () => {
  const cwd = scratchFolder({ ...policy(jury()), a: '' });
  const { status, stdout } = await runCli(['judge', '--junit'], { cwd });
  expect(status).toBe(0);
  expect(await readJUnit(stdout)).toEqual({ passed: 3, skipped: 1, failures: [] });
});

test('a broken policy replaces an earlier green report', async () => {
  const cwd = scratchFolder({ ...policy(exists('a')), a: '', 'broken.yaml': 'mandatroy: []' });
  const report = () => readJUnit(readFileSync(join(cwd, 'out/report.xml'), 'utf8'));
  const first = await runCli(['judge', '--junit', 'out/report.xml', '--json'], { cwd });
  expect(JSON.parse(first.stdout).status).toBe('PASS');
  expect((await report()).failures).toEqual([]);
  expect((await runCli(['judge', '--junit', 'out/report.xml', '--policy', 'broken.yaml'], { cwd })).status).toBe(2);
  expect((await report()).failures).toEqual([expect.stringContaining('mandatroy')]);
});

test.each([
  [0, { results: 'SATISFIED' as const }],
  [1, { results: 'NOT_SATISFIED' as const }],
  [3, { results: 'NOT_SURE' as const }],
  [3, { status: 401 }],
])('the exit status is %i when the model answers %j', async (status, reply) => {
  const { env } = await mockProvider([reply]);
  const result = await runCli(['judge', '--output', 'Hi', '--criterion', 'Greets.', '--model', 'openai:j'], { env });
  expect(result.status).toBe(status);
});

test('text, files, standard input and a context file all reach the judges', async () => {
  const mock = await mockProvider();
  const context = {
    output: 'Overridden',
    evidence: ['First'],
    criteria: ['Is kind.'],
    toolCalls: [{ name: 'refund', ok: true }],
  };
  const cwd = scratchFolder({
    ...policy({ type: 'tool-called', tool: 'refund' }),
    'context.json': `\ufeff${JSON.stringify(context)}`,
    'question.txt': 'Refund me',
    'faq.txt': Buffer.from('\ufeffThird é', 'utf16le'),
  });
  const flags =
    '--context-file context.json --input-file question.txt --output-file - --evidence Second --evidence-file faq.txt';
  const result = await runCli(['judge', ...flags.split(' '), '--model', 'openai:j'], {
    cwd,
    env: mock.env,
    stdin: 'Refunded',
  });
  expect(result).toMatchObject({ status: 0, stderr: '' });
  const prompt = mock.requests[0]?.prompt;
  for (const part of [/Refund me/, /Refunded/, /First.*Second.*Third é/s, /Is kind/]) expect(prompt).toMatch(part);
  expect(prompt).not.toContain('Overridden');
});

test('a missing field names the flag that supplies it', async () => {
  const cwd = scratchFolder(policy({ type: 'non-empty' }, { type: 'run-completed' }));
  const { status, stderr } = await runCli(['judge'], { cwd });
  expect(status).toBe(3);
  expect(stderr).toMatch(/output with --output or --output-file.*execution with --context-file/s);
});

test.each([
  [[], /nothing to judge/],
  [['--output', 'a', '--output-file', 'b'], /keep one/],
  [['--output-file', '-', '--evidence-file', '-'], /only once/],
  [['--output-file', 'absent'], /--output-file absent does not exist/],
  [['--workspace', 'absent'], /not a folder/],
  [['--since', '1'], /--since must be/],
  [['--since', '2999-01-01'], /--since must be a past/],
  [['--json', '--junit'], /give --junit a file/],
  [['--context-file', 'typo.json'], /no field "tool_calls"/],
  [['--context-file', 'cut.json'], /not JSON/],
])('%j is bad usage', async (flags, message) => {
  const cwd = scratchFolder({ 'typo.json': '{"tool_calls":[]}', 'cut.json': '{' });
  const { status, stdout, stderr } = await runCli(['judge', ...flags], { cwd });
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(message);
});

test('a report must be newer than --since, and without it only recent', async () => {
  const report = '<testsuite><testcase name="a"/></testsuite>';
  const cwd = scratchFolder({ ...policy({ type: 'test-report', path: 'r.xml' }), 'r.xml': report });
  const written = new Date(Date.now() - 180_000);
  utimesSync(join(cwd, 'r.xml'), written, written);
  const runs = [[], ['--since', '1h'], ['--since', '1m'], ['--since', new Date().toISOString()]];
  const results = await Promise.all(runs.map((flags) => runCli(['judge', ...flags], { cwd })));
  expect(results.map(({ status }) => status)).toEqual([0, 0, 1, 1]);
});

test("what a user's module prints stays out of the JSON", async () => {
  const module = "console.log('Loading'); export default () => true;";
  const cwd = scratchFolder({ ...policy({ type: 'module', path: 'own.mjs' }), 'own.mjs': module });
  const { stdout, stderr } = await runCli(['judge', '--json'], { cwd });
  expect(JSON.parse(stdout).status).toBe('PASS');
  expect(stderr).toBe('Loading\n');
});

test.skipIf(!hasGit)('with --base a committed policy does not count, and a base that moves is warned of', async () => {
  const { workspace: cwd, base, write, commit } = projectRepository(policy(exists('work')));
  write(policy(exists('veridict.yaml')));
  commit();
  expect(await runCli(['judge', '--base', base], { cwd })).toMatchObject({ status: 1, stderr: '' });
  expect((await runCli(['judge', '--base', 'HEAD'], { cwd })).stderr).toMatch(/^Warning: --base HEAD moves/);
});

test.each([0, 1])('a module that exits with %i gives no verdict', async (code) => {
  const own = `export default () => process.exit(${code});`;
  const cwd = scratchFolder({ ...policy({ type: 'module', path: 'own.mjs' }), 'own.mjs': own });
  const result = await runCli(['judge'], { cwd });
  expect(result).toEqual({ status: 3, stdout: '', stderr: expect.stringContaining('before the verdict') });
});

test.skipIf(!hasGit)('an empty --base, as a failed "git merge-base" leaves, is named as the cause', async () => {
  const { workspace: cwd } = projectRepository({ ...policy(exists('a')), a: '' });
  const result = await runCli(['judge', '--base', ''], { cwd });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('The base "" is no commit') });
});
