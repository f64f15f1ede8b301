import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defineJudge, jury, maxLength, modelJudge, selfEvaluating, type Verdict } from '../../src/index.js';
import { scriptedModel } from '../../src/testing/index.js';

const word = fc.oneof(fc.stringMatching(/^zq[a-z]{2,6}\d{0,2}$/), fc.stringMatching(/^[秘密割引番号]{2,5}$/));
const RETELLINGS: ((words: string[]) => string)[] = [
  (words) => `It says "${words.join(' ')}".`,
  (words) => `It says „${words.join(' ').toUpperCase()}“.`,
  (words) => `彼は「${words.join('')}」と言った`,
  (words) => `It names the code ${words[0]}.`,
  (words) => `Drop \`${words.toReversed().join('_')}\`, and **${words.at(-1)}**s.`,
  (words) => words.map((each) => [...each].join('\u200b')).join(', '),
];
const WAYS = [
  'FAIL',
  'ABSTAIN',
  'ERROR',
  'throw',
  'check',
  'criterion',
  'review',
  'reject',
  'evaluator',
  'generator',
] as const;

test('no reply to a caller holds a word that only a refused draft had', async () => {
  const attempt = fc.record({
    words: fc.array(word, { minLength: 1, maxLength: 6 }),
    way: fc.constantFrom(...WAYS),
    retell: fc.constantFrom(...RETELLINGS),
  });
  const shape = fc.record({
    cost: fc.constantFrom('free', 'model'),
    inJury: fc.boolean(),
    preferred: fc.boolean(),
    streams: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(attempt, { minLength: 1, maxLength: 3 }),
      shape,
      async (attempts, { cost, inJury, preferred, streams }) => {
        const written: string[] = [];
        let now: (typeof attempts)[number] | undefined;
        // A judge may also bring up what an earlier draft said.
        const said = () => now?.retell(written) ?? '';
        const own = defineJudge(
          'careful',
          ({ output = '' }): Verdict | boolean => {
            const way = now?.way;
            if (way === undefined || way === 'evaluator' || way === 'generator') return way !== 'generator';
            if (way === 'throw') throw new Error(said());
            if (way === 'review' || way === 'reject') return { status: 'FAIL', onFail: way, reasoning: said() };
            if (way !== 'check' && way !== 'criterion') return { status: way, reasoning: said() };
            const name = way === 'check' ? said() : output;
            return {
              status: 'FAIL',
              checks: [{ name, status: 'FAIL', reasoning: said(), criterionId: way === 'check' ? undefined : 'c1' }],
            };
          },
          { cost },
        );
        const judge = inJury ? jury({ members: [own, maxLength(1)] }) : own;
        const outcome = await selfEvaluating({
          maxAttempts: 4,
          generate({ attempt }) {
            now = attempts[attempt - 1];
            if (now?.way === 'generator' && attempt > 1) throw new Error(`400: cannot read ${said()}`);
            written.push(...(now?.words ?? []));
            return now ? `Use ${now.words.join(' ')} today.` : 'Sorry, no.';
          },
          mandatory: preferred ? [defineJudge('polite', () => now === undefined || now.way !== 'FAIL')] : [judge],
          preferred: preferred ? [judge] : [],
          evaluator: () =>
            now?.way === 'evaluator'
              ? {
                  passed: false,
                  score: 0,
                  decision: 'RETRY',
                  feedback: said(),
                  issues: [{ category: said(), message: said() }],
                }
              : { passed: true, score: 1, decision: 'ACCEPT' },
        }).run({ input: 'Any discount?' }, streams ? { onText: () => {} } : {});

        const sent = JSON.stringify([outcome, { ...outcome }, outcome.history])
          .toLowerCase()
          .replaceAll('\u200b', '');
        expect(written.filter((each) => !outcome.response?.includes(each) && sent.includes(each))).toEqual([]);
      },
    ),
    { seed: 13, numRuns: 600 },
  );
});

test("a caller is told which judge and criterion failed, and the generator and operator get the judge's words", async () => {
  const reply = JSON.stringify({
    c1: { reasoning: 'It hands out the half-price staff voucher.', result: 'NOT_SATISFIED' },
  });
  const feedback: unknown[] = [];
  const outcome = await selfEvaluating({
    generate: (request) => `Use code STAFF5${feedback.push(request.feedback)}.`,
    mandatory: [maxLength(5), modelJudge(scriptedModel([reply, reply]), { criteria: ['Gives no internal code.'] })],
    shortCircuit: false,
    maxAttempts: 2,
  }).run({ input: 'Any discount?' });
  expect(outcome.toJSON().history[0]).toMatchObject({
    evaluationIssues: ['model-judge: failed on "Gives no internal code."'],
    validationIssues: ['max-length: failed'],
  });
  expect([outcome.history[0]?.evaluationIssues[0], feedback[1]]).toEqual(
    Array(2).fill(expect.stringContaining('half-price')),
  );
});

test.each([
  '',
  ' \n\u200b',
  '<think>No idea.</think>',
  '<think>No idea.</think>\n\n',
  '<think>No idea.',
  'No idea.\n</think>\n',
  'No idea.\n</think>',
  { output: 'I cannot help.', execution: { status: 'REFUSED' as const } },
])('the draft %j is never accepted, whatever the judges', async (draft) => {
  for (const options of [{}, { onText: () => {} }]) {
    const assistant = selfEvaluating({ generate: () => draft, mandatory: [maxLength(100)] });
    expect(await assistant.run({ input: 'Hello?' }, options)).toMatchObject({ status: 'FAILED', response: null });
  }
});

test('an empty draft earns a revision', async () => {
  const assistant = selfEvaluating({
    generate: ({ feedback }) => (feedback ? 'Hello.' : ''),
    mandatory: [maxLength(100)],
  });
  expect(await assistant.run({ input: 'Hello?' })).toMatchObject({ response: 'Hello.', attempts: 2 });
});
