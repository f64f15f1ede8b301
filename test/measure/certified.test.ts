import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { named } from '../../src/core/judge.js';
import {
  allOf,
  average,
  cascade,
  defineJudge,
  grounded,
  jury,
  minimum,
  modelJudge,
  not,
  selfEvaluating,
} from '../../src/index.js';
import { panel } from '../../src/judges/criteria/panel.js';
import { judgedOnce } from '../../src/loop/once.js';
import { certified, certifiedRequirements, mostLenient } from '../../src/measure/calibration/certified.js';
import { scriptedDecisionModel } from '../../src/testing/scripted-model.js';

const terms = (threshold, failBelow = threshold, more = {}) => ({
  ...{ format: 'veridict-certificate', version: 1, judge: 'policy', fingerprint: '' },
  ...{ models: ['scripted:decision'], criteria: ['none'], threshold, failBelow, ...more },
});
const run = (mandatory, certificate, request = {}, options = {}) =>
  selfEvaluating({
    generate: () => 'Returns are free.',
    mandatory: certifiedRequirements(mandatory, certificate),
    maxAttempts: 1,
    ...options,
  }).run({ input: 'Q', ...request });

const fixed = (verdict, cost = 'free') =>
  named(
    defineJudge('fixed', () => verdict, { cost, fingerprint: 'f' }),
    `j${fixed.count++}`,
  );
fixed.count = 0;
const scored = (value, cost?) =>
  fixed({ status: value >= 0.5 ? 'PASS' : 'FAIL', score: { kind: 'numerical', value, min: 0, max: 1 } }, cost);
const byCriteria = (answers, marks = [], options = {}) =>
  modelJudge(
    scriptedDecisionModel(() => answers),
    { criteria: answers.map((_, at) => ({ text: `Criterion ${at + 1}.`, onFail: marks[at] })), ...options },
  );

describe('a certified judge', () => {
  it.each([
    [0.35, 0.3, 0.3, 'accepted'],
    [0.3, 0.3, 0.3, 'accepted'],
    [0.29, 0.3, 0.3, 'attempts_exhausted'],
    [0.8, 0.8, 0.6, 'accepted'],
    [0.6, 0.8, 0.6, 'judge_unsure'],
    [0.55, 0.8, 0.6, 'attempts_exhausted'],
    [0.3, 0.8, 0.2, 'judge_unsure'],
  ])('with %f, a threshold of %f and failBelow %f ends as %s', async (probability, threshold, failBelow, reason) => {
    expect((await run([byCriteria([0.99, probability])], terms(threshold, failBelow))).reason).toBe(reason);
  });

  it('names the weak criteria, and only those, in its feedback', async () => {
    const { history } = await run([byCriteria([0.6, 0.95, 0.2])], terms(0.8));
    expect(history[0].evaluationIssues).toEqual([
      expect.stringMatching(/^Criterion 1: .*0.6 is below the certified threshold of 0.8/),
      expect.stringMatching(/^Criterion 3: /),
    ]);
    const loosened = await run([byCriteria([0.4, 0.1])], terms(0.3));
    expect(loosened.history[0].evaluationIssues).toEqual([expect.stringMatching(/^Criterion 2: /)]);
  });

  it('moves the threshold of a sentence judge both ways, and quotes the weak sentence', async () => {
    const at = (probability, threshold) =>
      run([grounded(scriptedDecisionModel(() => probability))], terms(threshold), { evidence: ['Returns are free.'] });
    expect((await at(0.4, 0.3)).reason).toBe('accepted');
    expect((await at(0.6, 0.8)).history[0].evaluationIssues).toEqual([
      expect.stringMatching(/in doubt.*Returns are free/),
    ]);
  });

  it('asks the model about a draft that only the lower threshold lets past a free judge', async () => {
    const mandatory = [scored(0.4), byCriteria([0.1])];
    expect((await run(mandatory, terms(0.3))).history[0].evaluationIssues).toHaveLength(1);
    const hidden = named(judgedOnce('policy', { mandatory }), 'renamed');
    expect((await run([hidden], terms(0.3))).status).toBe('FAILED');
  });

  it('keeps a marked failure at any threshold, and refuses no request because the threshold rose', async () => {
    for (const judge of [
      (p) => byCriteria([0.9, p], [undefined, 'reject']),
      (p) => ({ judge: scored(p), onFail: 'reject' }),
    ]) {
      expect((await run([judge(0.4)], terms(0.01))).reason).toBe('rejected');
      expect((await run([judge(0.6)], terms(0.8))).reason).toBe('judge_unsure');
    }
    expect((await run([byCriteria([0.4], ['review'])], terms(0.01))).reason).toBe('review_required');
    expect((await run([not(byCriteria([0.4], ['reject']))], terms(0.8))).reason).toBe('attempts_exhausted');
  });

  it('keeps a failed rule failed, also inside a judge that has a score', async () => {
    const inside = { status: 'FAIL', probability: 0.9, checks: [{ status: 'FAIL' }] };
    for (const verdict of [false, inside, { status: 'FAIL', probability: 1 }]) {
      expect((await run([fixed(verdict)], terms(0.0001))).reason).toBe('attempts_exhausted');
    }
  });

  it('shows the error or the abstention that a loosened failure had hidden', async () => {
    expect((await run([byCriteria([0.4, { refusal: 'No.' }])], terms(0.3))).reason).toBe('judge_error');
    const partly = fixed({
      status: 'FAIL',
      probability: 0.4,
      checks: [{ status: 'FAIL', probability: 0.4 }, { status: 'ABSTAIN' }],
    });
    expect((await run([partly], terms(0.3))).reason).toBe('judge_unsure');
  });

  it('gives ERROR for another model version, and for criteria that were not measured', async () => {
    const judge = byCriteria([0.9]);
    const under = (more) => certified(judge, terms(0.5, 0.5, { fingerprint: judge.fingerprint, ...more }));
    expect(await under({ models: ['older'] }).evaluate({ output: 'A' })).toMatchObject({
      status: 'ERROR',
      code: 'uncertified_model',
    });
    expect(await under().evaluate({ output: 'A', criteria: ['Rhymes.'] })).toMatchObject({
      status: 'ERROR',
      code: 'uncertified_criteria',
    });
    expect((await under().evaluate({ output: 'A', criteria: [] })).status).toBe('PASS');
    expect(() => under({ fingerprint: 'other' })).toThrow(/not the one that was certified/);
  });
});

