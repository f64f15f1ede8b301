import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { Context } from '../../src/core/context.js';
import { defineJudge, type JudgeOptions } from '../../src/core/judge.js';
import type { Status, Verdict } from '../../src/core/judgment.js';
import { maxLength, nonEmpty } from '../../src/judges/rules/length.js';
import { judgedOnce } from '../../src/loop/once.js';
import { selfEvaluating } from '../../src/loop/self-evaluating.js';
import { compareResults, evaluateDataSet, type GivenRow, type Label } from '../../src/measure/index.js';
import { readConversation } from '../../src/text/conversation/read.js';
import { scratchFolder } from '../support/scratch.js';

/** Gives the status that the output spells. */
const echo = defineJudge('echo', ({ output }) => ({ status: output as Status }) as Verdict);
const many = (count: number, output: string, label?: Label): GivenRow[] => Array(count).fill({ output, label });

function counting(options: JudgeOptions = { fingerprint: 'v1' }) {
  const asked: (string | undefined)[] = [];
  const judge = defineJudge(
    'counting',
    ({ output }) => {
      asked.push(output);
      if (output === 'down') throw new Error('Down.');
      return true;
    },
    options,
  );
  return { judge, asked };
}

test('errors and abstentions stay in the denominators', async () => {
  const rows = [
    ...[...many(6, 'PASS', 'pass'), ...many(2, 'FAIL', 'pass'), ...many(2, 'ERROR', 'pass')],
    ...[...many(1, 'PASS', 'fail'), ...many(5, 'FAIL', 'fail'), ...many(4, 'ABSTAIN', 'fail')],
    ...many(1, 'PASS'),
  ];
  const result = await evaluateDataSet(rows, { judge: echo });
  expect(result).toMatchObject({
    rows: 21,
    counts: { PASS: 8, FAIL: 7, ABSTAIN: 4, ERROR: 2 },
    falseAccept: { count: 1, of: 10, rate: 0.1, low: expect.closeTo(0.0025, 4), high: expect.closeTo(0.445, 3) },
    falseReject: { count: 2, of: 10, rate: 0.2 },
    balancedAccuracy: 0.55,
    aurocRows: 14,
  });
  expect(result.disagreements.map(({ id }) => id)).toEqual(['#11', '#7', '#8']);
});

test('with one label there is no balanced accuracy or AUROC', async () => {
  const result = await evaluateDataSet(many(2, 'PASS', 'pass'), { judge: echo });
  expect(result).toMatchObject({ balancedAccuracy: null, auroc: null, falseAccept: { of: 0, rate: null } });
});

test('a judge never sees the id, label, group, draw or recorded scores', async () => {
  const seen: Context[] = [];
  const shown = { input: 'q', output: 'a', evidence: ['e'], messages: [{ role: 'user', content: 'q' }], toolCalls: [] };
  const row = {
    ...shown,
    criterion: 'c',
    id: 'x',
    label: 'fail',
    group: 'g',
    drawn: 'random',
    recorded: { r: 1 },
  } as const;
  await evaluateDataSet([row], { judge: defineJudge('spy', (context) => seen.push(context) > 0) });
  expect(seen).toEqual([{ ...shown, criteria: ['c'], conversation: readConversation(shown.messages) }]);
});

test('rates are given for each judge and criterion, over the rows that it was asked about', async () => {
  const criteria = defineJudge(
    'model',
    ({ output }) => {
      const status = output === 'rude' ? 'FAIL' : 'PASS';
      return { status, checks: [{ name: 'Is polite.', criterionId: 'c1', status }] };
    },
    { cost: 'model' },
  );
  const judge = judgedOnce('policy', { mandatory: [nonEmpty(), criteria] });
  const rows = [...many(1, '', 'fail'), ...many(1, 'rude', 'fail'), ...many(1, 'kind', 'pass')];
  expect(await evaluateDataSet(rows, { judge })).toMatchObject({
    judges: [
      { judge: 'non-empty', rows: 3, falseAccept: { count: 1, of: 2 } },
      { judge: 'model', rows: 2, falseAccept: { count: 0, of: 1 } },
    ],
    criteria: [{ judge: 'model', criterion: 'Is polite.', rows: 2, balancedAccuracy: 1 }],
  });
});

test('a recorded score passes at its threshold, on any scale, and a row without it is an error', async () => {
  const rows: GivenRow[] = [
    { label: 'pass', recorded: { stars: 4 } },
    { label: 'fail', recorded: { stars: -3 } },
    { label: 'fail', output: 'a' },
  ];
  const { results, auroc } = await evaluateDataSet(rows, { recorded: 'Stars', threshold: 4 });
  expect(results.map(({ status, score }) => [status, score])).toEqual([
    ['PASS', 4],
    ['FAIL', -3],
    ['ERROR', undefined],
  ]);
  expect(auroc).toBe(1);
});

test.each([
  [3, { concurrency: 3 }, []],
  [4, {}, ['openai:x']],
  [1, {}, ['local:checker']],
])('%i rows are judged at once, and results keep their order', async (expected, options, models) => {
  let [running, most] = [0, 0];
  const slow = async ({ output }: Context) => {
    most = Math.max(most, ++running);
    await sleep(30 - 3 * Number(output));
    return running-- > 0;
  };
  const rows = Array.from({ length: 8 }, (_, id) => ({ id, output: String(id) }));
  const { results } = await evaluateDataSet(rows, { judge: defineJudge('slow', slow, { models }), ...options });
  expect(most).toBe(expected);
  expect(results.map(({ id }) => id).join('')).toBe('01234567');
});

