import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cascade } from '../../src/judges/jury/cascade.js';
import { jury } from '../../src/judges/jury/jury.js';
import { allOf, anyOf, not } from '../../src/judges/jury/logic.js';
import { average, consensus, majority, median, minimum } from '../../src/judges/jury/strategies.js';
import { marked, member, scored, statusOf } from './members.js';

const tenths = (max) => fc.integer({ min: 0, max }).map((n) => n / 10);
const initial = fc.constantFrom(...'PPPFFAE');
const judge = fc.oneof(
  fc.tuple(initial, fc.constantFrom('a', 'b')).map(([status, code]) => member(status, { code })),
  fc.tuple(initial, tenths(10)).map(([status, value]) => scored(status, value)),
);
const seat = fc.record({ judge, weight: tenths(7), required: fc.nat(9).map((n) => n === 0) });
const seats = fc.array(seat, { minLength: 1, maxLength: 7 }).filter((all) => all.some(({ weight }) => weight > 0));
const builtIn = fc.oneof(
  fc.constantFrom('FAIL', 'PASS', 'ABSTAIN').map((tie) => majority({ tie })),
  fc.constant(consensus()),
  fc.tuple(fc.constantFrom(average, median, minimum), tenths(10)).map(([make, threshold]) => make({ threshold })),
);
const firstVoteWins = (votes) => votes[0].status === 'PASS';
const optionsWith = (strategy) =>
  fc.record({ strategy, onError: fc.constantFrom('error', 'abstain', 'fail'), quorum: tenths(9) });
const options = optionsWith(
  fc.oneof(
    builtIn,
    fc.constantFrom(firstVoteWins, () => true),
  ),
);
const holds = (...property) => fc.assert(fc.asyncProperty(...property), { numRuns: 400 });
const shuffled = (list) => fc.shuffledSubarray(list, { minLength: list.length });

test('the same votes in another order give the same result', () =>
  holds(
    seats.chain((all) => fc.tuple(fc.constant(all), shuffled(all))),
    options,
    async (orders, rules) => {
      const [first, second] = await Promise.all(orders.map((members) => jury({ members, ...rules }).evaluate({})));
      expect([second.status, second.score, second.code]).toEqual([first.status, first.score, first.code]);
    },
  ));

test('weights in tenths decide as the same weights in whole numbers do', () =>
  holds(seats, optionsWith(builtIn), async (members, rules) => {
    const whole = members.map((one) => ({ ...one, weight: Math.round(one.weight * 10) }));
    expect(await statusOf(jury({ members, ...rules }))).toBe(await statusOf(jury({ members: whole, ...rules })));
  }));

test('a required member that does not pass never yields PASS, and one that fails yields FAIL', () =>
  holds(seats, options, fc.constantFrom(...'FAE'), tenths(7), async (others, rules, given, weight) => {
    const status = await statusOf(
      jury({ members: [...others, { judge: member(given), weight, required: true }], ...rules }),
    );
    expect(given === 'F' ? ['FAIL'] : ['FAIL', 'ERROR', 'ABSTAIN']).toContain(status);
  }));

test('a failure marked reject or review always yields FAIL', () =>
  holds(seats, options, fc.constantFrom('reject', 'review'), async (others, rules, mark) => {
    expect(await statusOf(jury({ members: [...others, marked(mark)], ...rules }))).toBe('FAIL');
  }));

test('errors and abstentions alone make neither a pass nor a failure', () =>
  holds(seats, optionsWith(builtIn), async (members, rules) => {
    const { status, checks } = await jury({ members, ...rules }).evaluate({});
    const objects = (check) => check.status === 'FAIL' || check.score?.kind === 'numerical';
    if (status === 'PASS') expect(checks.some((check) => check.status === 'PASS' && check.weight > 0)).toBe(true);
    if (status === 'FAIL') expect(checks.some(objects)).toBe(true);
  }));

const around = fc.constantFrom(
  (inner) => inner,
  (inner) => allOf(member('P'), inner),
  (inner) => anyOf(member('F'), inner),
  (inner) => jury({ members: [inner] }),
  (inner) => jury({ members: [member('P'), { judge: inner, required: true }] }),
  (inner) => cascade([{ judge: inner, stopOn: 'verdict' }, { judge: member('P') }]),
);

test('under not(), at any depth, errors that vote against never make a pass, and spoil no other', () =>
  holds(seats, optionsWith(builtIn), fc.array(around, { maxLength: 2 }), async (members, rules, layers) => {
    const under = (onError) => layers.reduce((inner, wrap) => wrap(inner), jury({ members, ...rules, onError }));
    const fails = async (onError) => (await statusOf(under(onError))) === 'FAIL';
    const passes = (await statusOf(not(under('fail')))) === 'PASS';
    expect(passes).toBe((await fails('fail')) && (await fails('abstain')));
  }));

test.each([
  ['PFE', 'ABSTAIN', 'ERROR'],
  ['FEE', 'FAIL', 'ERROR'],
  ['FFE', 'ABSTAIN', 'PASS'],
])('not() of the failed jury %s, where a tie is %s, is %s', async (row, tie, status) => {
  const members = [...row].map((given) => member(given, given === 'E' ? { code: 'timeout' } : {}));
  const judgment = await not(jury({ members, onError: 'fail', strategy: majority({ tie }) })).evaluate({});
  expect(judgment).toMatchObject({ status, checks: [{ status: 'FAIL' }] });
  expect(judgment.code).toBe(status === 'ERROR' ? 'timeout' : undefined);
});

test('a cascade ends at the first tier that stops it, with its status, and never passes over a failed gate', () =>
  holds(
    fc.array(fc.tuple(initial, fc.constantFrom('fail', 'pass', 'verdict')), { maxLength: 5 }),
    initial,
    async (rows, last) => {
      const tiers = [...rows, [last]].map(([given, stopOn]) => ({ judge: member(given), stopOn }));
      const { status, checks } = await cascade(tiers).evaluate({});
      const stopping = ['fail F', 'fail A', 'fail E', 'pass P', 'verdict P', 'verdict F'];
      const found = rows.findIndex(([given, stopOn]) => stopping.includes(`${stopOn} ${given}`));
      const end = found < 0 ? rows.length : found;
      expect(tiers.map((tier) => tier.judge.calls)).toEqual(tiers.map((_, index) => Number(index <= end)));
      expect(status[0]).toBe(rows[end]?.[0] ?? last);
      const gates = checks.filter((_, index) => tiers[index].stopOn === 'fail');
      if (status === 'PASS') expect(gates.filter((gate) => gate.status !== 'PASS')).toEqual([]);
    },
  ));
