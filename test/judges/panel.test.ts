import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { defineJudge, named } from '../../src/core/judge.js';
import { failureMark, usageOf } from '../../src/core/judgment.js';
import { modelJudge } from '../../src/judges/criteria/model-judge.js';
import { panel } from '../../src/judges/criteria/panel.js';
import { average, consensus } from '../../src/judges/jury/strategies.js';
import { loadModel } from '../../src/models/load-model.js';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/scripted-model.js';
import { mockProvider } from '../support/mock-provider.js';

const context = { output: 'Hello.' };
const usage = { inputTokens: 10, outputTokens: 1 };
const AB = ['A', 'B'];
const voter = (votes, criteria = AB, id = 'decider') =>
  modelJudge(
    scriptedDecisionModel(() => votes, { id, usage }),
    { criteria },
  );
const down = () => voter(new Error('Down.'));
const statuses = ({ checks }) => checks.map(({ status }) => status);
const chatModel = () => scriptedModel(() => ({ results: 'SATISFIED' }), { usage });

describe('voting', () => {
  test('is by criterion, so the panel can pass what every member fails', async () => {
    const criteria = ['A', 'B', 'C'];
    const members = criteria.map((_, at) => voter([1, 1, 1].with(at, 0), criteria));
    const judgment = await panel(members).evaluate(context);
    expect(judgment).toMatchObject({ name: 'panel', status: 'PASS', score: { kind: 'boolean', value: true } });
    expect(judgment.checks.map(({ name, criterionId }) => name + criterionId)).toEqual(['Ac1', 'Bc2', 'Cc3']);
    expect(judgment.checks[1].checks).toMatchObject([
      { name: 'model-judge', status: 'PASS', weight: 1, model: 'decider' },
      { name: 'model-judge-2', status: 'FAIL' },
      { name: 'model-judge-3', status: 'PASS' },
    ]);
    expect(usageOf([judgment])).toEqual({ inputTokens: 30, outputTokens: 3 });
  });

  test('honours weights and required members', async () => {
    const others = [voter(1), voter(1)];
    for (const standing of [{ weight: 3 }, { required: true }]) {
      const judgment = await panel([{ judge: voter([1, 0]), ...standing }, ...others]).evaluate(context);
      expect(statuses(judgment)).toEqual(['PASS', 'FAIL']);
      expect(judgment.reasoning).toMatch(/^"B": /);
    }
  });

  test.each(['reject', 'review'])('a criterion marked %s is voted on, and keeps its mark', async (onFail) => {
    const criteria = [{ text: 'A', onFail }, 'B'];
    const judge = (...votes) => panel(votes.map((vote) => voter(vote, criteria))).evaluate(context);
    const outvoted = await judge([0, 0], [1, 0], [1, 0]);
    expect(outvoted.checks[0]).toMatchObject({ status: 'PASS', onFail });
    expect(failureMark(outvoted)).toBeUndefined();
    expect(failureMark(await judge([0, 1], [0, 1], [1, 1]))).toBe(onFail);
  });

  test('an average scores the panel by its lowest criterion', async () => {
    const judgment = await panel([voter([1, 0.5]), voter([0.8, 0.7])], { strategy: average() }).evaluate(context);
    expect(judgment.score).toEqual({ kind: 'numerical', value: 0.6, min: 0, max: 1 });
  });

  test('a criterion without consensus makes the panel abstain', async () => {
    const judgment = await panel([voter([1, 0]), voter(1)], { strategy: consensus() }).evaluate(context);
    expect([judgment.status, ...statuses(judgment)]).toEqual(['ABSTAIN', 'PASS', 'ABSTAIN']);
  });

  test('does not depend on the order of the members', async () => {
    const vote = fc.constantFrom(0, 1, { refusal: '' });
    const ballots = fc.array(fc.tuple(vote, vote), { minLength: 1, maxLength: 5 });
    await fc.assert(
      fc.asyncProperty(ballots, fc.constantFrom('error', 'abstain', 'fail'), async (votes, onError) => {
        const members = votes.map((each, index) => voter(each, AB, `m${index}`));
        const [a, b] = [members, members.toReversed()].map((order) => panel(order, { onError }));
        expect(statuses(await a.evaluate(context))).toEqual(statuses(await b.evaluate(context)));
        expect(a.fingerprint).toBe(b.fingerprint);
      }),
      { numRuns: 40 },
    );
  });

  test('a panel can sit on a panel', async () => {
    const judgment = await panel([panel([voter([1, 0])]), voter(1)]).evaluate(context);
    expect(statuses(judgment)).toEqual(['PASS', 'FAIL']);
    expect(judgment.usage.inputTokens).toBe(20);
  });
});