test('a bad last row is reported before any judge is asked', async () => {
  const { judge, asked } = counting();
  const rows = [{ output: 'a' }, { output: 'b', label: 'maybe' as Label }];
  await expect(evaluateDataSet(rows, { judge })).rejects.toThrow(/Row 2: "maybe" is not a label/);
  await expect(evaluateDataSet([], { judge })).rejects.toThrow(/no rows/);
  expect(asked).toEqual([]);
});

test('an aborted run resumes where it stopped, past a half-written line, and a finished one is not replayed', async () => {
  const journal = join(scratchFolder(), 'journal');
  const { judge, asked } = counting();
  const rows = ['a', 'b', 'a', 'c'].map((output) => ({ output }));
  const stop = new AbortController();
  const onResult = () => asked.length === 2 && stop.abort();
  const stopped = evaluateDataSet(rows, { judge, journal, concurrency: 1, signal: stop.signal, onResult });
  await expect(stopped).rejects.toMatchObject({ code: 'cancelled' });
  appendFileSync(journal, (readFileSync(journal, 'utf8').split('\n')[1] as string).slice(0, 50));
  expect((await evaluateDataSet(rows, { judge, journal })).counts.PASS).toBe(4);
  expect(asked.join('')).toBe('abac');
  expect(existsSync(journal)).toBe(false);
});

test('only errors, changed rows and changed judges are paid for again', async () => {
  const journal = join(scratchFolder(), 'journal');
  const askedBy = async (options: JudgeOptions, first: GivenRow) => {
    const { judge, asked } = counting(options);
    const { results } = await evaluateDataSet([first, { output: 'down' }], { judge, journal });
    expect(results[0]).toMatchObject({ status: 'PASS', label: first.label });
    return asked;
  };
  expect(await askedBy({ fingerprint: 'v1' }, { output: 'a' })).toEqual(['a', 'down']);
  expect(await askedBy({ fingerprint: 'v1' }, { output: 'a', label: 'fail' })).toEqual(['down']);
  expect(await askedBy({ fingerprint: 'v1' }, { output: 'a', evidence: 'new' })).toEqual(['a', 'down']);
  expect(await askedBy({ fingerprint: 'v2' }, { output: 'a' })).toEqual(['a', 'down']);
  await askedBy({}, { output: 'a' });
  expect(await askedBy({}, { output: 'a' })).toEqual(['a', 'down']);
});

test('a file that is no journal is left as it is', async () => {
  const journal = join(scratchFolder({ 'notes.txt': 'Mine.' }), 'notes.txt');
  await expect(evaluateDataSet(many(1, 'PASS'), { judge: echo, journal })).rejects.toThrow(/not a journal/);
  expect(readFileSync(journal, 'utf8')).toBe('Mine.');
});

test('rows with no output run the loop, which reports what each attempt bought', async () => {
  const assistant = selfEvaluating({
    generate({ input, attempt }) {
      if (input === 'down') throw new Error('Down.');
      const output = attempt >= Number(input) ? 'ok' : `too long ${attempt}`;
      return { output, usage: { inputTokens: 7, outputTokens: 3 } };
    },
    mandatory: [maxLength(2)],
  });
  const rows = ['1', '1', '2', '9', 'down'].map((input) => ({ input, label: 'fail' as const }));
  const result = await evaluateDataSet(rows, { assistant });
  expect(result).toMatchObject({ counts: { PASS: 3, FAIL: 1, ERROR: 1 }, falseAccept: { of: 0 } });
  expect(result.loop).toMatchObject({
    firstAttempt: { count: 2, of: 5 },
    rescued: { count: 1 },
    failed: { count: 2 },
    reasons: { accepted: 3, attempts_exhausted: 1, generator_error: 1 },
    attempts: [
      { runs: 5, accepted: 2, usage: { inputTokens: 28, outputTokens: 12 } },
      { runs: 2, accepted: 1, usage: { inputTokens: 14, outputTokens: 6 } },
      { runs: 1, accepted: 0, usage: { inputTokens: 7, outputTokens: 3 } },
    ],
  });
});

test('a comparison finds each row again, and tells a change from noise', async () => {
  const resultsOf = async (rows: GivenRow[]) => (await evaluateDataSet(rows, { judge: echo })).results;
  const rows = (failing: number) =>
    Array.from({ length: 20 }, (_, at) => ({ input: `q${at}`, output: at < failing ? 'FAIL' : 'PASS' }));
  const before = await resultsOf(rows(0));
  const shifted = await resultsOf([{ input: 'new', output: 'FAIL' }, ...rows(2).slice(0, 19)]);
  expect(compareResults(before, shifted)).toMatchObject({
    ...{ paired: 19, added: 1, removed: 1, better: 0, worse: 2, pValue: expect.closeTo(0.5), verdict: 'noise' },
    changes: [{ id: '#2', before: 'PASS', after: 'FAIL' }, { id: '#3' }],
  });
  const broken = await resultsOf(rows(8));
  expect(compareResults(before, broken)).toMatchObject({ verdict: 'worse', pValue: expect.closeTo(2 / 256, 6) });
  expect(compareResults(broken, before).verdict).toBe('better');
  const named = (prefix: string) => resultsOf(rows(0).map((row, at) => ({ ...row, id: prefix + at })));
  expect(compareResults(await named('a'), await named('b'))).toMatchObject({ paired: 0, added: 20, removed: 20 });
  const relabelled = await resultsOf(rows(0).map((row) => ({ ...row, label: 'fail' })));
  expect(compareResults(before, relabelled)).toMatchObject({ paired: 20, better: 0, worse: 0 });
});
