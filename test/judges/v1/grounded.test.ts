import { describe, expect, test } from 'vitest';
import { ConfigError, UnreadableTextError } from '../../../src/core/errors.js';
import { scriptedDecisionModel, scriptedModel } from '../../../src/testing/scripted-model.js';
import { grounded } from './pinned.js';

const evidence = [{ id: 'returns', text: 'Returns take 14 days. Postage costs $6.' }];
const reply = (...answers) =>
  JSON.stringify(Object.fromEntries(answers.map(([result, ...quotes], at) => [`s${at + 1}`, { quotes, result }])));
const codes = (judgment) => judgment.checks.map(({ code }) => code);
const filler = Array.from({ length: 3000 }, (_, at) => `Aisle ${at} holds paint.`).join(' ');

describe('with a chat model', () => {
  test('each sentence gets a result, its span and its passage', async () => {
    const output = 'Hello! Returns take two weeks. Postage is free. We sell hats.';
    const model = scriptedModel([
      reply(
        ['NOT_A_CLAIM'],
        ['SUPPORTED', 'returns take  14 days'],
        ['CONTRADICTED', 'Postage costs $6.'],
        ['UNSUPPORTED'],
      ),
    ]);
    const judgment = await grounded(model).evaluate({ output, evidence });
    expect(judgment.status).toBe('FAIL');
    expect(codes(judgment)).toEqual(['not_a_claim', 'supported', 'contradicted', 'unsupported']);
    const { span, passage } = judgment.checks[2];
    expect(output.slice(span.start, span.end)).toBe('Postage is free.');
    expect(passage).toEqual({ id: 'returns', text: 'Postage costs $6.' });
    expect(judgment.reasoning).toContain('"We sell hats."');
  });

  test.each([
    [[]],
    [['']],
    [['Postage is free.']],
    [['take']],
    [['Postage']],
    [['Postage costs $6', 'and is refunded']],
  ])('support with the quotes %j does not count', async (quotes) => {
    const judge = grounded(scriptedModel([reply(['SUPPORTED', ...quotes])]));
    expect(codes(await judge.evaluate({ output: 'Postage is free.', evidence }))).toEqual(['unsupported']);
  });

  test('a new figure is a claim, whatever the model says', async () => {
    const judge = grounded(scriptedModel([reply(['NOT_A_CLAIM'])]));
    expect((await judge.evaluate({ output: 'Enjoy your $50 credit!', evidence })).status).toBe('FAIL');
  });

  test('an answer with no claims passes, and a skipped sentence is an error', async () => {
    const context = { output: 'Hello! Could you send the order number?', evidence: [] };
    const whole = scriptedModel([reply(['NOT_A_CLAIM'], ['NOT_A_CLAIM'])]);
    expect(await grounded(whole).evaluate(context)).toMatchObject({ status: 'PASS', code: 'no_claims' });
    const skipping = scriptedModel(() => reply(['NOT_A_CLAIM']));
    expect(await grounded(skipping).evaluate(context)).toMatchObject({ status: 'ERROR', code: 'invalid_reply' });
  });

  test('long evidence is read to its end, and every call is counted', async () => {
    const model = scriptedModel(
      ({ messages }) =>
        reply(messages[1].content.includes('Hats cost $9') ? ['SUPPORTED', 'Hats cost $9'] : ['UNSUPPORTED']),
      { usage: { inputTokens: 10, outputTokens: 1 } },
    );
    const judgment = await grounded(model).evaluate({ output: 'A hat is $9.', evidence: [`${filler} Hats cost $9.`] });
    expect(judgment.status).toBe('PASS');
    expect(model.requests.length).toBeGreaterThan(2);
    expect(judgment.usage.inputTokens).toBe(model.requests.length * 10);
  });
});