describe('a member that cannot judge', () => {
  const throwing = defineJudge('throwing', () => Promise.reject(new Error('Down.')));

  test.each([down(), throwing])('follows onError on every criterion', async (broken) => {
    const members = [broken, voter(1), voter(1)];
    expect(statuses(await panel(members).evaluate(context))).toEqual(['ERROR', 'ERROR']);
    expect(statuses(await panel(members, { onError: 'abstain' }).evaluate(context))).toEqual(['PASS', 'PASS']);
  });

  test('casts no passes that it disowns', async () => {
    const disowning = defineJudge('x', async (given) => ({ ...(await voter(1).evaluate(given)), status: 'ERROR' }));
    expect((await panel([disowning, voter(1)]).evaluate(context)).status).toBe('ERROR');
  });

  test.each(['error', 'abstain', 'fail'])('never passes alone, under onError %s', async (onError) => {
    const expected = onError === 'abstain' ? 'ABSTAIN' : 'ERROR';
    expect((await panel([throwing], { onError }).evaluate(context)).status).toBe(expected);
    expect(statuses(await panel([throwing], { onError }).evaluate({ criteria: AB }))).toEqual([expected, expected]);
  });

  test('ends at the time-out, which keeps the tokens spent', async () => {
    const stalled = defineJudge('stalled', () => new Promise(() => {}));
    const judgment = await panel([voter(1), stalled], { timeout: 100 }).evaluate(context);
    expect(judgment).toMatchObject({ status: 'ERROR', code: 'timeout', usage });
  });
});

describe('matching criteria', () => {
  const own = (checks, status = 'PASS') => defineJudge('own', () => ({ status, checks }));
  const pass = (criterionId, name) => ({ status: 'PASS', criterionId, name });

  test.each([
    ['other texts', voter(1, ['A', 'C'])],
    ['another order under default ids', voter(1, ['B', 'A'])],
    ['fewer', voter(1, ['A'])],
    ['more', voter(1, ['A', 'B', 'C'])],
    ['none', defineJudge('rule', () => true)],
    ['one twice', own([pass('c1', 'A'), pass('c1', 'A'), pass('c2', 'B')])],
    ['a failure that no criterion explains', own([pass('c1', 'A'), pass('c2', 'B')], 'FAIL')],
  ])('a member with %s is an error, whatever onError says', async (_, odd) => {
    const judgment = await panel([voter(1), voter(1), odd], { onError: 'abstain' }).evaluate(context);
    expect(judgment).toMatchObject({ status: 'ERROR', code: 'criteria_mismatch' });
    expect(judgment.usage.inputTokens).toBeGreaterThanOrEqual(20);
  });

  test('two marks on one criterion are an error', async () => {
    const members = ['reject', 'review'].map((onFail) => voter(1, [{ text: 'A', onFail }]));
    expect((await panel(members).evaluate(context)).code).toBe('criteria_mismatch');
  });

  test('members that all ignore the context’s criteria are an error', async () => {
    const judgment = await panel([own([pass('c1', 'Mine')])]).evaluate({ ...context, criteria: ['Yours'] });
    expect(judgment.code).toBe('criteria_mismatch');
  });

  test('the context’s criteria follow the members’ own', async () => {
    const judgment = await panel([voter(1), voter(1)]).evaluate({ ...context, criteria: ['A', 'C'] });
    expect(judgment.checks.map(({ name, criterionId }) => name + criterionId)).toEqual(['Ac1', 'Bc2', 'Ac3', 'Cc4']);
  });

  test('a chosen id is matched in any order, and takes the context’s text and mark', async () => {
    const criteria = [
      { id: 'a', text: 'A', onFail: 'review' },
      { id: 'b', text: 'B' },
    ];
    const reversed = own([pass('b'), { status: 'FAIL', criterionId: 'a' }], 'FAIL');
    const { checks } = await panel([reversed, voter([0, 1], [])]).evaluate({ ...context, criteria });
    expect(checks).toMatchObject([
      { name: 'A', status: 'FAIL', onFail: 'review' },
      { name: 'B', status: 'PASS' },
    ]);
  });
});

