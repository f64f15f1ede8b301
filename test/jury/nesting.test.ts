import { setImmediate as tick } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { withDeadline } from '../../src/core/deadline.js';
import { defineJudge, named } from '../../src/core/judge.js';
import { failureMark } from '../../src/core/judgment.js';
import { cascade } from '../../src/judges/jury/cascade.js';
import { jury } from '../../src/judges/jury/jury.js';
import { allOf, anyOf, not } from '../../src/judges/jury/logic.js';
import { average, majority } from '../../src/judges/jury/strategies.js';
import { hanging, marked, member, members, statusOf } from './members.js';

const of = (...given) => jury({ members: given });
const WRAPPERS = [allOf, anyOf, of, (judge) => cascade([{ judge }])];
function nest(judge, depth) {
  let outer = judge;
  for (let level = 0; level < depth; level++) outer = WRAPPERS[level % WRAPPERS.length](outer);
  return outer;
}
const markOf = async (judge) => failureMark(await judge.evaluate({}));

describe('onFail marks', () => {
  test('survive a thousand levels, and cannot be outvoted at the top', async () => {
    expect(await markOf(of(...members('PPP'), nest(marked('review'), 1000)))).toBe('review');
  });

  test('are not read under not', async () => {
    const passed = member('P', { onFail: 'reject', checks: [{ status: 'FAIL', onFail: 'reject' }] });
    expect(await not(passed).evaluate({})).toMatchObject({ status: 'FAIL' });
    expect(await markOf(not(passed))).toBeUndefined();
    expect(await markOf(allOf(not(marked('reject')), member('F')))).toBeUndefined();
    expect(await statusOf(of(not(marked('reject')), not(passed), member('P')))).toBe('PASS');
  });

  test('count only on the tier that decided a cascade', async () => {
    const after = (judge) => cascade([{ judge: marked('reject'), stopOn: 'pass' }, { judge }]);
    expect(await markOf(after(member('F')))).toBeUndefined();
    expect(await markOf(after(marked('review')))).toBe('review');
  });
});

describe('deadlines', () => {
  test('a cancellation reaches every running member at any depth, and starts no other', async () => {
    const running = [hanging(), hanging({ cost: 'compute' }), hanging()];
    const [queued, later] = [member('P', {}, { cost: 'compute' }), member('P')];
    const controller = new AbortController();
    const judge = of(nest(running[0], 1000), running[1], queued, anyOf(running[2], later));
    const result = judge.evaluate({}, { signal: controller.signal });
    const signals = await Promise.all(running.map(({ started }) => started));
    controller.abort();
    expect(signals.map((signal) => signal.aborted)).toEqual([true, true, true]);
    expect(await result).toMatchObject({ status: 'ERROR', code: 'cancelled' });
    await tick();
    expect([queued.calls, later.calls]).toEqual([0, 0]);
  });

  test("a jury's time-out is an error that keeps what the members found and spent", async () => {
    const stuck = hanging();
    const usage = { inputTokens: 5, outputTokens: 1 };
    const given = [member('P', { usage }), member('P'), stuck];
    const judgment = await jury({ members: given, onError: 'abstain', timeout: 200 }).evaluate({});
    expect(judgment).toMatchObject({ status: 'ERROR', code: 'timeout', usage });
    expect(judgment.checks.map((check) => check.status)).toEqual(['PASS', 'PASS', 'ERROR']);
    expect((await stuck.started).aborted).toBe(true);
  });

  test("a member's own time-out follows onError", async () => {
    const given = [...members('PP'), hanging({ timeout: 5 })];
    expect(await statusOf(jury({ members: given, onError: 'abstain' }))).toBe('PASS');
  });

  test("a cascade's time-out runs no later tier", async () => {
    const later = member('P');
    const judge = cascade([{ judge: hanging(), stopOn: 'verdict' }, { judge: later }], { timeout: 5 });
    expect(await judge.evaluate({})).toMatchObject({ status: 'ERROR', code: 'timeout' });
    expect(later.calls).toBe(0);
  });
});