describe('with a decision model', () => {
  const literal = (options) =>
    scriptedDecisionModel(({ state }) => (state.Premise.includes(state.Hypothesis) ? 0.9 : 0.05), options);
  const embedded = { embedded: { engine: 't5', isDefault: true } };

  test('the score is that of the weakest sentence', async () => {
    const judgment = await grounded(literal()).evaluate({
      output: 'Thanks! Returns take 14 days. Postage costs more. We sell hats.',
      evidence,
    });
    expect(codes(judgment)).toEqual(['not_a_claim', 'supported', 'contradicted', 'unsupported']);
    expect(judgment.score).toEqual({ kind: 'numerical', value: 0.05, min: 0, max: 1 });
  });

  test.each([{}, embedded])('a fact at the end of long evidence is found (%j)', async (options) => {
    const judgment = await grounded(literal(options)).evaluate({
      output: 'Hats are red.',
      evidence: [filler, 'Hats are red.'],
    });
    expect(judgment).toMatchObject({ status: 'PASS', checks: [{ passage: { text: 'Hats are red.' } }] });
  });

  test.each([
    [{ name: 'track', ok: true, result: 'It left Leeds.' }, 'PASS'],
    [{ name: 'track', ok: false, result: 'It left Leeds.' }, 'FAIL'],
    [{ name: 'track', ok: true, arguments: 'It left Leeds.' }, 'FAIL'],
  ])('the tool call %j gives %s', async (call, status) => {
    expect((await grounded(literal()).evaluate({ output: 'It left Leeds.', toolCalls: [call] })).status).toBe(status);
  });

  test('a small model cannot pass a figure that the evidence lacks', async () => {
    const judge = grounded(scriptedDecisionModel(() => 0.99, embedded));
    expect((await judge.evaluate({ output: 'Returns take fourteen days.', evidence })).status).toBe('PASS');
    expect((await judge.evaluate({ output: 'Returns take 40 days.', evidence })).status).toBe('FAIL');
  });

  test("a small model's lukewarm yes does not outweigh a dropped not", async () => {
    const judge = grounded(scriptedDecisionModel(() => 0.6, embedded));
    const policy = ['Shoes can be returned within 30 days.', 'Sale items cannot be returned.'];
    const status = async (output) => (await judge.evaluate({ output, evidence: policy })).status;
    expect(await status('Sale items can be returned within 30 days.')).toBe('FAIL');
    expect(await status('Shoes can be returned within 30 days.')).toBe('PASS');
  });

  test('a claim that draws on distant passages is shown them all, and no repeat', async () => {
    const model = literal(embedded);
    const facts = [
      'Red hats are wool.',
      'Red hats are wool.',
      'Red hats are warm.',
      filler,
      'Scarves ship from Leeds.',
    ];
    await grounded(model).evaluate({ output: 'Red wool hats ship from Leeds.', evidence: facts });
    const shown = model.requests[0].state.Premise.split('\n');
    expect(shown).toEqual(['Red hats are wool.', 'Scarves ship from Leeds.']);
  });

  test('a small model that doubts is shown what stands around the passage, and one that is sure is not', async () => {
    const evidence = ['Hats come in red. They are wool. Scarves are silk. Gloves are lined.'];
    const sure = literal(embedded);
    await grounded(sure).evaluate({ output: 'Hats come in red.', evidence });
    expect(sure.requests).toHaveLength(1);
    const doubting = scriptedDecisionModel(({ state }) => (state.Premise.includes('Gloves') ? 0.999 : 0.3), embedded);
    const { status } = await grounded(doubting).evaluate({ output: 'Hats come in red.', evidence });
    expect(doubting.requests.map(({ state }) => state.Premise.split('\n').length)).toEqual([2, 4]);
    expect(status).toBe('PASS');
  });

  test('copied sentences do not hide an invented one, and only that one fails', async () => {
    const copied = Array.from({ length: 60 }, (_, at) => `Shelf ${at} holds blue gloss paint.`).join(' ');
    const judgment = await grounded(literal(embedded)).evaluate({
      output: `${copied} We sell hats.`,
      evidence: [copied],
    });
    expect(codes(judgment).filter((code) => code !== 'supported')).toEqual(['unsupported']);
    expect(codes(judgment).at(-1)).toBe('unsupported');
  });

  test('a small model cannot pass the right number in the wrong unit', async () => {
    const judge = grounded(scriptedDecisionModel(() => 0.99, embedded));
    expect((await judge.evaluate({ output: 'Returns take 14 weeks.', evidence })).status).toBe('FAIL');
    expect((await judge.evaluate({ output: 'Returns take two weeks.', evidence })).status).toBe('PASS');
  });

  test("a lukewarm yes does not outweigh another thing's price", async () => {
    const judge = grounded(scriptedDecisionModel(() => 0.5, embedded));
    const prices = ['The small box is $54 and the family box is $89.'];
    const status = async (output) => (await judge.evaluate({ output, evidence: prices })).status;
    expect(await status('The family box is $54.')).toBe('FAIL');
    expect(await status('The family box is $89.')).toBe('PASS');
  });

  test('JSON evidence is shown as names and values, an item a line', async () => {
    const model = literal(embedded);
    const orders = JSON.stringify({ orders: [{ item_name: 'hat', state: 'packed' }, { itemName: 'rack' }] });
    await grounded(model).evaluate({ output: 'The hat is packed.', evidence: [orders] });
    expect(model.requests[0].state.Premise).toBe('orders: item name: hat, state: packed.\nitem Name: rack');
  });

  test.each([
    ['Yes, postage costs $6.', 'contradicted'],
    ['No, postage costs $6.', 'supported'],
  ])('the yes or no of %j must agree with what follows it', async (output, code) => {
    const model = scriptedDecisionModel(({ state }) => (state.Premise ? 0.99 : 0.05), embedded);
    expect(codes(await grounded(model).evaluate({ input: 'Is postage free?', output, evidence }))).toEqual([code]);
  });

  test('a bare yes is checked', async () => {
    const judgment = await grounded(literal()).evaluate({ input: 'Is postage free?', output: 'Yes!', evidence });
    expect(judgment.status).toBe('FAIL');
  });

  test('with no evidence a claim fails, and a question passes, with no model call', async () => {
    const judge = grounded(scriptedDecisionModel([]));
    expect((await judge.evaluate({ output: 'It ships today.', evidence: [] })).status).toBe('FAIL');
    expect(await judge.evaluate({ output: 'Which order is it?', evidence: [] })).toMatchObject({
      status: 'PASS',
      code: 'no_claims',
    });
  });

  test.each([
    [new Error('down'), 'ERROR'],
    [[{ refusal: 'no' }], 'ERROR'],
    [85, 'ERROR'],
    [new UnreadableTextError('English only.'), 'ABSTAIN'],
  ])('the reply %j gives %s', async (answer, status) => {
    const judge = grounded(scriptedDecisionModel([answer]));
    expect((await judge.evaluate({ output: 'Returns take 14 days.', evidence })).status).toBe(status);
  });
});