describe('samples', () => {
  const drawn = ({ requests }) => requests.map(({ sample, temperature }) => [sample, temperature]);

  test('are numbered, and drawn at a temperature above 0', async () => {
    const model = chatModel();
    const judgment = await panel([modelJudge(model, { criteria: AB })], { samples: 3 }).evaluate(context);
    expect(drawn(model)).toEqual([1, 2, 3].map((sample) => [sample, 0.7]));
    expect(judgment.checks[0].checks).toHaveLength(3);
    expect(judgment.usage.inputTokens).toBe(30);
  });

  test('are what equal members become, each with its weight', async () => {
    const model = chatModel();
    const judge = modelJudge(model, { criteria: AB });
    const { checks } = await panel([judge, { judge, weight: 2 }], { temperature: 1 }).evaluate(context);
    expect(drawn(model)).toEqual([1, 2].map((sample) => [sample, 1]));
    expect(checks[0].checks.map(({ weight }) => weight)).toEqual([1, 2]);
  });

  test('are not drawn of a member that sits once', async () => {
    const model = chatModel();
    await panel([modelJudge(model, { criteria: AB }), voter(1)]).evaluate(context);
    expect(drawn(model)).toEqual([[undefined, 0]]);
  });

  test.each(['openai', 'anthropic', 'google', 'ollama'])('reach %s without their number', async (vendor) => {
    const mock = await mockProvider();
    const judge = modelJudge(await loadModel(`${vendor}:m`, { env: mock.env }), { criteria: AB });
    expect((await panel([judge], { samples: 2 }).evaluate(context)).status).toBe('PASS');
    expect(mock.requests.map(({ temperature }) => temperature)).toEqual([0.7, 0.7]);
    expect(mock.requests[0].body).toEqual(mock.requests[1].body);
  });

  test('of a decision model are refused as pointless', () => {
    expect(() => panel([voter(1)], { samples: 5 })).toThrow(/pointless/);
  });
});

describe('construction', () => {
  const judge = modelJudge(chatModel(), { criteria: AB });

  test('the fingerprint follows all that decides a vote', () => {
    const settings = [{}, { samples: 3 }, { samples: 5 }, { samples: 3, temperature: 1 }, { quorum: 0.7 }];
    expect(new Set(settings.map((options) => panel([judge], options).fingerprint)).size).toBe(settings.length);
    expect(panel([judge, defineJudge('own', () => true)]).fingerprint).toBeUndefined();
    expect(panel([judge], { samples: 3 })).toMatchObject({ cost: 'model', models: ['scripted:chat'] });
  });

  test.each([
    [[], {}],
    [judge, {}],
    [[null], {}],
    [[judge], { sample: 5 }],
    [[judge], { samples: 0 }],
    [[judge], { samples: 101 }],
    [[judge], { samples: 3, temperature: 0 }],
    [[judge], { temperature: 1 }],
    [[judge], { timeout: 'soon' }],
    [[named(judge, 'mine')], { samples: 3 }],
    [[named(judge, 'mine'), named(judge, 'mine')], {}],
  ])('wrong configuration %# is refused', (members, options) => {
    expect(() => panel(members, options)).toThrow(ConfigError);
  });
});
