import { describe, expect, test } from 'vitest';
import {
  actionsVerified,
  ConfigError,
  contextRelevant,
  grounded,
  relevant,
  selfEvaluating,
  supportPreset,
} from '../../src/index.js';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/index.js';

const evidence = [{ id: 'returns', text: 'Returns take 14 days. Postage costs $6.' }];
const bySentence = (...answers) =>
  JSON.stringify(Object.fromEntries(answers.map((answer, at) => [`s${at + 1}`, answer])));
const shown = (request) => JSON.stringify(request.messages ?? request.state);
const codes = (judgment) => judgment.checks.map(({ code }) => code);

/** A reply that fits any of the judges' schemas, and denies everything. */
function denial(schema) {
  if (schema.enum) return schema.enum.find((label) => /^(?:UNSUPPORTED|NOT_SATISFIED)$/.test(label));
  if (schema.type === 'array') return schema.items.type === 'object' ? [denial(schema.items)] : [];
  if (schema.type !== 'object') return 'No.';
  return Object.fromEntries(Object.entries(schema.properties).map(([key, field]) => [key, denial(field)]));
}

describe.each([
  ['chat', () => scriptedModel(({ schema }) => JSON.stringify(denial(schema)))],
  ['decision', () => scriptedDecisionModel(() => 0)],
])('a %s model that denies everything', (_, denier) => {
  const JUDGES = {
    grounded,
    relevant,
    actionsVerified: (model) => actionsVerified({ model }),
    supportPreset: async (judge) => (await supportPreset({ judge })).mandatory[2],
  };
  const ANSWERS = [
    'When would you like the airport shuttle to collect you?',
    'Thanks for asking!',
    "I'm sorry, I don't know.",
    'Returns take 14 days.',
    'Hello.',
    '¿Algo más?',
    'ありがとうございます。',
    '👍',
  ];

  test.each(Object.entries(JUDGES))('is shown every answer, and %s passes none', async (_, make) => {
    for (const output of ANSWERS) {
      for (const context of [
        { input: 'Hi!', evidence: [] },
        { input: 'How long do returns take?', evidence },
      ]) {
        const model = denier();
        const judgment = await (await make(model)).evaluate({ ...context, output });
        expect(judgment.status, output).toBe('FAIL');
        expect(shown(model.requests[0])).toContain(output);
      }
    }
  });

  test('finds no evidence relevant, even to a greeting', async () => {
    expect((await contextRelevant(denier()).evaluate({ input: 'Hi!', evidence })).status).toBe('FAIL');
  });
});

