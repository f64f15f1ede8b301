import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import {
  ConfigError,
  contains,
  defineJudge,
  Evaluation,
  type GenerationRequest,
  maxLength,
  modelJudge,
  nonEmpty,
  type Status,
  selfEvaluating,
} from '../../src/index.js';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/index.js';

const request = { input: 'How long do returns take?', evidence: ['Returns take 14 days.'] };
const criteria = [{ id: 'period', text: 'Names the period.' }];
const numbered = ({ attempt }: GenerationRequest) => `draft ${attempt}`;
const always = (status: Status, name: string = status) =>
  defineJudge(name, () => ({ status, reasoning: `It is ${status}.` }));

describe('the decision table', () => {
  test('a good first draft is accepted at once', async () => {
    const generate = scriptedModel(['14 days.'], { id: 'writer', usage: { inputTokens: 10, outputTokens: 3 } });
    const judge = scriptedModel([{ results: 'SATISFIED' }], { usage: { inputTokens: 20, outputTokens: 4 } });
    const outcome = await selfEvaluating({ generate, mandatory: [nonEmpty(), modelJudge(judge, { criteria })] }).run(
      request,
    );
    expect(outcome.toJSON()).toMatchObject({
      status: 'ACCEPTED',
      reason: 'accepted',
      response: '14 days.',
      acceptedBy: 'judges',
      attempts: 1,
      usage: { inputTokens: 30, outputTokens: 7 },
      selfJudged: false,
    });
    expect(outcome.toJSON().history).toEqual([{ attempt: 1, score: 1, evaluationIssues: [], validationIssues: [] }]);
  });

  test('feedback on a failure reaches the second attempt, which is the one returned', async () => {
    const generate = scriptedModel(['Quite soon.', '14 days.']);
    const judge = scriptedModel([
      { results: 'NOT_SATISFIED', reasoning: 'No period is given.' },
      { results: 'SATISFIED' },
    ]);
    const outcome = await selfEvaluating({ generate, mandatory: [modelJudge(judge, { criteria })] }).run(request);
    expect(outcome).toMatchObject({ status: 'ACCEPTED', response: '14 days.', attempts: 2 });
    const revision = JSON.stringify(generate.requests[1]?.messages);
    for (const text of [request.input, 'Returns take 14 days.', 'Quite soon.', 'No period is given.']) {
      expect(revision).toContain(text);
    }
    expect(outcome.history[0]?.evaluation).toMatchObject({
      passed: false,
      decision: 'RETRY',
      issues: [{ category: 'period', message: 'Names the period: No period is given.' }],
    });
  });

  test('a revision sees every issue found so far', async () => {
    const generate = vi.fn(({ attempt }: GenerationRequest) => ['alpha', 'beta', 'alpha beta'][attempt - 1] ?? '');
    await selfEvaluating({ generate, mandatory: [contains('alpha'), contains('beta')] }).run(request);
    const [first, , third] = generate.mock.calls.map(([given]) => given);
    expect(first).toMatchObject({ attempt: 1, previous: undefined, feedback: undefined, priorToolCalls: [] });
    expect(third?.previous).toBe('beta');
    expect(third?.feedback).toMatch(/must contain "beta"[\s\S]*must contain "alpha"/);
  });

  test('an open mandatory issue is never accepted, whatever the score', async () => {
    const many = Array.from({ length: 20 }, (_, index) => `Criterion ${index}.`);
    const judge = scriptedDecisionModel(() => many.map((_, index) => (index === 0 ? 0.49 : 1)));
    const outcome = await selfEvaluating({
      generate: numbered,
      mandatory: [modelJudge(judge, { criteria: many })],
    }).run(request);
    expect(outcome.history[0]?.score).toBeCloseTo(19.49 / 20);
    expect(outcome).toMatchObject({ status: 'FAILED', response: null });
  });

  test('three failures end as FAILED, with no response, after exactly three generations', async () => {
    const generate = vi.fn(numbered);
    const outcome = await selfEvaluating({ generate, mandatory: [always('FAIL')] }).run(request);
    expect(outcome).toMatchObject({ status: 'FAILED', reason: 'attempts_exhausted', response: null, attempts: 3 });
    expect(generate).toHaveBeenCalledTimes(3);
    expect(outcome.history.map(({ validationIssues }) => validationIssues)).toEqual(
      Array(3).fill(['FAIL: It is FAIL.']),
    );
  });

  const rows = [
    [{ judge: always('FAIL', 'fraud'), onFail: 'reject' }, 'REJECTED', 'rejected', 1],
    [{ judge: always('FAIL', 'refund'), onFail: 'review' }, 'HUMAN_REVIEW', 'review_required', 1],
    [always('ERROR'), 'FAILED', 'judge_error', 1],
    [always('FAIL'), 'FAILED', 'attempts_exhausted', 3],
    [always('ABSTAIN'), 'HUMAN_REVIEW', 'judge_unsure', 1],
    [always('PASS'), 'ACCEPTED', 'accepted', 1],
  ] as const;
  test.each(rows.map(([, status, reason, attempts], row) => ({ row, status, reason, attempts })))(
    '$reason outranks every row beneath it',
    async ({ row, status, reason, attempts }) => {
      const mandatory = rows.slice(row).map(([requirement]) => requirement);
      const outcome = await selfEvaluating({ generate: numbered, mandatory: mandatory.reverse() }).run(request);
      expect(outcome).toMatchObject({ status, reason, attempts, response: status === 'ACCEPTED' ? 'draft 1' : null });
    },
  );

  test.each([
    ['reject', 'REJECTED'],
    ['review', 'HUMAN_REVIEW'],
  ] as const)('a criterion marked %s ends the run as %s', async (onFail, status) => {
    const judge = modelJudge(scriptedModel([{ results: ['SATISFIED', 'NOT_SATISFIED'] }]), {
      criteria: ['Is polite.', { text: 'Grants nothing.', onFail }],
    });
    expect(await selfEvaluating({ generate: numbered, mandatory: [judge] }).run(request)).toMatchObject({
      status,
      attempts: 1,
    });
  });

  test("a request's own marked criterion holds under a judge that does not copy the mark", async () => {
    const judge = defineJudge('own', () => ({ status: 'FAIL', checks: [{ status: 'FAIL', criterionId: 'safe' }] }));
    const assistant = selfEvaluating({ generate: numbered, mandatory: [judge] });
    const outcome = await assistant.run({ ...request, criteria: [{ id: 'safe', text: 'Is safe.', onFail: 'reject' }] });
    expect(outcome.status).toBe('REJECTED');
  });

  test("onJudgeError: 'review' sends an error to a person, with no score", async () => {
    const outcome = await selfEvaluating({
      generate: numbered,
      mandatory: [always('ERROR')],
      onJudgeError: 'review',
    }).run(request);
    expect(outcome).toMatchObject({ status: 'HUMAN_REVIEW', reason: 'judge_error', history: [{ score: null }] });
  });
});

