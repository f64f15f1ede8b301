import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { auroc } from '../../src/measure/statistics/auroc.js';
import { balancedAccuracy } from '../../src/measure/statistics/balanced-accuracy.js';
import { pairedTest } from '../../src/measure/statistics/paired.js';
import { seededRandom } from '../../src/measure/statistics/random.js';
import { mostEventsWithin, rateOf, trialsNeeded, upperBound } from '../../src/measure/statistics/rate.js';

const times = (count, row) => Array.from({ length: count }, (_, at) => (typeof row === 'function' ? row(at) : row));

describe('exact intervals', () => {
  // The four worked examples of Newcombe (1998), Statistics in Medicine 17:857, then the usual table for ten trials.
  it.each([
    [81, 263, 0.2527, 0.3676],
    [15, 148, 0.0578, 0.1617],
    [0, 20, 0, 0.1684],
    [1, 29, 0.0009, 0.1776],
    [0, 10, 0, 0.3085],
    [1, 10, 0.0025, 0.445],
    [5, 10, 0.1871, 0.8129],
    [10, 10, 0.6915, 1],
  ])('%i of %i lies in %f to %f, as published', (count, of, low, high) => {
    const rate = rateOf(count, of);
    expect([rate.low, rate.high].map((end) => Number(end.toFixed(4)))).toEqual([low, high]);
  });

  it('meets the closed form, the Poisson limit and the normal limit on millions of rows', () => {
    expect(upperBound(0, 5e6) / (1 - 0.05 ** (1 / 5e6))).toBeCloseTo(1, 6);
    expect(rateOf(10, 1e7).low * 1e7).toBeCloseTo(4.7954, 3);
    expect(rateOf(10, 1e7).high * 1e7).toBeCloseTo(18.3904, 3);
    expect(rateOf(500_000, 1e6).high).toBeCloseTo(0.5 + 1.959964 * 0.0005, 5);
  });

  it('knows nothing from no rows', () => {
    expect(rateOf(0, 0)).toEqual({ count: 0, of: 0, rate: null, low: 0, high: 1 });
  });

  it('needs 59, 93 and 124 rows to bound 0, 1 and 2 events by 5%', () => {
    expect([0, 1, 2].map((count) => trialsNeeded(0.05, count))).toEqual([59, 93, 124]);
    expect([0, 58, 59, 92, 93, 123, 124].map((of) => mostEventsWithin(0.05, of))).toEqual([-1, -1, 0, 0, 1, 1, 2]);
  });
});

describe('AUROC and balanced accuracy', () => {
  it('gives the share of pairs in the right order, a tie counting half', () => {
    const scores = fc.array(fc.integer({ min: 0, max: 5 }), { minLength: 1, maxLength: 8 });
    fc.assert(
      fc.property(scores, scores, (good, bad) => {
        const wins = good.flatMap((g) => bad.map((b) => (Math.sign(g - b) + 1) / 2));
        const rows = [
          ...good.map((score) => ({ label: 'pass', score })),
          ...bad.map((score) => ({ label: 'fail', score })),
        ];
        expect(auroc(rows).value).toBeCloseTo(wins.reduce((a, b) => a + b) / wins.length, 12);
      }),
      { numRuns: 40 },
    );
  });

  it('gives null when a label is absent', () => {
    expect(auroc([{ label: 'pass', score: 1 }])).toBeNull();
    expect(balancedAccuracy([{ label: 'fail', status: 'FAIL' }])).toBeNull();
    expect(balancedAccuracy([])).toBeNull();
  });

  it('counts errors and abstentions as wrong, with an interval near the normal one', () => {
    const { value, low, high } = balancedAccuracy([
      ...times(400, (at) => ({ label: 'pass', status: at < 320 ? 'PASS' : 'ABSTAIN' })),
      ...times(400, (at) => ({ label: 'fail', status: at < 240 ? 'FAIL' : 'ERROR' })),
    ]);
    expect(value).toBeCloseTo(0.7, 12);
    expect((high - low) / 2).toBeCloseTo((1.96 * Math.sqrt((0.16 + 0.24) / 400)) / 2, 2);
  });

  it('gains no certainty from copies of a row in one group', () => {
    const random = seededRandom(7);
    const rows = times(80, (at) => ({
      label: at % 2 ? 'pass' : 'fail',
      score: random() + (at % 2) / 3,
      group: `g${at}`,
    }));
    const copies = rows.flatMap((row) => times(9, row));
    const width = ({ low, high }) => high - low;
    expect(width(auroc(copies))).toBeCloseTo(width(auroc(rows)), 10);
    expect(width(auroc(copies.map(({ group, ...row }) => row)))).toBeLessThan(width(auroc(rows)) / 2);
  });

  it('claims no certainty for a judge that made no mistake on ten rows of each label', () => {
    const rows = [...times(10, { label: 'pass', score: 1 }), ...times(10, { label: 'fail', score: 0 })];
    expect(auroc(rows)).toEqual({ value: 1, low: expect.closeTo(0.6915, 4), high: 1 });
  });
});

describe('the paired test', () => {
  const [up, down] = [
    { before: false, after: true },
    { before: true, after: false },
  ];

  it("is McNemar's exact test on rows without groups", () => {
    const result = pairedTest([...times(9, up), down, ...times(50, { before: true, after: true })]);
    expect(result).toEqual({ better: 9, worse: 1, pValue: expect.closeTo(22 / 1024, 10), significant: true });
    expect(pairedTest([])).toEqual({ better: 0, worse: 0, pValue: 1, significant: false });
  });

  it('takes a change within a few groups for noise', () => {
    const pairs = [9, 8, 7].flatMap((size, group) => times(size, { ...up, group }));
    expect(pairedTest(pairs)).toMatchObject({ better: 24, pValue: expect.closeTo(0.25, 1), significant: false });
  });
});
