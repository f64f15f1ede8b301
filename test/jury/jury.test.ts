import { describe, expect, test } from 'vitest';
import { ConfigError, UnreadableTextError } from '../../src/core/errors.js';
import { jury } from '../../src/judges/jury/jury.js';
import { average, consensus, majority, median, minimum } from '../../src/judges/jury/strategies.js';
import { decide, votingRules } from '../../src/judges/jury/voting.js';
import { nonEmpty } from '../../src/judges/rules/length.js';
import { marked, member, members, scored, statusOf } from './members.js';

const weighted = (initials, weights) => members(initials).map((judge, i) => ({ judge, weight: weights[i] }));
const verdictOf = (given, options) => jury({ members: given, ...options }).evaluate({});

test.each([
  ['PPF', {}, 'PASS'],
  ['PFF', {}, 'FAIL'],
  ['PF', {}, 'FAIL'],
  ['PF', { strategy: majority({ tie: 'PASS' }) }, 'PASS'],
  ['PF', { strategy: majority({ tie: 'ABSTAIN' }) }, 'ABSTAIN'],
  ['PPA', {}, 'PASS'],
  ['PA', {}, 'ABSTAIN'],
  ['PA', { quorum: 0.4 }, 'PASS'],
  ['AA', { quorum: 0 }, 'ABSTAIN'],
  ['PPPE', {}, 'ERROR'],
  ['FFFE', {}, 'ERROR'],
  ['PPE', { onError: 'abstain' }, 'PASS'],
  ['PEE', { onError: 'abstain' }, 'ABSTAIN'],
  ['PPE', { onError: 'fail' }, 'PASS'],
  ['PFE', { onError: 'fail' }, 'FAIL'],
  ['FEE', { onError: 'fail' }, 'FAIL'],
  ['PE', { onError: 'fail' }, 'ERROR'],
  ['PEE', { onError: 'fail' }, 'ERROR'],
  ['PAE', { onError: 'fail' }, 'ERROR'],
  ['PPFE', { onError: 'fail' }, 'ERROR'],
  ['EE', { onError: 'fail' }, 'ERROR'],
  ['AAE', { onError: 'fail' }, 'ERROR'],
  ['PAAAE', { onError: 'fail' }, 'ABSTAIN'],
  ['PPE', { onError: 'fail', strategy: minimum() }, 'ERROR'],
  ['PPE', { onError: 'fail', strategy: consensus() }, 'ERROR'],
  ['PPE', { onError: 'abstain', strategy: consensus() }, 'ABSTAIN'],
  ['PPP', { strategy: consensus() }, 'PASS'],
  ['PPA', { strategy: consensus() }, 'ABSTAIN'],
  ['PPF', { strategy: consensus() }, 'ABSTAIN'],
  ['FFA', { strategy: consensus() }, 'FAIL'],
  ['FF', { strategy: average({ threshold: 0 }) }, 'FAIL'],
])('%s under %o is %s', async (row, options, status) => {
  expect((await verdictOf(members(row), options)).status).toBe(status);
});

describe('a member that cannot be outvoted', () => {
  test.each(Object.entries({ AEF: 'FAIL', AEP: 'ERROR', AP: 'ABSTAIN', PP: 'PASS' }))(
    'required %s gives %s',
    async (row, status) => {
      const required = members(row).map((judge) => ({ judge, weight: 0, required: true }));
      expect((await verdictOf([...members('PPP'), ...required], { onError: 'abstain' })).status).toBe(status);
    },
  );

  test('a required pass does not win the vote', async () => {
    expect((await verdictOf([{ judge: member('P'), required: true }, ...members('FF')])).status).toBe('FAIL');
  });

  test.each(Object.entries({ reject: 'FAIL', review: 'FAIL', retry: 'PASS' }))(
    'a failed criterion marked %s against three passes gives %s',
    async (mark, status) => {
      expect((await verdictOf([...members('PPP'), marked(mark)])).status).toBe(status);
    },
  );

  test("a marked failure comes before a required member's error", async () => {
    expect((await verdictOf([{ judge: member('E'), required: true }, marked('reject')])).status).toBe('FAIL');
  });
});

describe('weights', () => {
  test('decide the majority and the quorum', async () => {
    expect((await verdictOf(weighted('PFF', [3, 1, 1]))).status).toBe('PASS');
    expect((await verdictOf(weighted('PPA', [1, 1, 2]))).status).toBe('ABSTAIN');
  });

  test.each([1, 1e-20, 1e20])('0.1 + 0.2 against 0.3 is a tie, scaled by %d', async (scale) => {
    const weights = [0.1, 0.2, 0.3].map((weight) => weight * scale);
    const strategy = majority({ tie: 'ABSTAIN' });
    for (const row of ['PPF', 'FFP', 'PPA']) {
      expect((await verdictOf(weighted(row, weights), { strategy })).status).toBe('ABSTAIN');
    }
  });

  test.each([consensus(), minimum()])('of zero give no say', async (strategy) => {
    expect((await verdictOf(weighted('PFA', [1, 0, 0]), { strategy })).status).toBe('PASS');
  });

  test('are listed with each member, by name and in order', async () => {
    const { checks } = await jury({ members: [nonEmpty(), { judge: nonEmpty(), weight: 1.5 }] }).evaluate({
      output: 'a',
    });
    expect(checks).toMatchObject([
      { name: 'non-empty', weight: 1 },
      { name: 'non-empty-2', weight: 1.5 },
    ]);
  });
});

