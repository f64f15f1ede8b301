import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Context, type Generation, type Judge, selfEvaluating } from '../../src/index.js';

const mostly = <T>(usual: T, ...others: T[]) =>
  fc.oneof({ weight: 3, arbitrary: fc.constant(usual) }, { weight: 2, arbitrary: fc.constantFrom(...others) });
const perAttempt = <T>(each: fc.Arbitrary<T>) => fc.array(each, { minLength: 4, maxLength: 4 });

const judgePlan = fc.record({
  cost: fc.constantFrom(undefined, 'free', 'compute', 'model'),
  onFail: mostly(undefined, 'retry', 'reject', 'review'),
  acts: perAttempt(
    mostly('PASS', 'FAIL', 'FAIL', 'FAIL', 'ABSTAIN', 'ERROR', 'throw', 'garbage', 'bad score', 'cancel'),
  ),
});

const plans = fc.record({
  mandatory: fc.array(judgePlan, { minLength: 1, maxLength: 3 }),
  preferred: fc.array(judgePlan, { maxLength: 2 }),
  drafts: perAttempt(mostly('new', 'repeat', 'tool', 'cut off', 'throw')),
  maxAttempts: fc.integer({ min: 1, max: 4 }),
  shortCircuit: fc.boolean(),
  onJudgeError: fc.constantFrom('fail', 'review'),
  tokenBudget: mostly(undefined, 5, 15, 25),
});

test('ACCEPTED means that every mandatory judge passed that very text, within maxAttempts generations', async () => {
  const reasons = new Set<string>();
  await fc.assert(
    fc.asyncProperty(plans, async ({ mandatory, preferred, drafts, ...options }) => {
      const controller = new AbortController();
      const passes = new Set<string>();
      let generations = 0;
      let toolCalls = 0;

      const judgeOf = (name: string, { cost, acts }: (typeof mandatory)[number]): Judge => ({
        name,
        cost,
        async evaluate(context: Context) {
          const act = acts[generations - 1];
          if (act === 'throw') throw new Error('down');
          if (act === 'cancel') return new Promise(() => controller.abort());
          if (act === 'PASS') passes.add(`${name} ${context.output} ${context.toolCalls?.length}`);
          const score = act === 'bad score' ? { kind: 'numerical', value: 85, min: 0, max: 1 } : undefined;
          return { name, status: score ? 'PASS' : act, reasoning: '', checks: [], score } as never;
        },
      });
      const generate = (): Generation => {
        const act = drafts[generations++];
        if (act === 'throw') throw new Error('down');
        if (act === 'tool') toolCalls++;
        return {
          output: act === 'cut off' ? 'cut' : `draft ${act === 'repeat' ? 1 : generations}`,
          toolCalls: act === 'tool' ? [{ name: `tool ${generations}`, ok: true }] : [],
          execution: { status: act === 'cut off' ? 'FAILED' : 'SUCCESS' },
          usage: { inputTokens: 10 },
        };
      };

      const outcome = await selfEvaluating({
        ...options,
        generate,
        mandatory: mandatory.map((plan, index) => ({
          judge: judgeOf(`m${index}`, plan),
          onFail: plan.onFail as never,
        })),
        preferred: preferred.map((plan, index) => judgeOf(`p${index}`, plan)),
      }).run({ input: 'Hello' }, { signal: controller.signal });

      reasons.add(outcome.reason);
      expect(generations).toBeLessThanOrEqual(options.maxAttempts);
      expect(outcome.attempts).toBe(generations);
      if (outcome.status !== 'ACCEPTED') return void expect(outcome.response).toBeNull();
      expect(outcome.response).not.toBe('cut');
      for (const index of mandatory.keys()) expect(passes).toContain(`m${index} ${outcome.response} ${toolCalls}`);
    }),
    { numRuns: 1000 },
  );
  // Every ending but the time-out, so the property was not met by runs that all stopped early.
  expect(reasons.size).toBe(10);
});