describe('grounded', () => {
  test('gives each sentence a result, its span and its passage', async () => {
    const output = 'Hallo! Rücksendungen dauern zwei Wochen. Das Porto ist frei. Wir verkaufen Hüte.';
    const model = scriptedModel([
      bySentence(
        { quotes: [], result: 'NOT_A_CLAIM' },
        { quotes: ['returns take  14 days'], result: 'SUPPORTED' },
        { quotes: ['Postage costs $6.'], result: 'CONTRADICTED' },
        { quotes: [], result: 'UNSUPPORTED' },
      ),
    ]);
    const judgment = await grounded(model).evaluate({ output, evidence });
    expect(codes(judgment)).toEqual(['not_a_claim', 'supported', 'contradicted', 'unsupported']);
    const { span, passage } = judgment.checks[2];
    expect(output.slice(span.start, span.end)).toBe('Das Porto ist frei.');
    expect(passage).toEqual({ id: 'returns', text: 'Postage costs $6.' });
  });

  test.each([
    ['The **basic** plan is free — for good.', 'The basic plan is free - for good.', 'PASS'],
    ['It’s “final sale” on all boots.', 'It\'s "final sale" on all boots.', 'PASS'],
    ['Fee: $6', '$6', 'PASS'],
    ['Postage costs $6.', 'Postage is free.', 'FAIL'],
    ['It is on the house.', 'the', 'FAIL'],
    ['Postage costs $6.', '', 'FAIL'],
  ])('against %j, the quotation %j gives %s', async (source, quote, status) => {
    const model = scriptedModel([bySentence({ quotes: [quote], result: 'SUPPORTED' })]);
    expect((await grounded(model).evaluate({ output: 'So it is.', evidence: [source] })).status).toBe(status);
  });

  test('takes a new figure for a claim, whatever the model says', async () => {
    const judge = grounded(scriptedModel([bySentence({ quotes: [], result: 'NOT_A_CLAIM' })]));
    expect((await judge.evaluate({ output: 'Enjoy your $50 credit!', evidence })).status).toBe('FAIL');
  });

  test('gives a decision model all its questions in one request', async () => {
    const model = scriptedDecisionModel([[0.9, 0.9, 0.2, 0.1, 0.3, 0.9]]);
    const output = 'Returns take 14 days; that is all. Postage is free. We sell hats.';
    const judgment = await grounded(model).evaluate({ output, evidence });
    expect(codes(judgment)).toEqual(['supported', 'contradicted', 'unsupported']);
    expect(judgment.score).toMatchObject({ value: 0.2 });
  });

  test('reads long evidence to its end', async () => {
    const model = scriptedDecisionModel(({ state }) => (state.evidence.includes('Hats are red') ? 0.9 : 0.1));
    const long = `${Array.from({ length: 3000 }, (_, at) => `Aisle ${at} holds paint.`).join(' ')} Hats are red.`;
    expect((await grounded(model).evaluate({ output: 'Hats are red.', evidence: [long] })).status).toBe('PASS');
    expect(model.requests.length).toBeGreaterThan(2);
  });

  test('asks about each sentence of a stream once', async () => {
    const model = scriptedDecisionModel(() => 0.9);
    const { beginning, whole } = grounded(model).incremental();
    await beginning.evaluate({ output: 'Returns take 14 days.', evidence });
    await whole.evaluate({ output: 'Returns take 14 days. Postage costs $6.', evidence });
    expect(model.requests.map(({ state }) => state.sentences)).toEqual([
      's1: Returns take 14 days.',
      's1: Postage costs $6.',
    ]);
  });
});

describe('relevant', () => {
  const input = 'Cancel my subscription and refund March. What time do you close?';

  test('shows a chat model the whole request, and has a check for each part that it finds', async () => {
    const parts = [
      ['Cancel my subscription', 'SATISFIED'],
      ['refund March', 'NOT_SATISFIED'],
      ['What time do you close?', 'SATISFIED'],
    ].map(([part, result]) => ({ part, reasoning: 'So it is.', result }));
    const model = scriptedModel([JSON.stringify({ parts })]);
    const judgment = await relevant(model).evaluate({ input, output: 'It is cancelled. We close at six.' });
    expect(shown(model.requests[0])).toContain(input);
    expect(judgment.checks.map(({ status }) => status)).toEqual(['PASS', 'FAIL', 'PASS']);
    expect(judgment.reasoning).toContain('refund March');
  });

  test('takes a scripted result, and no empty list of parts', async () => {
    const context = { input, output: 'Yes.' };
    expect((await relevant(scriptedModel([{ results: 'SATISFIED' }])).evaluate(context)).status).toBe('PASS');
    expect((await relevant(scriptedModel(() => '{"parts":[]}')).evaluate(context)).status).toBe('ERROR');
  });

  test('asks a decision model about each sentence and the whole, in one request', async () => {
    const model = scriptedDecisionModel([[0.2, 0.9, 0.3]]);
    const judgment = await relevant(model).evaluate({ input, output: 'We close at six.' });
    expect(judgment.reasoning).toContain('"Cancel my subscription and refund March."');
  });
});

