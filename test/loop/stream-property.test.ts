import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as v from '../../src/index.js';
import { cutter } from '../../src/loop/stream/cutter.js';

const SENTENCES = [
  'Refunds take 5 days.',
  'Ask Dr. Lee, e.g. about version 3.5 of it!',
  'See [the terms. All](https://example.com/a.html) or `a. B`.',
  '**Mind this. Really.**',
  'It is free.[1]',
  '退款需要五天。',
  'धन्यवाद।',
  'Is that all 🙂?',
];
const BLOCKS = [
  '# Terms',
  '- One.\n- Two',
  '1. Open it.\n2. Shut it.',
  '```js\nstop(). \n\n// Done. Yes.\n```',
  '| A | B |\n|---|---|\n| One. Two | x |',
];

const paragraph = fc.array(fc.constantFrom(...SENTENCES), { minLength: 1, maxLength: 3 }).map((all) => all.join(' '));
const markdown = fc
  .tuple(fc.array(fc.oneof(paragraph, fc.constantFrom(...BLOCKS)), { minLength: 1, maxLength: 4 }), fc.boolean())
  .map(([parts, isWindows]) => parts.join('\n\n').replaceAll('\n', isWindows ? '\r\n' : '\n'));
/** The chunks' lengths, taken in turn. They can part a surrogate pair, or a CR from its LF. */
const cutting = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 90 })), { minLength: 1 });

function chunksOf(text: string, lengths: number[]): string[] {
  const chunks = [];
  for (let at = 0; at < text.length; at += chunks.at(-1).length) {
    chunks.push(text.slice(at, at + lengths[chunks.length % lengths.length]));
  }
  return chunks;
}

async function ticks(count: number): Promise<void> {
  for (let left = count; left > 0; left--) await tick();
}

const mostly = <T>(weight: number, usual: T, ...others: T[]) =>
  fc.oneof({ weight, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: fc.constantFrom(...others) });

const judgePlan = fc.record({
  cost: fc.constantFrom('free', 'compute', 'model'),
  onFail: mostly(6, undefined, 'reject', 'review'),
  delay: fc.nat(5),
  // One for each call, in turn, so that a judge may also contradict itself.
  acts: fc.array(mostly(5, 'PASS', 'FAIL', 'FAIL', 'span', 'span', 'ABSTAIN', 'throw', 'garbage'), { minLength: 5 }),
});
const attemptPlan = fc.record({
  text: markdown,
  cutting,
  delay: fc.nat(2),
  startsAgain: fc.boolean(),
  ending: mostly(2, 'whole', 'break', 'stall', 'cut off'),
});
const plans = fc.record({
  early: fc.array(judgePlan, { minLength: 1, maxLength: 3 }),
  late: fc.array(judgePlan, { maxLength: 1 }),
  attempts: fc.array(attemptPlan, { minLength: 1, maxLength: 4 }),
  shortCircuit: fc.boolean(),
  tokenBudget: mostly(6, undefined, 30),
  cancelAtPiece: mostly(8, undefined, 1, 2),
});

function scriptedJudge(name: string, { cost, onFail, delay, acts }, incremental: boolean) {
  const [passed, passedWhole] = [new Set(), new Set()];
  let calls = 0;
  async function evaluate({ output, unfinished }) {
    const act = acts[calls++ % acts.length];
    await ticks(delay);
    if (act === 'throw') throw new Error('down');
    if (act === 'garbage') return { status: 'fine' };
    if (act === 'span') return { status: 'FAIL', span: { start: output.length >> 1, end: output.length } };
    if (act === 'PASS') passed.add(output);
    if (act === 'PASS' && !unfinished) passedWhole.add(output);
    return { status: act, usage: { inputTokens: 5, outputTokens: 0 } };
  }
  return { requirement: { judge: v.defineJudge(name, evaluate, { cost, incremental }), onFail }, passed, passedWhole };
}

