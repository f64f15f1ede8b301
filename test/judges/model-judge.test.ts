import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { UnreadableTextError } from '../../src/core/errors.js';
import { failureMark, usageOf } from '../../src/core/judgment.js';
import { type ModelJudgeOptions, modelJudge } from '../../src/judges/criteria/model-judge.js';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/index.js';

const criteria = ['Is polite.', { id: 'refund', text: 'Grants no refund.', onFail: 'review' }] as const;
const context = { output: 'Thanks.' };
const usage = { inputTokens: 9, outputTokens: 4 };
const numerical = (value: number) => ({ kind: 'numerical', value, min: 0, max: 1 });

describe('modelJudge with a chat model', () => {
  it('gives one check a criterion, its own first, from one call', async () => {
    const results = ['SATISFIED', 'NOT_SATISFIED', 'NOT_SURE'] as const;
    const model = scriptedModel([{ results, reasoning: 'Because.' }], { usage });
    const judge = modelJudge(model, { criteria });
    const judgment = await judge.evaluate({ ...context, criteria: ['Is true.'] });
    expect(judge).toMatchObject({ name: 'model-judge', cost: 'model', models: ['scripted:chat'] });
    expect(judgment).toMatchObject({
      status: 'FAIL',
      score: { kind: 'boolean', value: false },
      reasoning: '"Grants no refund.": Because.',
      model: 'scripted:chat',
      usage,
      checks: [
        { name: 'Is polite.', criterionId: 'c1', status: 'PASS' },
        { name: 'Grants no refund.', criterionId: 'refund', status: 'FAIL', onFail: 'review', reasoning: 'Because.' },
        { name: 'Is true.', criterionId: 'c3', status: 'ABSTAIN' },
      ],
    });
    expect(failureMark(judgment)).toBe('review');
    expect(usageOf([judgment])).toEqual(usage);
    expect(model.requests).toMatchObject([{ temperature: 0, judging: true }]);
  });

  it.each([
    [['SATISFIED', 'SATISFIED'], 'PASS', { kind: 'boolean', value: true }],
    [['SATISFIED', 'NOT_SURE'], 'ABSTAIN', undefined],
  ] as const)('makes %j a %s', async (results, status, score) => {
    const judgment = await modelJudge(scriptedModel([{ results }]), { criteria }).evaluate(context);
    expect([judgment.status, judgment.score]).toEqual([status, score]);
  });

  it('keeps the order and the ids of criteria, whatever the ids are', async () => {
    const ids = ['b', '__proto__', '2', '1', 'two words', 'constructor', 'c2', 'reasoning', 'ü', 'x'.repeat(99)];
    const results = ids.map((_, index) => (index % 3 ? 'SATISFIED' : 'NOT_SATISFIED'));
    const model = scriptedModel([{ results }]);
    const { checks } = await modelJudge(model, { criteria: ids.map((id) => ({ id, text: id })) }).evaluate(context);
    expect(checks.map(({ criterionId, status }) => [criterionId, status])).toEqual(
      ids.map((id, index) => [id, index % 3 ? 'PASS' : 'FAIL']),
    );
    expect(Object.keys(model.requests[0]?.schema?.properties ?? {}).join(' ')).toBe(
      'b c2_ c3 c4 c5 c6 c2 reasoning c9 c10',
    );
  });

  it.each([
    [{}, context, /has no criteria/],
    [{ criteria: [] }, { ...context, criteria: [] }, /has no criteria/],
    [{ criteria }, {}, /needs context.output/],
    [{ criteria }, { ...context, criteria: [{ id: 'refund', text: 'Again.' }] }, /Two criteria have the id/],
  ])('errs without asking when it has nothing sound to judge (%#)', async (options, given, reasoning) => {
    const model = scriptedModel([{ results: 'SATISFIED' }]);
    const judgment = await modelJudge(model, options).evaluate(given);
    expect(judgment).toMatchObject({ status: 'ERROR', reasoning: expect.stringMatching(reasoning) });
    expect(model.requests).toEqual([]);
  });
});