describe('the figure of a strategy', () => {
  const voters = (weights) =>
    [scored('F', 2, 1, 5), scored('P', 0.5), member('P')].map((judge, i) => ({ judge, weight: weights[i] }));

  test.each([
    ['average', average(), [2, 1, 1], 0.5, 'PASS'],
    ['average', average({ threshold: 0.6 }), [2, 1, 1], 0.5, 'FAIL'],
    ['median', median(), [1, 1, 1], 0.5, 'PASS'],
    ['median', median(), [3, 1, 1], 0.25, 'FAIL'],
    ['median', median(), [0.3, 0.1, 0.2], 0.375, 'FAIL'],
    ['minimum', minimum(), [1, 9, 9], 0.25, 'FAIL'],
  ])('%s is the score (case %#)', async (_, strategy, weights, value, status) => {
    const score = { kind: 'numerical', value, min: 0, max: 1 };
    expect(await verdictOf(voters(weights), { strategy })).toMatchObject({ status, score });
  });

  test('meets a threshold that it misses only by rounding', async () => {
    const judgment = await verdictOf([scored('P', 0.7), scored('F', 0.1)], { strategy: average({ threshold: 0.4 }) });
    expect(judgment).toMatchObject({ status: 'PASS', score: { value: 0.4 } });
  });

  test('does not pass an output that every voter failed', async () => {
    expect((await verdictOf([scored('F', 0.8), scored('F', 0.7)], { strategy: median() })).status).toBe('FAIL');
  });
});

describe('the reasoning of a failure', () => {
  test('quotes each failed voter and no error', async () => {
    const given = members('PFFE');
    const { reasoning } = await verdictOf(given, { onError: 'fail' });
    expect(reasoning.split('\n').slice(1)).toEqual(given.slice(1, 3).map(({ name }) => `${name}: ${name} says F`));
  });

  test('quotes the weak voters when all passed but the figure is too low', async () => {
    const weak = scored('P', 0.6);
    const { reasoning } = await verdictOf([member('P'), weak], { strategy: minimum({ threshold: 0.9 }) });
    expect(reasoning).toBe(`The minimum score is 0.6, below the 0.9 needed.\n${weak.name}: ${weak.name} says P`);
  });
});

describe("a user's strategy", () => {
  test('sees the voters of weight above zero, and the weight that abstained', async () => {
    const seen = [];
    const strategy = (...args) => seen.push(args) > 0;
    expect((await verdictOf(weighted('PFFA', [3, 2, 0, 1]), { strategy })).status).toBe('PASS');
    const votes = [
      { status: 'FAIL', weight: 2, score: 0 },
      { status: 'PASS', weight: 3, score: 1 },
    ];
    expect(seen).toMatchObject([[votes, { abstainedWeight: 1 }]]);
  });

  test.each([
    () => undefined,
    () => 'PASS',
    () => ({ status: 'PASS', score: { kind: 'numerical', value: Number.NaN, min: 0, max: 1 } }),
    async () => true,
    () => Promise.reject(new Error('late')),
    () => {
      throw new UnreadableTextError('no');
    },
  ])('is an error if it throws or returns no verdict: %s', async (strategy) => {
    const judgment = await verdictOf(members('PP'), { strategy });
    expect(judgment).toMatchObject({ status: 'ERROR', code: 'strategy_error', checks: [{}, {}] });
  });

  test('cannot overrule a required member', async () => {
    const given = [{ judge: member('F'), required: true }];
    expect(await statusOf(jury({ members: given, strategy: () => true }))).toBe('FAIL');
  });
});

test('no ballots is an error', () => {
  expect(decide([], votingRules({ strategy: () => true })).status).toBe('ERROR');
});

const judge = member('P');
test.each([
  [{ members: [] }, /at least one/],
  [{ members: undefined }, /needs members/],
  [{ members: [judge, judge] }, /Two judges are named/],
  [{ members: [nonEmpty] }, /call the function/],
  [{ members: [{ judge, weight: -1 }] }, /at least 0/],
  [{ members: [{ judge, weight: '2' }] }, /at least 0/],
  [{ members: [{ judge, weight: 0 }] }, /add up to 0/],
  [{ members: [{ judge, requierd: true }] }, /no option "requierd"/],
  [{ members: [{ ...judge, required: true }] }, /beside its judge/],
  [{ strategy: majority }, /majority\(\)/],
  [{ strategy: 'majority' }, /majority\(\)/],
  [{ quorum: 1 }, /below 1/],
  [{ onError: 'ignore' }, /onError/],
  [{ timeout: 'soon' }, /duration/],
  [{ weights: [1] }, /no option "weights"/],
])('wrong configuration is refused at construction (case %#)', (options, message) => {
  const build = () => jury({ members: [judge], ...options });
  expect(build).toThrow(ConfigError);
  expect(build).toThrow(message);
});

test('a strategy refuses a wrong option', () => {
  expect(() => majority({ tie: 'pass' })).toThrow(ConfigError);
  expect(() => average({ threshold: 70 })).toThrow(ConfigError);
});
