import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { gatesOf } from '../../src/cli/eval-gates.js';
import { progressLine } from '../../src/cli/progress-bar.js';
import { compareResults } from '../../src/measure/baseline.js';
import { summarize } from '../../src/measure/summary.js';
import { results } from '../measure/results.js';
import { runCli, startCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';

const jsonl = (rows: readonly object[]) => rows.map((row) => JSON.stringify(row)).join('\n');
const numbered = (count: number) => jsonl(Array.from({ length: count }, (_, at) => ({ output: `answer-${at}.` })));
const HOSTED = ['--model', 'openai:judge'];
const POLITE = ['--criterion', 'Is polite.', ...HOSTED];
const SHORT = 'mandatory:\n  - { type: max-length, max: 5 }';
const LABELLED = 'id,output,label\na,ok,pass\nb,too long,pass\nc\x1b[2J,bad,fail\nd,too long,fail\n';

test('eval reports the rates and the disagreements, and writes its files', async () => {
  const cwd = scratchFolder({ 'veridict.yaml': SHORT, 'data.csv': LABELLED });
  const files = ['--out', 'out/r.json', '--csv', 'r.csv', '--report', 'r.html'];
  const { status, stdout } = await runCli(['eval', 'data.csv', ...files], { cwd });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^4 rows: 2 PASS, 2 FAIL.*False accepts +50% +1.3% to 98.7% +1 of 2/s);
  expect(stdout).toMatch(/labelled fail:\n {2}c\\x1b.*labelled pass:\n {2}b /s);
  const written = (name: string) => readFileSync(join(cwd, name), 'utf8');
  expect(JSON.parse(written('out/r.json'))).toMatchObject({ version: 1, rows: 4, results: [{ id: 'a' }, {}, {}, {}] });
  expect(written('r.csv')).toContain('too long');
  expect(written('r.html')).toContain('too long');
});

test('--json gives the documented keys, and --recorded loads no policy or model', async () => {
  const cwd = scratchFolder({ 'veridict.yaml': 'broken: [' });
  const stdin = 'label;recorded.stars\npass;4,5\npass;2\nfail;3\nfail;1\n';
  const { status, stdout } = await runCli(['eval', '-', '--recorded', 'stars', '--threshold', '3', '--json'], {
    cwd,
    stdin,
  });
  const half = { count: 1, of: 2, rate: 0.5, low: expect.closeTo(0.0126, 4), high: expect.closeTo(0.9874, 4) };
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    ...{ rows: 4, counts: { PASS: 2, FAIL: 2, ABSTAIN: 0, ERROR: 0 } },
    ...{ falseAccept: half, falseReject: half, balancedAccuracy: 0.5, auroc: 0.75 },
  });
});

test.each([
  [
    0,
    LABELLED,
    ['--max-false-accept', '50%', '--min-balanced-accuracy', '0.5', '--min-pass-rate', '.5'],
    /PASS --min-pass/,
  ],
  [1, LABELLED, ['--max-false-reject', '0.49'], /FAIL --max-false-reject: 0.5 against/],
  [1, 'output,label\nok,pass', ['--max-false-accept', '1'], /FAIL --max-false-accept: it cannot be computed/],
])('gates end with status %i (%#)', async (expected, data, gates, message) => {
  const cwd = scratchFolder({ 'veridict.yaml': SHORT, 'data.csv': data });
  expect(await runCli(['eval', 'data.csv', ...gates], { cwd })).toMatchObject({
    status: expected,
    stdout: expect.stringMatching(message),
  });
});

test('a judge cannot pass --min-auroc by giving most rows no score', () => {
  const gateWith = (unscored: number, good = 0.9) => {
    const rows = (['pass', 'fail'] as const).flatMap((label) => [
      ...results(2, { label, score: label === 'pass' ? good : 0.1 }),
      ...results(unscored, { label, status: 'ABSTAIN' }),
    ]);
    return gatesOf({ minAuroc: '0.9' })(summarize(rows), rows)[0];
  };
  expect(gateWith(0)).toMatchObject({ passed: true, value: 1 });
  expect(gateWith(2)).toMatchObject({ passed: false, value: 0.625, message: expect.stringMatching(/as ties/) });
  expect(gateWith(2, 0).value).toBe(0);
});

test('--fail-on-regression fails where too few groups are compared for any change to show', () => {
  const gateWith = (groups: number, status: 'PASS' | 'FAIL') => {
    const before = results(60, (at) => ({ group: `g${at % groups}` }));
    const after = before.map((row) => ({ ...row, status }));
    return gatesOf({ baseline: 'b', failOnRegression: true })(
      summarize(after),
      after,
      compareResults(before, after),
    )[0];
  };
  expect(gateWith(5, 'FAIL')).toMatchObject({ passed: false, message: expect.stringMatching(/needs 6 .* has 5/) });
  expect([gateWith(6, 'FAIL').passed, gateWith(6, 'PASS').passed]).toEqual([false, true]);
});

