import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { conclude } from '../../src/measure/calibration/conclude.js';
import { chooseThreshold } from '../../src/measure/calibration/threshold.js';
import { contentHash } from '../../src/measure/judge-rows.js';
import { seededRandom } from '../../src/measure/statistics/random.js';
import { upperBound } from '../../src/measure/statistics/rate.js';
import { result, results } from './results.js';

const SUBJECT = {
  judge: 'j',
  fingerprint: 'f',
  data: { hash: 'h', rows: 0 },
  criteria: ['none'],
  recorded: false,
  modelCount: 1,
  unlabelled: 0,
};
const at5 = (rows, limits = {}, subject = {}) =>
  conclude(rows, { ...SUBJECT, ...subject }, { maxFalseAccept: 0.05, ...limits });
const good = (count, score = 0.9, more = {}) => results(count, { label: 'pass', score, ...more });
const bad = (count, score = 0.1, more = {}) => results(count, { label: 'fail', score, ...more });

describe('calibration', () => {
  it('certifies 5% with 59 fail rows and not with 58', () => {
    expect(at5([...good(9), ...bad(59)])).toMatchObject({
      certified: true,
      threshold: 0.5,
      falseAccept: { count: 0, of: 59, bound: expect.closeTo(0.0495, 4) },
    });
    const refused = at5([...good(9), ...bad(58)]);
    expect(refused).toMatchObject({
      certified: false,
      threshold: null,
      falseAccept: { count: 0, of: 58, bound: expect.closeTo(0.0503, 4) },
    });
    expect(refused.summary).toMatch(/too few.*59, 93 or 124 fail rows.*voids the guarantee/);
    expect(refused.certificate).toBeUndefined();
  });

  it('spends the false accepts that the sample allows, but never splits a tie', () => {
    expect(at5([...good(9), ...bad(122), ...bad(2, 0.8)])).toMatchObject({
      threshold: 0.5,
      falseAccept: { count: 2 },
    });
    expect(at5([...good(9), ...bad(121), ...bad(3, 0.8)])).toMatchObject({
      threshold: 0.8001,
      falseAccept: { count: 0 },
    });
  });

  it('goes below 0.5 only as far as a pass row needs', () => {
    const rows = [...good(9), ...good(1, 0, { status: 'FAIL' }), ...bad(122, 0, { status: 'FAIL' }), ...bad(2, 0.03)];
    expect(at5(rows)).toMatchObject({ threshold: 0.5, falseAccept: { count: 0 } });
    expect(at5([...rows, ...good(1, 0.23456)])).toMatchObject({ threshold: 0.2345, falseAccept: { count: 0 } });
    expect(at5([...rows, ...good(1, 0.02)])).toMatchObject({ threshold: 0.02, falseAccept: { count: 2 } });
  });

  it('picks a threshold within the limit that no lower score improves on, however close the scores lie', () => {
    const score = fc.oneof(
      fc.double({ min: 1e-300, max: 1, noNaN: true }),
      fc.integer({ min: 1, max: 9 }).map((n) => 0.5 + n * 1e-16),
      fc.constantFrom(0.3, 0.1 + 0.2),
    );
    fc.assert(
      fc.property(
        fc.array(score, { minLength: 1 }),
        fc.array(score, { minLength: 8, maxLength: 40, size: 'max' }),
        (good, bad) => {
          const within = (cut) => upperBound(bad.filter((value) => value >= cut).length, bad.length) <= 0.3;
          const lowest = Math.min(
            ...[...good, ...bad].filter((cut) => within(cut) && good.some((value) => value >= cut)),
          );
          const { threshold } = chooseThreshold({ good, bad }, 0.3, 0.95, 0);
          if (lowest === Number.POSITIVE_INFINITY) return threshold === undefined;
          return within(threshold) && threshold <= lowest;
        },
      ),
    );
  });

  it('counts an error on a fail row as accepted, and an abstention as not', () => {
    const rows = (status) => [...good(9), ...bad(58), result({ label: 'fail', status, reasoning: 'Down.' })];
    expect(at5(rows('ERROR'))).toMatchObject({
      certified: false,
      falseAccept: { count: 1 },
      warnings: [expect.stringMatching(/erred on 1 .*Down/)],
    });
    expect(at5(rows('ABSTAIN'))).toMatchObject({ certified: true, falseAccept: { count: 0, of: 59 } });
  });

  it('refuses a threshold that accepts no pass row', () => {
    expect(at5([...good(9, 0.1), ...bad(200)])).toMatchObject({ certified: false, falseAccept: { count: 200 } });
    expect(at5([...good(9, 0.9, { status: 'FAIL' }), ...bad(200)]).summary).toMatch(/accepts any of the 9 pass rows/);
    expect(at5(bad(200)).certified).toBe(false);
  });

  it('certifies a judge with no scores as it stands, or refuses it', () => {
    const rows = (slips) => [
      ...good(8, 1),
      ...good(2, 0, { status: 'FAIL' }),
      ...bad(100, 0, { status: 'FAIL' }),
      ...bad(slips, 1),
    ];
    expect(at5(rows(1)).certificate).toMatchObject({
      threshold: null,
      failBelow: null,
      falseAccept: { count: 1, of: 101 },
      goodNotAccepted: { rate: 0.2 },
    });
    expect(at5(rows(2))).toMatchObject({ certified: false, falseAccept: { count: 2, of: 102 } });
  });

  it('cuts recorded scores on their own scale, whatever their status at 0.5', () => {
    const rows = [...good(9, -2, { status: 'FAIL' }), ...bad(59, -7, { status: 'FAIL' })];
    expect(at5(rows, {}, { recorded: true }).threshold).toBe(-6.9999);
  });

  it('refuses mixed model versions, but not a judge that asks two models', () => {
    const rows = [...good(9, 0.9, { models: ['m-1'] }), ...bad(59, 0.1, { models: ['m-2'] })];
    expect(at5(rows)).toMatchObject({ certified: false, summary: expect.stringContaining('(m-1, m-2)') });
    expect(at5(rows, {}, { modelCount: 2 }).certificate.models).toEqual(['m-1', 'm-2']);
  });

  it('says that rows of a group, and copies, are not independent', () => {
    expect(at5([...good(9), ...bad(59)]).warnings).toEqual([]);
    for (const same of [{ group: 'g' }, { hash: 'h' }]) {
      expect(at5([...good(9), ...bad(50), ...bad(9, 0.1, same)]).warnings).toEqual([
        expect.stringMatching(/59 fail rows come from 51 groups/),
      ]);
    }
  });

  it('keeps the weaker bound by group, and the warning, in the certificate', () => {
    expect(at5([...good(9), ...bad(59)]).certificate).not.toHaveProperty('falseAcceptByGroup');
    const grouped = results(124, (at) => ({ label: 'fail', score: at < 2 ? 0.95 : 0.1, group: `g${at >> 2}` }));
    const { certificate, summary } = at5([...good(9), ...grouped]);
    expect(certificate).toMatchObject({
      falseAccept: { count: 2, of: 124 },
      falseAcceptByGroup: { count: 1, of: 31, bound: expect.closeTo(0.1441, 4) },
      warnings: [expect.stringContaining('31 groups')],
    });
    expect(summary).toMatch(/only if the rows of a group are independent.*1 of 31.*14.4%/);
  });

  it('finds copies across groups, and none among rows that have only a score', () => {
    const copies = results(59, (at) => ({ label: 'fail', score: 0.1, group: `g${at}`, hash: 'h' }));
    expect(at5([...good(9), ...copies]).certificate.falseAcceptByGroup.of).toBe(1);
    const hash = contentHash({ id: 'a', recorded: { other: 0.1 } });
    expect(at5([...good(9), ...bad(59, 0.1, { hash })]).warnings).toEqual([]);
  });

  it('says in the certificate that rows were left out, and that a bound is for a mix of criteria', () => {
    expect(at5([...good(9), ...bad(59)], {}, { criteria: ['a', 'b'], unlabelled: 7 }).certificate.warnings).toEqual([
      expect.stringMatching(/2 different lists.*that mix/),
      expect.stringMatching(/left out \(7\)/),
    ]);
  });

  it('sets failBelow at 0.5, or where the limit on false rejects allows', () => {
    const rows = [...good(1, 0.2), ...good(1, 0.3), ...good(91), ...bad(59, 0.8)];
    expect(at5(rows).failBelow).toBe(0.5);
    expect(at5(rows, { maxFalseReject: 0.05 }).certificate).toMatchObject({
      failBelow: 0.3,
      falseReject: { count: 1, of: 93 },
    });
    expect(at5(rows, { maxFalseReject: 0.01 })).toMatchObject({
      certified: false,
      summary: expect.stringContaining('299 pass rows'),
    });
  });
});