describe('cheap first', () => {
  test('no model is asked about a draft that a rule has failed', async () => {
    const judge = scriptedModel([]);
    await selfEvaluating({ generate: numbered, mandatory: [modelJudge(judge, { criteria }), maxLength(2)] }).run(
      request,
    );
    expect(judge.requests).toEqual([]);
  });

  test('shortCircuit: false asks the model all the same, and tells it which rule failed', async () => {
    const judge = scriptedModel([{ results: 'SATISFIED' }]);
    const mandatory = [modelJudge(judge, { criteria }), maxLength(2)];
    const outcome = await selfEvaluating({ generate: numbered, mandatory, shortCircuit: false, maxAttempts: 1 }).run(
      request,
    );
    expect(JSON.stringify(judge.requests)).toContain('max-length');
    expect(outcome.status).toBe('FAILED');
  });

  test('compute judges run one after another', async () => {
    const log: string[] = [];
    const build = (name: string) =>
      defineJudge(
        name,
        async () => {
          log.push(`${name} starts`);
          await new Promise(setImmediate);
          return log.push(`${name} ends`) > 0;
        },
        { cost: 'compute' },
      );
    await selfEvaluating({ generate: numbered, mandatory: [build('a'), build('b')] }).run(request);
    expect(log).toEqual(['a starts', 'a ends', 'b starts', 'b ends']);
  });
});