test('a row that lacks the recorded score is an error in its denominator, and rows from the queue get a warning', async () => {
  const stdin = 'label,recorded.other,drawn\nfail,0.9,review\nfail,,random\n';
  const { status, stdout, stderr } = await runCli(['eval', '-', '--recorded', 'other', '--json'], { stdin });
  expect([status, stderr]).toEqual([3, expect.stringMatching(/from the review queue/)]);
  expect(JSON.parse(stdout)).toMatchObject({
    ...{ counts: { PASS: 1, ERROR: 1 }, falseAccept: { count: 1, of: 2 } },
    ...{ falseReject: { of: 0, rate: null }, balancedAccuracy: null, auroc: null },
  });
});

test('three passes and seven errors are reported as such, the command fails, and only the seven are tried again', async () => {
  const mock = await mockProvider(({ prompt }) =>
    /answer-[012]\./.test(prompt) ? { results: 'SATISFIED' } : { error: 'No.' },
  );
  const options = {
    cwd: scratchFolder({ 'data.jsonl': numbered(10) }),
    env: { ...mock.env, VERIDICT_CACHE_DIR: scratchFolder() },
  };
  const args = ['eval', 'data.jsonl', ...POLITE, '--json'];
  const first = await runCli([...args, '--min-pass-rate', '0.1'], options);
  expect(first.status).toBe(3);
  expect(first.stderr).toMatch(/7 of 10 rows could not be judged, and 3 of 10 passed/);
  expect(JSON.parse(first.stdout)).toMatchObject({ counts: { PASS: 3, ERROR: 7 }, passRate: { count: 3, of: 10 } });

  const tolerant = await runCli([...args, '--max-error-rate', '70%', '--fresh'], options);
  expect([tolerant.status, JSON.parse(tolerant.stdout).resumed]).toEqual([0, 0]);

  mock.script([{ results: 'SATISFIED' }]);
  const paid = mock.requests.length;
  expect(await runCli(args, options)).toMatchObject({ status: 0, stderr: expect.stringMatching(/Resumed: 3 of 10/) });
  expect(mock.requests.length - paid).toBe(7);
});

test.each([
  ['SIGINT', { delayMs: 1000 }, 6],
  ['SIGKILL', { stall: 'headers' }, 7],
] as const)(
  'after %s no finished row is paid for twice, and a finished run is not replayed',
  async (signal, fourth, paid) => {
    const mock = await mockProvider(({ index }) => ({ results: 'SATISFIED', ...(index === 3 && fourth) }));
    const options = {
      cwd: scratchFolder({ 'data.jsonl': numbered(6) }),
      env: { ...mock.env, VERIDICT_CACHE_DIR: scratchFolder() },
    };
    const args = ['eval', 'data.jsonl', ...POLITE, '--concurrency', '1', '--json'];
    const { child, finished } = startCli(args, options);
    await vi.waitFor(() => expect(mock.requests).toHaveLength(4), { timeout: 20_000, interval: 10 });
    child.kill(signal);
    expect(await finished).toMatchObject({ stdout: '', status: signal === 'SIGINT' ? 130 : null });
    expect(JSON.parse((await runCli(args, options)).stdout).counts.PASS).toBe(6);
    expect(mock.requests).toHaveLength(paid);
    await runCli(args, options);
    expect(mock.requests).toHaveLength(paid + 6);
  },
);

test('with no policy a row is judged on its criterion alone, or by the preset; a policy file gains no judge', async () => {
  const mock = await mockProvider();
  const data = jsonl([
    { input: 'q', output: 'a', criterion: 'Rhymes.' },
    { input: 'q', output: 'b' },
  ]);
  const cwd = scratchFolder({
    'data.jsonl': data,
    'free.yaml': SHORT,
    'model.yaml': 'mandatory:\n  - criterion: Is kind.',
  });
  const criteriaAsked = async (...flags: string[]) => {
    const before = mock.requests.length;
    const { status } = await runCli(['eval', 'data.jsonl', '--concurrency', '1', ...HOSTED, ...flags], {
      cwd,
      env: mock.env,
    });
    expect(status).toBe(0);
    return mock.requests.slice(before).map(({ keys }) => keys.length);
  };
  expect(await criteriaAsked()).toEqual([1, expect.toSatisfy((count) => count > 2)]);
  expect(mock.requests.map(({ prompt }) => prompt.includes('Rhymes.'))).toEqual([true, false]);
  expect(await criteriaAsked('--policy', 'free.yaml')).toEqual([]);
  expect(await criteriaAsked('--policy', 'model.yaml')).toEqual([2, 1]);
  expect(await criteriaAsked('--criterion', 'Is kind.')).toEqual([2, 1]);
});

