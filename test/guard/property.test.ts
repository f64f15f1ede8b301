import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Approver, actionGuard, defineJudge, maxTotal, selfEvaluating, type Verdict } from '../../src/index.js';

const LIMIT = 6;
const tick = () => new Promise((resolve) => setImmediate(resolve));
const mostly = <T extends string>(usual: T, ...others: T[]) =>
  fc.oneof({ weight: 4, arbitrary: fc.constant(usual) }, fc.constantFrom(...others));

const verdict = mostly('pass', 'fail', 'review', 'review', 'abstain', 'reject', 'throw', 'hang', 'garbage');
const call = fc.record({
  tool: fc.constantFrom('pay', 'pay', 'mail', 'look', 'stray'),
  amount: fc.integer({ min: 1, max: 4 }),
});
const scenario = fc.record({
  // Each attempt has steps, and each step has parallel calls.
  attempts: fc.array(fc.array(fc.array(call, { minLength: 1, maxLength: 3 }), { maxLength: 3 }), {
    minLength: 1,
    maxLength: 3,
  }),
  verdicts: fc.array(verdict, { minLength: 12, maxLength: 30 }),
  effects: fc.array(mostly('done', 'declined', 'throws', 'loses the reply', 'outlives the attempt'), {
    minLength: 5,
    maxLength: 10,
  }),
  answers: fc.array(fc.constantFrom('approved', 'approved', 'rejected', 'held', 'expired', 'down'), {
    minLength: 3,
    maxLength: 6,
  }),
  cancelAt: fc.option(fc.integer({ min: 0, max: 20 }), { freq: 2 }),
});

test('a tool runs only after ALLOW for those very arguments, and no write runs twice', async () => {
  const seen = { runs: 0, approved: 0, repeats: 0, denials: 0 };
  await fc.assert(
    fc.asyncProperty(scenario, async ({ attempts, verdicts, effects, answers, cancelAt }) => {
      const keyOf = (name: string, args: unknown) => `${name} ${JSON.stringify(args)}`;
      const inTurn = <T>(list: T[]) => list[list.push(list.shift() as T) - 1] as T;
      [verdicts, effects, answers] = [[...verdicts], [...effects], [...answers]];
      const faults: string[] = [];
      const controller = new AbortController();
      let asked = 0;

      // What each judge and the approver last said of a call, kept apart from the guard's own account.
      const said = new Map<string, string>();
      const judge = (name: string, cost: 'free' | 'model') =>
        defineJudge(
          name,
          async ({ action }) => {
            const kind = inTurn(verdicts);
            if (asked++ === cancelAt) controller.abort();
            said.set(`${name} ${keyOf(action.name, action.arguments)}`, kind);
            await (kind === 'hang' ? new Promise(() => {}) : tick());
            if (kind === 'throw') throw new Error('Down.');
            if (kind === 'garbage') return 'PASS' as unknown as Verdict;
            if (kind === 'review' || kind === 'reject') return { status: 'FAIL', onFail: kind };
            return { status: kind.toUpperCase() } as Verdict;
          },
          { cost, timeout: 20, requires: ['action'] },
        );
      const held = new Map<string, { key: string; state?: string }>();
      const approvals = new Set<string>();
      const approver: Approver = {
        hold: async ({ action }) => ({
          id: `${held.set(`${held.size + 1}`, { key: keyOf(action.name, action.arguments) }).size}`,
        }),
        async spend(id, action) {
          const item = held.get(id);
          if (item?.key !== keyOf(action.name, action.arguments)) return { state: 'rejected' };
          const state = item.state ?? inTurn(answers);
          if (state === 'down') throw new Error('Down.');
          if (state === 'approved') approvals.add(item.key);
          item.state = state === 'held' ? undefined : state === 'approved' ? 'spent' : state;
          return { state } as never;
        },
      };

      const done = new Set<string>();
      const unknown = new Set<string>();
      const attemptOf = new Map<string, number>();
      let [total, turn] = [0, 0];
      let release = () => {};
      const tool = (name: string) => async (args: { amount: number }) => {
        const key = keyOf(name, args);
        const isApproved = approvals.delete(key);
        const good = isApproved ? ['pass', 'review', 'abstain'] : ['pass'];
        const words = ['rule', 'model'].map((judge) => said.get(`${judge} ${key}`) ?? 'nothing');
        if (!words.every((word) => good.includes(word))) faults.push(`${key} ran after ${words}`);
        if (controller.signal.aborted) faults.push(`${key} ran after the cancellation`);
        seen.runs++;
        seen.approved += Number(isApproved);
        if (name === 'look') return 'Found.';
        if (done.has(key) || (unknown.has(key) && !isApproved)) faults.push(`${key} ran twice`);
        if ((attemptOf.get(name) ?? turn) < turn && !isApproved) faults.push(`a revision called ${name} again`);
        const effect = inTurn(effects);
        if (effect === 'declined') return { error: 'Declined.' };
        if (effect === 'throws') throw new Error('No such order.');
        attemptOf.set(name, turn);
        total += name === 'pay' ? args.amount : 0;
        (effect === 'done' ? done : unknown).add(key);
        await tick();
        if (effect === 'loses the reply') throw new DOMException('Too slow.', 'TimeoutError');
        if (effect === 'done') return 'Done.';
        release();
        return new Promise(() => {});
      };

      const judges = () => [judge('rule', 'free'), judge('model', 'model')];
      const guard = actionGuard(
        {
          pay: { mandatory: [...judges(), maxTotal('amount', LIMIT)] },
          mail: { mandatory: judges() },
          look: { readOnly: true, mandatory: judges() },
        },
        {
          approver,
          onCheck({ reason, decision }) {
            seen.repeats += Number(reason === 'repeated');
            seen.denials += Number(decision === 'DENY');
          },
        },
      );
      const tools = guard.wrap({ pay: tool('pay'), mail: tool('mail'), look: tool('look'), stray: tool('stray') });
      const assistant = selfEvaluating({
        maxAttempts: attempts.length,
        mandatory: [defineJudge('last', ({ output }) => output === `${attempts.length}`)],
        async generate({ attempt, resumed = [] }) {
          turn++;
          const givenUp = new Promise<void>((resolve) => {
            release = resolve;
          });
          const again = resumed.map(({ name, arguments: args }) => ({ tool: name, ...(args as { amount: number }) }));
          const work = async () => {
            for (const step of [again, ...(attempts[attempt - 1] ?? [])]) {
              await Promise.allSettled(step.map(({ tool, amount }) => tools[tool as 'pay']({ amount })));
            }
          };
          await Promise.race([work(), givenUp]);
          return `${attempt}`;
        },
      });

      let outcome = await assistant.run({ input: 'Pay.' }, { signal: controller.signal });
      for (let round = 0; outcome.checkpoint && round < 3; round++) {
        expect([outcome.status, outcome.response]).toEqual(['HUMAN_REVIEW', null]);
        outcome = await assistant.resume(JSON.parse(JSON.stringify(outcome.checkpoint)), { signal: controller.signal });
      }
      await tick();
      expect(faults).toEqual([]);
      expect(total).toBeLessThanOrEqual(LIMIT);
    }),
    { seed: 14, numRuns: 500 },
  );
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(20);
}, 60_000);
