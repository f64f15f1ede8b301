import { expect, test } from 'vitest';
import { fingerprintOf } from '../../src/core/fingerprint.js';
import { failureMark, overallStatus, unitScore, usageOf } from '../../src/core/judgment.js';
import { readVerdict } from '../../src/core/verdict.js';

const read = (verdict) => readVerdict('a', verdict);
const numerical = (value, min = 0, max = 1) => ({ kind: 'numerical', value, min, max });
const circular = { status: 'PASS', checks: [] };
circular.checks.push(circular);

test.each([
  ...[undefined, null, 1, 'PASS', {}, { status: 'pass' }, { status: 'toString' }, circular],
  ...[
    { reasoning: 1 },
    { checks: {} },
    { checks: [{}] },
    { checks: Array(1) },
    { score: 1 },
    { score: numerical(85) },
    { score: numerical(Number.NaN) },
    { score: numerical(1, 1, 1) },
    { score: numerical(1, 0, Number.POSITIVE_INFINITY) },
    { score: { kind: 'categorical', value: 'x', allowed: ['y'] } },
    { probability: 1.1 },
    { onFail: 'stop' },
    { usage: { inputTokens: -1, outputTokens: 0 } },
    { span: { start: 4, end: 2 } },
  ].map((fields) => ({ status: 'PASS', ...fields })),
])('what is no verdict is refused (case %#)', (verdict) => {
  expect(() => read(verdict)).toThrow(expect.objectContaining({ code: 'invalid_verdict' }));
});

test.each(['ABSTAIN', 'ERROR'])('%s carries no score', (status) => {
  expect(read({ status, score: numerical(1) })).not.toHaveProperty('score');
});

test("checks get names, and an error takes its check's code", () => {
  const judgment = read({ status: 'ERROR', checks: [true, { name: 'b', status: 'ERROR', code: 'timeout' }] });
  expect(judgment).toMatchObject({ code: 'timeout', checks: [{ name: 'a 1', status: 'PASS' }, { name: 'b' }] });
  expect(read({ status: 'ERROR' }).code).toBe('judge_error');
});

test('a judgment does not change when its judge reuses an object', () => {
  const usage = { inputTokens: 1, outputTokens: 1 };
  const judgment = read({ status: 'PASS', usage });
  usage.inputTokens = 9;
  expect(judgment.usage.inputTokens).toBe(1);
  expect(Object.isFrozen(judgment)).toBe(true);
});

test.each([
  [[], 'ERROR'],
  [['PASS'], 'PASS'],
  [['PASS', 'ABSTAIN'], 'ABSTAIN'],
  [['ABSTAIN', 'ERROR'], 'ERROR'],
  [['ERROR', 'FAIL'], 'FAIL'],
])('the parts %j are %s overall', (statuses, status) => {
  expect(overallStatus(statuses.map((one) => ({ status: one })))).toBe(status);
});

test('a unit score is the scaled score, else the probability, else the status', () => {
  const verdicts = [
    { status: 'PASS', score: numerical(4, 1, 5) },
    { status: 'ABSTAIN', probability: 0.4 },
    true,
    false,
  ];
  expect(verdicts.map(read).map(unitScore)).toEqual([0.75, 0.4, 1, 0]);
});

test('tokens are counted once', () => {
  const usage = { inputTokens: 2, outputTokens: 1 };
  const checks = [{ status: 'PASS', usage }];
  const judgments = [read({ status: 'PASS', usage, checks }), read({ status: 'PASS', checks })];
  expect(usageOf(judgments)).toEqual({ inputTokens: 4, outputTokens: 2 });
});

test('the strongest mark on an unbroken line of failures counts', () => {
  const failed = (onFail, ...checks) => ({ status: 'FAIL', onFail, checks });
  expect(failureMark(read(failed('retry', failed('review'), failed(undefined, failed('reject')))))).toBe('reject');
  expect(failureMark(read(failed('retry', { status: 'PASS', checks: [failed('reject')] })))).toBe('retry');
});

test('a fingerprint ignores the order of keys and nothing else', () => {
  expect(fingerprintOf({ a: 1, b: 2 })).toBe(fingerprintOf({ b: 2, a: 1 }));
  const values = [[1, 2], [2, 1], /a/, /a/i, 1n, 2n, new Set('a'), new Set('b'), new Map([[1, 2]]), {}];
  expect(new Set(values.map((value) => fingerprintOf(value))).size).toBe(values.length);
});