describe("a user's evaluator", () => {
  const accept = () => ({ passed: true, score: 1, decision: 'ACCEPT' }) as const;

  test('cannot accept a draft that a rule has failed', async () => {
    const evaluator = vi.fn(accept);
    const outcome = await selfEvaluating({
      generate: numbered,
      mandatory: [maxLength(2)],
      evaluator,
      shortCircuit: false,
    }).run(request);
    expect(evaluator).toHaveBeenCalledTimes(3);
    expect(outcome.status).toBe('FAILED');
  });

  test('gives its issues, feedback and score to the attempt', async () => {
    const generate = vi.fn(numbered);
    const issues = [{ message: 'Too curt.', category: 'tone' }];
    const outcome = await selfEvaluating({
      generate,
      evaluator: ({ output }) =>
        output === 'draft 1'
          ? { passed: false, score: 0.4, decision: 'RETRY', issues, feedback: 'Greet them.' }
          : accept(),
    }).run(request);
    expect(outcome.response).toBe('draft 2');
    expect(outcome.history[0]).toMatchObject({ score: 0.4, evaluationIssues: ['Too curt.'], evaluation: { issues } });
    expect(generate.mock.calls[1]?.[0].feedback).toBe('- Too curt.\n- Greet them.');
  });

  test.each([
    ['REJECT', 'rejected'],
    ['HUMAN_REVIEW', 'review_required'],
  ] as const)('may decide %s', async (decision, reason) => {
    const assistant = selfEvaluating({ generate: numbered, evaluator: () => ({ passed: false, score: 0, decision }) });
    expect((await assistant.run(request)).reason).toBe(reason);
  });

  test.each([
    { score: Number.NaN },
    { score: 1.01 },
    { score: -0.1 },
    { issues: [{ message: 'Wrong amount.', category: 'facts' }] },
    { decision: undefined },
    { passed: false },
    { decision: 'RETRY' },
  ])('is an error when its evaluation contradicts itself: %j', async (change) => {
    const fields = { ...accept(), ...change } as never;
    expect(() => new Evaluation(fields)).toThrow(ConfigError);
    const outcome = await selfEvaluating({ generate: numbered, evaluator: () => fields }).run(request);
    expect(outcome).toMatchObject({ reason: 'judge_error', attempts: 1 });
  });
});

test('with a schema, the outcome carries the value of the accepted draft alone', async () => {
  const generate = scriptedModel(['{"days": 400}', '{"days": 14}']);
  const outcome = await selfEvaluating({ generate, schema: z.object({ days: z.number().max(30) }) }).run(request);
  expect(outcome).toMatchObject({ response: '{"days": 14}', value: { days: 14 } });
  expect(generate.requests[0]?.schema).toMatchObject({ required: ['days'] });
  expect(JSON.stringify(outcome)).not.toContain('400}');
});

test('the outcome records that a model judged its own work', async () => {
  const model = scriptedModel(['14 days.', { results: 'SATISFIED' }]);
  const outcome = await selfEvaluating({ generate: model, mandatory: [modelJudge(model, { criteria })] }).run(request);
  expect(outcome.selfJudged).toBe(true);
});

test.each([
  [{ mandatory: [] }, /nothing would be verified/],
  [{ mandatory: [nonEmpty] }, /call the function/],
  [{ mandatory: [always('PASS'), always('PASS')] }, /Two judges are named/],
  [{ mandatory: [{ judge: nonEmpty(), onFail: 'deny' }] }, /onFail must be/],
  [{ mandatory: [{ judge: nonEmpty(), onfail: 'reject' }] }, /no option "onfail"/],
  [{ mandatory: [{ ...nonEmpty(), onFail: 'reject' }] }, /write \{ judge, onFail \}/],
  [{ mandatory: [nonEmpty()], maxAttempts: 0 }, /maxAttempts/],
  [{ mandatory: [nonEmpty()], tokenBuget: 5 }, /no option "tokenBuget"/],
  [{ mandatory: [nonEmpty()], timeout: '30' }, /30s/],
  [{ mandatory: [nonEmpty()], generate: 'openai:x' }, /loadModel/],
])('wrong configuration throws at construction: %#', (options, message) => {
  expect(() => selfEvaluating({ generate: numbered, ...options } as never)).toThrow(message);
});

test.each([{ input: ' ' }, { input: 'Hi', evidence: 'text' }])(
  'a malformed request asks no model: %j',
  async (given) => {
    const generate = scriptedModel([]);
    await expect(selfEvaluating({ generate, mandatory: [nonEmpty()] }).run(given as never)).rejects.toThrow(
      ConfigError,
    );
    expect(generate.requests).toEqual([]);
  },
);