test('rows with no output run the loop', async () => {
  const { env } = await mockProvider(['Hi.', 'Far too long.', 'Hi.']);
  const cwd = scratchFolder({ 'veridict.yaml': SHORT, 'data.csv': 'question\nOne?\nTwo?' });
  const { status, stdout } = await runCli(['eval', 'data.csv', '--concurrency', '1', ...HOSTED], { cwd, env });
  expect(status).toBe(0);
  expect(stdout).toMatch(/Passed first time +50%.*Rescued by a retry +50%.*\n1 +2 +1 +30 .*\n2 +1 +1 +15 /s);
});

test('a loop resumes only under the same settings', async () => {
  const mock = await mockProvider(({ prompt }) => (prompt.includes('Two?') ? { error: 'No.' } : 'Hi.'));
  const cwd = scratchFolder({
    'veridict.yaml': SHORT,
    'other.yaml': `instructions: Be brief.\n${SHORT}`,
    'data.csv': 'question\nOne?\nTwo?',
  });
  const options = { cwd, env: { ...mock.env, VERIDICT_CACHE_DIR: scratchFolder() } };
  const resumed = async (...flags: string[]) =>
    JSON.parse((await runCli(['eval', 'data.csv', '--json', ...HOSTED, ...flags], options)).stdout).resumed;
  expect([await resumed(), await resumed('--policy', 'other.yaml'), await resumed()]).toEqual([0, 0, 1]);
});

test("--timeout is for one row, and a row's wait for its turn does not count", async () => {
  const { env } = await mockProvider(({ prompt }) =>
    prompt.includes('answer-0.') ? { stall: 'headers' } : { results: 'SATISFIED' },
  );
  const cwd = scratchFolder({ 'data.jsonl': numbered(3) });
  const args = ['eval', 'data.jsonl', ...POLITE, '--timeout', '2s', '--concurrency', '1', '--json'];
  const { stdout } = await runCli(args, { cwd, env });
  expect(JSON.parse(stdout)).toMatchObject({ counts: { PASS: 2, ERROR: 1 }, errors: [{ code: 'timeout' }] });
});

test('--baseline reads what --out wrote, and a regression can fail the command', async () => {
  const cwd = scratchFolder({
    'data.jsonl': numbered(8),
    'strict.yaml': SHORT,
    'veridict.yaml': 'mandatory:\n  - type: non-empty',
  });
  await runCli(['eval', 'data.jsonl', '--out', 'base.json'], { cwd });
  const args = ['eval', 'data.jsonl', '--policy', 'strict.yaml', '--baseline', 'base.json', '--fail-on-regression'];
  const { status, stdout } = await runCli(args, { cwd });
  expect(status).toBe(1);
  expect(stdout).toMatch(/of 8 rows in both results, 0 got better and 8 worse. This is worse by more than noise/);
});

test.each([
  [['bad.csv'], /bad.csv, line 3, column 2: "maybe" is not a label/],
  [['unnamed.csv'], /no output to judge.*--column output=NAME/],
  [['data.csv', '--out', './data.csv'], /--out would overwrite/],
  [['data.csv', '--report', 'data.csv/r.html'], /--report .* cannot be written/],
  [['data.csv', '--baseline', 'bad.csv'], /not a whole result/],
  [['data.csv', '--baseline', 'future.json'], /version 2 of the format/],
  [['data.csv', '--max-false-accept', '5'], /rate from 0 to 1/],
  [['data.csv', '--threshold', '0.5'], /only to --recorded/],
  [['data.csv', '--concurrency', '0'], /whole number from 1/],
])('eval %j is refused before any model is asked', async (args, message) => {
  const mock = await mockProvider();
  const cwd = scratchFolder({
    'data.csv': LABELLED,
    'bad.csv': 'output,label\na,pass\nb,maybe',
    'unnamed.csv': 'input,Bot said,label\nq,a,pass',
    'future.json': '{"format":"veridict-eval","version":2}',
  });
  const { status, stdout, stderr } = await runCli(['eval', ...args, ...POLITE], { cwd, env: mock.env });
  expect({ status, stdout, requests: mock.requests }).toEqual({ status: 2, stdout: '', requests: [] });
  expect(stderr).toMatch(message);
});

test('the time left goes by the rows that were judged in this run', () => {
  expect(progressLine({ total: 100, done: 50, resumed: 40, errors: 2, elapsedMs: 60_000 })).toBe(
    '[############------------] 50 of 100 rows, 2 erred, 5 min left',
  );
});