describe('modelJudge with a decision model', () => {
  const band = { criteria, threshold: 0.8, failBelow: 0.3 };

  it.each([
    [[0.9, 0.8], 'PASS', numerical(0.8)],
    [[0.9, 0.79], 'ABSTAIN', undefined],
    [[0.3, 0.9], 'ABSTAIN', undefined],
    [[0.5, 0.29], 'FAIL', numerical(0.29)],
    [[0.9, { refusal: 'No.' }], 'ERROR', undefined],
    [[0.1, { refusal: 'No.' }], 'FAIL', numerical(0.1)],
  ])('makes %j a %s, scored by the lowest probability', async (answers, status, score) => {
    const judgment = await modelJudge(scriptedDecisionModel([answers]), band).evaluate(context);
    expect([judgment.status, judgment.score]).toEqual([status, score]);
  });

  it('gives every check its probability, and a score unless it abstains', async () => {
    const { checks } = await modelJudge(scriptedDecisionModel([[0.5, 0.1]]), band).evaluate(context);
    expect(checks.map(({ probability, score }) => [probability, score])).toEqual([
      [0.5, undefined],
      [0.1, numerical(0.1)],
    ]);
  });

  it('cuts at 0.5 by default, and does not round across the cut', async () => {
    const { checks } = await modelJudge(scriptedDecisionModel([[0.5, 0.49999]]), { criteria }).evaluate(context);
    expect(checks).toMatchObject([{ status: 'PASS' }, { status: 'FAIL', reasoning: expect.stringMatching(/0.49999/) }]);
  });

  it('abstains on text that the model cannot read', async () => {
    const model = scriptedDecisionModel([new UnreadableTextError('Not English.')]);
    expect(await modelJudge(model, { criteria }).evaluate(context)).toMatchObject({
      status: 'ABSTAIN',
      reasoning: 'Not English.',
      checks: [{ status: 'ABSTAIN' }, { status: 'ABSTAIN' }],
    });
  });

  it('ends at its time-out even if the model ignores the signal', async () => {
    const judge = modelJudge(
      scriptedDecisionModel(() => new Promise<never>(() => {})),
      { criteria, timeout: 10 },
    );
    expect(await judge.evaluate(context)).toMatchObject({ status: 'ERROR', code: 'timeout' });
  });

  it.each([
    ['Names the limit.', 'names the limit'],
    ['Does not grant a refund', 'does not grant a refund'],
    ['The answer is polite.', 'is polite'],
    ['Never quotes $4.50.', 'never quotes $4.50'],
    ['Must cite Acme.', 'must cite Acme'],
    ['Prices are in euros.', undefined],
    ['No refund is promised.', undefined],
    ['This is polite.', undefined],
    ['URLs work.', undefined],
    ['Is it polite?', undefined],
    ['Is polite. Slang is fine.', undefined],
  ])('asks only an embedded model about %j directly, if it can', async (criterion, predicate) => {
    const questionTo = async (engine) => {
      const model = scriptedDecisionModel([1], { embedded: engine && { engine, isDefault: false } });
      await modelJudge(model, { criteria: [criterion] }).evaluate(context);
      return model.requests[0].questions[0].text;
    };
    const general = `Does the response satisfy this criterion? ${criterion}`;
    const direct = predicate ? `Is it true that the response ${predicate}?` : general;
    expect([await questionTo('llama'), await questionTo('t5')]).toEqual([direct, direct]);
    expect(await questionTo(undefined)).toBe(general);
  });

  it('asks a model of both kinds for decisions, unless told otherwise', async () => {
    const both = { ...scriptedModel([{ results: 'NOT_SATISFIED' }]), decide: scriptedDecisionModel([1]).decide };
    expect((await modelJudge(both, { criteria }).evaluate(context)).status).toBe('PASS');
    expect((await modelJudge(both, { criteria, as: 'chat' }).evaluate(context)).status).toBe('FAIL');
  });
});

describe('modelJudge', () => {
  const [chat, decider] = [scriptedModel([]), scriptedDecisionModel([])];

  it.each([
    [chat, { threshold: 0.7 }, /leave out threshold/],
    [chat, { as: 'decision' }, /no decision model/],
    [decider, { as: 'chat' }, /needs a chat model/],
    [decider, { as: 'vote' }, /must be chat or decision/],
    [decider, { threshold: 70 }, /from 0 to 1/],
    [decider, { failBelow: 0.6 }, /must not be above/],
    [chat, { promptVersion: 99 }, /use one of 1/],
    [chat, { criteria: 'Is polite.' }, /must be a list/],
    [chat, { criteria: [' '] }, /not blank/],
    [chat, { criterion: ['Is polite.'] }, /no option "criterion"/],
    [chat, ['Is polite.'], /takes its options as an object/],
    [chat, { timeout: 0 }, /must be a duration/],
    [chat, { measured: 'no' }, /measured/],
  ])('refuses wrong options at construction (%#)', (model, options, message) => {
    expect(() => modelJudge(model, options as ModelJudgeOptions)).toThrow(
      expect.objectContaining({ name: 'ConfigError', message: expect.stringMatching(message) }),
    );
  });

  it('has a fingerprint that follows all that decides a verdict, and nothing else', () => {
    const print = (options: ModelJudgeOptions, traits = {}) =>
      modelJudge(scriptedDecisionModel([], traits), { criteria, ...options }).fingerprint;
    const prints = [
      print({}),
      print({}, { id: 'other' }),
      print({}, { fingerprint: 'other' }),
      print({ threshold: 0.6 }),
      print({ failBelow: 0.4 }),
      print({ criteria: [...criteria].reverse() }),
      print({ criteria: [{ text: criteria[0], satisfiedWhen: 'it thanks' }, criteria[1]] }),
    ];
    expect(new Set(prints).size).toBe(prints.length);
    expect(print({ timeout: '5s', measured: true, threshold: 0.5, promptVersion: 1 })).toBe(prints[0]);
  });

  it('warns once a process of uncertified criteria on a default embedded model', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const judge = (isDefault: boolean, measured?: boolean) =>
      modelJudge(scriptedDecisionModel([1], { embedded: { engine: 't5', isDefault } }), { criteria, measured });
    await judge(false).evaluate(context);
    await judge(true, true).evaluate(context);
    expect(warn).not.toHaveBeenCalled();
    await judge(true, true).evaluate({ ...context, criteria: ['Not in the certificate.'] });
    expect(warn).toHaveBeenCalledOnce();
    await judge(true).evaluate(context);
    expect(warn.mock.calls).toMatchObject([[expect.stringContaining('--judge-model'), { type: 'VeridictWarning' }]]);
  });
});