describe('any policy under any certificate', { timeout: 180_000 }, () => {
  const probability = fc.integer({ min: 0, max: 10 }).map((tenths) => tenths / 10);
  const cost = fc.constantFrom('free', 'compute', 'model');
  const mark = fc.constantFrom(undefined, undefined, undefined, 'reject', 'review');
  const status = fc.constantFrom('PASS', 'PASS', 'PASS', 'FAIL', 'ABSTAIN', 'ERROR');
  const answer = fc.oneof({ weight: 9, arbitrary: probability }, fc.constant({ refusal: 'No.' }));
  const leaf = fc.oneof(
    fc.tuple(status, cost).map(([status, cost]) => fixed({ status }, cost)),
    fc.tuple(probability, cost).map(([value, cost]) => scored(value, cost)),
    fc
      .tuple(
        fc.array(answer, { minLength: 1, maxLength: 3 }),
        fc.array(mark),
        fc.constantFrom({}, { threshold: 0.7, failBelow: 0.3 }),
      )
      .map((given) => byCriteria(...given)),
  );
  const joins = [
    (a) => not(a),
    (a) => panel([a, named(a, 'twin')], { strategy: average() }),
    (a, b) => allOf(a, b),
    (a, b) => jury({ members: [a, b], strategy: average() }),
    (a, b) => jury({ members: [{ judge: a, required: true }, b], strategy: minimum() }),
    (a, b) => cascade([{ judge: a, stopOn: 'verdict' }, { judge: b }]),
    (a, b) => cascade([{ judge: a, stopOn: 'fail' }, { judge: b }]),
  ];
  const judge = fc.oneof(
    { weight: 2, arbitrary: leaf },
    fc.tuple(fc.constantFrom(...joins), leaf, leaf).map(([join, a, b]) => join(a, b)),
  );
  const policy = fc.array(fc.record({ judge, onFail: mark }), { minLength: 1, maxLength: 3 });

  it('accepts exactly the drafts that calibration counts as accepted', async () => {
    const seen = { loosened: 0, tightened: 0, held: 0 };
    const property = fc.asyncProperty(
      policy,
      fc.boolean(),
      fc.integer({ min: 1, max: 10 }),
      fc.boolean(),
      async (mandatory, shortCircuit, tenths, banded) => {
        const context = { input: 'Q', output: 'Returns are free.' };
        const once = judgedOnce('policy', { mandatory, shortCircuit });
        const certificate = terms(tenths / 10, tenths / (banded ? 20 : 10), { fingerprint: once.fingerprint });
        const measured = await mostLenient(once).evaluate(context);
        const counted = measured.status === 'PASS' && measured.score.value >= certificate.threshold;
        const outcome = await run(mandatory, certificate, {}, { shortCircuit });
        expect(outcome.status === 'ACCEPTED').toBe(counted);
        expect((await certified(once, certificate).evaluate(context)).status === 'PASS').toBe(counted);

        const plain = await Promise.all(mandatory.map(({ judge }) => judge.evaluate(context)));
        const binds = ({ status, score, probability, checks }, at) =>
          (status !== 'PASS' && (mandatory[at].onFail || (score?.kind !== 'numerical' && probability === undefined))) ||
          (status === 'FAIL' &&
            checks.some(
              (check) => check.criterionId && check.status !== 'PASS' && (check.onFail || check.status === 'ERROR'),
            ));
        if (counted)
          expect([plain.some(binds), outcome.history[0].judgments.length]).toEqual([false, mandatory.length]);
        if (outcome.status === 'REJECTED') expect(plain.some(({ status }) => status === 'FAIL')).toBe(true);
        if (outcome.reason === 'attempts_exhausted') expect(outcome.history[0].evaluation.feedback).not.toBe('');
        const passed = plain.every(({ status }) => status === 'PASS');
        seen.loosened += Number(counted && !passed);
        seen.tightened += Number(!counted && passed);
        seen.held += Number(plain.some(binds));
      },
    );
    await fc.assert(property, { numRuns: 800 });
    for (const count of Object.values(seen)) expect(count).toBeGreaterThan(10);
  });
});