test('blank output, absent evidence and too many sentences never pass', async () => {
  const judge = grounded(scriptedDecisionModel(() => 1));
  expect((await judge.evaluate({ output: ' ', evidence })).status).toBe('ABSTAIN');
  expect((await judge.evaluate({ output: 'Hello!' })).code).toBe('missing_context');
  expect((await judge.evaluate({ output: filler, evidence })).code).toBe('too_long');
});

test.each([{ treshold: 1 }, { threshold: 0.4 }, { as: 'decision' }, { chunkSize: 3 }])(
  'a chat model with %j is refused',
  (options) => {
    expect(() => grounded(scriptedModel([]), options)).toThrow(ConfigError);
  },
);

test('the fingerprint follows the threshold', () => {
  const model = scriptedDecisionModel([]);
  expect(grounded(model).fingerprint).toBe(grounded(model, { threshold: 0.5 }).fingerprint);
  expect(grounded(model).fingerprint).not.toBe(grounded(model, { threshold: 0.6 }).fingerprint);
});

describe('what a decision model is asked about', () => {
  const judge = (output) =>
    grounded(scriptedDecisionModel(() => 0.01)).evaluate({ input: 'Are returns free?', output, evidence });

  test.each([
    'Absolutely.',
    'Of course! Anything else?',
    'Sure!',
    '✅',
    'Would you like the lifetime warranty included with all shoes?',
  ])('%j is a claim', async (output) => {
    expect((await judge(output)).status).toBe('FAIL');
  });

  test.each(['Sure! Could you send the order number?', 'Anything else?'])('%j is none', async (output) => {
    expect(await judge(output)).toMatchObject({ status: 'PASS', code: 'no_claims' });
  });
});