describe('members at once', () => {
  function gauge(cost) {
    const state = { now: 0, most: 0, made: 0 };
    async function work() {
      state.most = Math.max(state.most, ++state.now);
      for (let turn = 0; turn < 3; turn++) await tick();
      return state.now-- > 0;
    }
    return [() => defineJudge(`${cost}-${state.made++}`, work, { cost }), state];
  }

  test.each([
    [true, 3],
    [false, 1],
  ])('with parallel %s, %d model members run at once', async (parallel, most) => {
    const [model, state] = gauge('model');
    await jury({ members: [model(), model(), model()], parallel }).evaluate({});
    expect(state.most).toBe(most);
  });

  test('compute members take turns, however they are nested, renamed or wrapped', async () => {
    const [build, builds] = gauge('compute');
    const [model, models] = gauge('model');
    const inner = of(build(), model());
    const wrapped = defineJudge('wrapped', (context, options) => inner.evaluate({ ...context }, options));
    const judge = of(build(), of(build(), of(build(), build())), named(of(model(), build()), 'mixed'), wrapped);
    expect(await statusOf(judge)).toBe('PASS');
    expect([builds.most, models.most]).toEqual([1, 2]);
  });

  test('juries under one deadline share the turns, and separate evaluations do not', async () => {
    const [build, state] = gauge('compute');
    const judge = of(build());
    const both = (signal) => Promise.all([judge.evaluate({}, { signal }), judge.evaluate({}, { signal })]);
    await withDeadline(both, { what: 'The run' });
    expect(state.most).toBe(1);
    await both(new AbortController().signal);
    expect(state.most).toBe(2);
  });

  test('a member that gives up waiting lets no other overtake', async () => {
    const [first, last] = [hanging({ cost: 'compute' }), member('P', {}, { cost: 'compute' })];
    const impatient = jury({
      members: [member('P', {}, { cost: 'compute' }), member('P', {}, { cost: 'model' })],
      timeout: 5,
    });
    const judgment = await jury({ members: [first, anyOf(impatient, last)], timeout: 200 }).evaluate({});
    expect(judgment.code).toBe('timeout');
    expect(last.calls).toBe(0);
  });
});

describe('traits', () => {
  const [a, b] = [member('P', {}, { fingerprint: 'a' }), member('P', {}, { fingerprint: 'b' })];

  test("the cost is the dearest member's and the models are the union", () => {
    const model = (...models) => member('P', {}, { cost: 'model', models });
    expect(of(a, not(model('x', 'y')), model('y', 'z'))).toMatchObject({ cost: 'model', models: ['x', 'y', 'z'] });
    expect(allOf(a, member('P', {}, { cost: 'compute' })).cost).toBe('compute');
    expect(anyOf(a, b).cost).toBe('free');
  });

  test('all that can change a verdict changes the fingerprint', () => {
    const tiers = (stopOn) => cascade([{ judge: a, stopOn }, { judge: b }]);
    const options = [
      { quorum: 0.6 },
      { onError: 'fail' },
      ...[majority({ tie: 'PASS' }), average(), average({ threshold: 0.6 })].map((strategy) => ({ strategy })),
    ];
    const judges = [
      ...[allOf(a, b), allOf(b, a), anyOf(a, b), not(a), not(b), tiers('fail'), tiers('pass'), of(a), of(a, b)],
      ...[{ weight: 2 }, { required: true }].map((standing) => of(a, { judge: b, ...standing })),
      ...options.map((option) => jury({ members: [a, b], ...option })),
    ];
    expect(new Set(judges.map((judge) => judge.fingerprint).filter(Boolean)).size).toBe(judges.length);
  });

  test("a jury's fingerprint ignores its members' order and names", () => {
    expect(of(b, named(a, 'other')).fingerprint).toBe(of(a, b).fingerprint);
  });

  test('a member or a strategy without a fingerprint leaves none', () => {
    expect(nest(allOf(a, member('P')), 4).fingerprint).toBeUndefined();
    expect(jury({ members: [a], strategy: () => true }).fingerprint).toBeUndefined();
    const strategy = Object.assign(() => true, { fingerprint: 'v1' });
    const hashes = [a, named(a, 'other')].map((judge) => jury({ members: [judge], strategy }).fingerprint);
    expect(new Set(hashes.filter(Boolean)).size).toBe(2);
  });
});