describe('2,000 simulated calibrations', () => {
  const RUNS = 2000;
  // Three standard errors above 5%.
  const TOLERATED = 0.05 + 3 * Math.sqrt((0.05 * 0.95) / RUNS);

  function simulate(rows, draw, trueRate) {
    const random = seededRandom(2026);
    const tally = { certified: 0, broken: 0 };
    for (let run = 0; run < RUNS; run++) {
      const scores = { good: [1], bad: Array.from({ length: rows }, () => draw(random())) };
      const { threshold } = chooseThreshold(scores, 0.05, 0.95, 0);
      if (threshold === undefined) continue;
      tally.certified += 1 / RUNS;
      if (trueRate(threshold) > 0.05) tally.broken += 1 / RUNS;
    }
    return tally;
  }

  it.each([
    ['uniform scores and 59 rows', 59, (u) => u, (t) => 1 - t],
    ['skewed scores and 124 rows', 124, (u) => u ** 4, (t) => 1 - t ** 0.25],
    [
      'scores of two decimals and 300 rows',
      300,
      (u) => Math.floor(u ** 0.9 * 100) / 100,
      (t) => 1 - (Math.ceil(t * 100) / 100) ** (1 / 0.9),
    ],
    ['a judge with no scores that is just over the limit', 93, (u) => Number(u < 0.0501), () => 0.0501],
  ])('break at most one certificate in twenty, with %s', (_, rows, draw, trueRate) => {
    const { broken } = simulate(rows, draw, trueRate);
    expect(broken).toBeLessThan(TOLERATED);
    // Far fewer would mean a threshold that is stricter than it has to be.
    expect(broken).toBeGreaterThan(0.01);
  });

  it('certify 5% in at least nine of ten runs for a judge whose true rate is 1%, given 300 fail rows', () => {
    expect(
      simulate(
        300,
        (u) => Number(u < 0.01),
        () => 0.01,
      ).certified,
    ).toBeGreaterThan(0.9);
  });
});