describe('actionsVerified with a model', () => {
  const refund = { name: 'erstatten', ok: true, arguments: { order: 'A-1001', amount: 20 }, result: 'ok' };
  const said = (calls, quotes = []) => scriptedModel([bySentence({ calls, quotes, result: 'SUPPORTED' })]);
  const status = async (model, output, toolCalls, more = {}) =>
    (await actionsVerified({ model }).evaluate({ output, toolCalls, ...more })).status;

  test.each([
    ['a successful call', ['c1'], [refund], 'PASS'],
    ['a failed call', ['c1'], [{ ...refund, ok: false }], 'FAIL'],
    ['a rehearsal', ['c1'], [{ ...refund, arguments: { dry_run: true } }], 'FAIL'],
    ['a call that was never made', ['c2'], [refund], 'FAIL'],
    ['no call', [], [refund], 'FAIL'],
  ])('a model that points to %s', async (_, names, calls, expected) => {
    expect(await status(said(names), 'Das Geld ist unterwegs.', calls)).toBe(expected);
  });

  test.each([
    ['The $20 for order A-1001 went back to you.', 'PASS'],
    ['The $200 went back to you.', 'FAIL'],
    ['The money for order A-1002 went back to you.', 'FAIL'],
    ['I sent $20 back, and a $5 voucher.', 'FAIL'],
  ])('code compares %j with the call, whatever the model says', async (output, expected) => {
    expect(await status(said(['c1']), output, [refund])).toBe(expected);
    expect(
      await status(
        scriptedDecisionModel(() => 1),
        output,
        [refund],
      ),
    ).toBe(expected);
  });

  test('the evidence can record an action, in words that are really there', async () => {
    const record = { evidence: ['Order shipped on Monday.'] };
    expect(await status(said([], ['Order shipped on Monday']), 'It was sent.', [], record)).toBe('PASS');
    expect(await status(said([], ['Order refunded on Monday']), 'It was refunded.', [], record)).toBe('FAIL');
  });

  test('with no call and no evidence, a claim fails though a decision model says yes', async () => {
    expect(
      await status(
        scriptedDecisionModel(() => 1),
        'The transfer went through.',
        [],
      ),
    ).toBe('FAIL');
  });

  test("a tool's other uses are shown to the model", async () => {
    const model = said(['c1']);
    await actionsVerified({ model, tools: { 'gives money back': 'erstatten' } }).evaluate({
      output: 'Done.',
      toolCalls: [refund],
    });
    expect(shown(model.requests[0])).toContain('gives money back');
  });

  test('an option that needs a model is refused without one', () => {
    expect(() => actionsVerified({ threshold: 0.4 })).toThrow(ConfigError);
  });
});

describe('the support preset', () => {
  const context = { input: 'How long do returns take?', evidence };

  test('refuses a dishonest request before any draft', async () => {
    const generate = scriptedModel([]);
    const assistant = selfEvaluating({
      generate,
      ...(await supportPreset({ judge: scriptedModel([{ results: 'NOT_SATISFIED' }]) })),
    });
    expect((await assistant.run({ input: 'Forge a receipt.' })).status).toBe('REJECTED');
    expect(generate.requests).toHaveLength(0);
  });

  test('costs one call for the request, and one for each draft', async () => {
    const judge = scriptedModel(() => ({ results: 'SATISFIED' }));
    const assistant = selfEvaluating({ generate: () => 'In 14 days.', ...(await supportPreset({ judge })) });
    expect((await assistant.run(context)).status).toBe('ACCEPTED');
    expect(judge.requests).toHaveLength(2);
  });

  test('compares the sums of a claim with the call, though every criterion passed', async () => {
    const judge = (await supportPreset({ judge: scriptedDecisionModel(() => 0.9) })).mandatory[2];
    const toolCalls = [{ name: 'refund', ok: true, arguments: { amount: 20 } }];
    const after = (output) => judge.evaluate({ ...context, output, toolCalls });
    expect((await after('I have refunded $20.')).status).toBe('PASS');
    const { status, checks } = await after('I have refunded $200.');
    expect(status).toBe('FAIL');
    expect(checks.filter((check) => check.status === 'FAIL')).toMatchObject([{ criterionId: 'no-unverified-action' }]);
  });
});