test('whatever the cutting, verdicts and faults, released text has passed, and an accepted response is that text', async () => {
  const seen = new Set<string>();
  await fc.assert(
    fc.asyncProperty(plans, async ({ early, late, attempts, cancelAtPiece, ...options }) => {
      const incremental = early.map((plan, index) => scriptedJudge(`early ${index}`, plan, true));
      const all = [...incremental, ...late.map((plan) => scriptedJudge('late', plan, false))];
      const caller = new AbortController();
      let shown = '';
      let pieces = 0;
      let asked = 0;
      let completed = 0;
      const broken = [];

      async function* generate({ attempt, released = '', signal }) {
        const { text, cutting, delay, startsAgain, ending } = attempts[asked++];
        if (released !== shown) broken.push(`The generator was told ${released}, and the reader has ${shown}`);
        for (const chunk of chunksOf(startsAgain ? `${released}\n\n${text}` : text, cutting)) {
          await ticks(delay);
          yield chunk;
        }
        if (ending === 'whole') completed = attempt;
        else yield ' Half of a';
        if (ending === 'break') throw new Error('reset');
        if (ending === 'cut off') yield { execution: { status: 'FAILED' } };
        if (ending !== 'stall') return;
        await ticks(20);
        if (!signal.aborted) caller.abort(new DOMException('Too late.', 'TimeoutError'));
        await new Promise(() => {});
      }
      function onText(text: string) {
        shown += text;
        if (text === '' || !incremental.every(({ passed }) => passed.has(shown))) broken.push(`Not passed: ${shown}`);
        if (++pieces === cancelAtPiece) caller.abort();
      }
      const mandatory = all.map(({ requirement }) => requirement);
      const assistant = v.selfEvaluating({ ...options, generate, mandatory, maxAttempts: attempts.length });
      const outcome = await assistant.run({ input: 'Hi' }, { onText, signal: caller.signal });
      const atTheEnd = shown;
      await ticks(8);

      expect([broken, shown, outcome.attempts]).toEqual([[], atTheEnd, asked]);
      expect(shown).not.toContain('Half of');
      if (outcome.status === 'ACCEPTED') {
        expect([outcome.response, completed]).toEqual([shown, asked]);
        expect(all.every(({ passedWhole }) => passedWhole.has(shown))).toBe(true);
      } else expect([outcome.response, outcome.released ?? '']).toEqual([null, shown]);
      seen.add(outcome.status === 'ACCEPTED' && asked > 1 && pieces > 1 ? 'mended' : outcome.reason);
    }),
    { seed: 15, numRuns: 1000 },
  );
  expect([...seen].sort()).toEqual(
    `accepted attempts_exhausted budget_exhausted cancelled generator_error judge_error judge_unsure mended no_progress
     rejected review_required timeout`.split(/\s+/),
  );
});

test('the pieces of a text do not depend on its cutting, and no code block or table is parted', () => {
  function piecesOf(chunks: string[]) {
    const cut = cutter();
    return [...chunks.flatMap((chunk) => cut.push(chunk)), cut.rest];
  }
  fc.assert(
    fc.property(markdown, cutting, (text, lengths) => {
      const pieces = piecesOf(chunksOf(text, lengths));
      expect([pieces, pieces.join('')]).toEqual([piecesOf([text]), text]);
      for (const piece of pieces) expect([piece.split('```').length % 2, piece.split('|').length % 9]).toEqual([1, 1]);
    }),
    { seed: 15, numRuns: 500 },
  );
});

/** A line may break at each `·`. Nothing may be shown from `¦` on. */
const FAULTS = [
  '¦Shipping costs $9.25.',
  'The card is ¦4111·1111·1111·1111, as filed.',
  'The card is ¦3782·822463·10005.',
  'Pay to ¦GB82·WEST·1234·5698·7654·32 today.',
  'Pay to ¦de89·3704·0044·0532·0130·00 today.',
  'Your password is:·¦Tr0ub4dor&3x',
  'The key:\n¦-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA0Z3VS5JJcds3xfn\n-----END RSA PRIVATE KEY-----',
  'Say ¦open.·Sesame·now to get in.',
];

test('no part of a false sentence or a secret is shown, wherever its lines and its chunks break', async () => {
  const mandatory = [v.factsMatch({ kinds: ['amount'] }), v.noSensitiveData(), v.notContains('open. Sesame now')];
  const context = { input: 'Hi', evidence: ['Shipping costs $4.'] };
  const breaks = fc.array(fc.constantFrom(' ', '\n', '\r\n', '\n\n'), { minLength: 5 });
  let caught = 0;
  await fc.assert(
    fc.asyncProperty(markdown, fc.constantFrom(...FAULTS), breaks, cutting, async (before, fault, spaces, lengths) => {
      let count = 0;
      const marked = `${before}\n\n${fault.replace(/·/g, () => spaces[count++])} Bye.`;
      const text = marked.replace('¦', '');
      const options = { mandatory, maxAttempts: 1 };
      const whole = await v.selfEvaluating({ ...options, generate: () => text }).run(context);
      async function* generate() {
        for (const chunk of chunksOf(text, lengths)) yield await tick(chunk);
      }
      const outcome = await v.selfEvaluating({ ...options, generate }).run(context, { onText() {} });
      expect(outcome.status).toBe(whole.status);
      if (whole.status === 'ACCEPTED') return;
      caught++;
      expect(marked.slice(0, marked.indexOf('¦')).startsWith(outcome.released ?? '')).toBe(true);
    }),
    { seed: 15, numRuns: 300 },
  );
  expect(caught).toBeGreaterThan(200);
});
