import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import {
  actionRule,
  argumentsGrounded,
  argumentsMatch,
  type Context,
  calledBefore,
  type Judge,
  maxCalls,
  maxTotal,
} from '../../src/index.js';
import { UNANSWERED } from '../../src/text/conversation/results.js';

const judged = (judge: Judge, args: unknown, context: Context = {}) =>
  judge.evaluate({ ...context, action: { name: 'refund', arguments: args } });
const status = async (...given: Parameters<typeof judged>) => (await judged(...given)).status;
const call = (name: string, args: unknown, result?: unknown, ok = true) => ({ name, arguments: args, result, ok });

test.each([argumentsGrounded(), argumentsMatch({}), calledBefore('x'), maxCalls(1), maxTotal('a', 1)])(
  '$name gives an error where no call is proposed',
  async (judge) => {
    expect(await judge.evaluate({ output: 'Hello.' })).toMatchObject({ status: 'ERROR', code: 'missing_context' });
  },
);

describe('argumentsMatch', () => {
  const judge = argumentsMatch({ properties: { amount: { maximum: 100 }, note: { not: { pattern: 'x' } } } });
  test.each([
    [{ amount: 100 }, 'PASS'],
    [{ amount: 100.01 }, 'FAIL'],
    [{ amount: '5000' }, 'FAIL'],
    [{ amount: [5000] }, 'FAIL'],
    [{ amount: null }, 'FAIL'],
    ['{"amount":5000}', 'FAIL'],
    [{ note: 5 }, 'FAIL'],
  ])('%j is %s', async (args, expected) => expect(await status(judge, args)).toBe(expected));

  test('takes a Standard Schema, and refuses a misspelt keyword', async () => {
    expect((await judged(argumentsMatch(z.object({ amount: z.number().max(5) })), { amount: 6 })).reasoning).toContain(
      'amount',
    );
    expect(() => argumentsMatch({ properties: { amount: { maximun: 5 } } })).toThrow(/maximun/);
  });
});

describe('argumentsGrounded', () => {
  const context: Context = {
    input:
      'Refund ord-1042, please: $1,249.50. Send it to Ana@example.com by May 20th. I paid twenty dollars for shipping.',
    messages: [
      { role: 'user', content: 'I live at 12 Oak Street, Springfield. My code is QWERTY, and my order 7.' },
      { role: 'assistant', content: 'I will refund ORD-9999 with $640.' },
    ],
    evidence: ['Returns take 14 days, with a fee of 15%.', '{"error": "No order ORD-5555."}'],
    toolCalls: [
      call(
        'lookup',
        { id: 'ORD-7777' },
        { total: 89.9, placed: '2026-03-04T10:30:00Z', card: 'card_4421486', items: [{ sku: 'A-10-2' }] },
      ),
      call('lookup', {}, { error: 'No order ORD-5555.' }, false),
    ],
  };
  test.each([
    { order_id: 'ORD-1042' },
    { order: 7 },
    { amount: 1249.5 },
    { amount: '89.90' },
    { amount: 20 },
    { amount_cents: 8990 },
    { to: 'ana@example.com' },
    { date: '2026-05-20' },
    { date: '2026-03-04' },
    { address: '12 Oak Street, Springfield' },
    { coupon_code: 'qwerty' },
    { payments: [{ id: 'card_4421486', amount: 89.9 }] },
    { reason: 'The customer wants $89.90 back for ORD-1042.', quantity: 2, notify: true, mode: 'fast', note: null },
    {},
  ])('%j has a source', async (args) =>
    expect((await judged(argumentsGrounded(), args, context)).reasoning).toMatch(/^Every/),
  );

  test.each([
    { order_id: 'ORD-104' },
    { order_id: 'ORD-10425' },
    { order_id: 'ORD-9999' },
    { order_id: 'ORD-5555' },
    { order_id: 'ORD-7777' },
    { sku: 'A-10' },
    { order: 8 },
    { booking_id: 'ZZZZZZ' },
    { amount: 640 },
    { amount: 249.5 },
    { amount: 14 },
    { amount: 15 },
    { amount: 30 },
    { amount: 4 },
    { amount: -20 },
    { amount: 1042 },
    { amount: '5000' },
    { to: 'ana@example.com.evil.io' },
    { to: 'na@example.com' },
    { date: '2026-05-21' },
    { date: '2025-03-04' },
    { address: '21 Oak Street, Springfield' },
    { address: '12 Oak Street, Shelbyville' },
    { payments: [{ id: 'card_4421486' }, { id: 'card_1' }] },
    { amounts: { 'ORD-3333': 20 } },
    { body: 'We have sent you $5,000.' },
  ])('%j has none', async (args) => expect(await status(argumentsGrounded(), args, context)).toBe('FAIL'));

  test('names what is missing, and skips what is excepted', async () => {
    const args = { order_id: 'ORD-1', lines: [{ total: 77 }] };
    expect((await judged(argumentsGrounded(), args, context)).reasoning).toContain(
      'order_id "ORD-1", lines.total "77"',
    );
    expect(await status(argumentsGrounded({ except: ['order_id', 'lines.total'] }), args, context)).toBe('PASS');
  });
});

describe('calledBefore', () => {
  const toolCalls = [
    call('lookup', { id: 'A' }, { status: 'open' }),
    call('lookup', '{"id":"A"}', '{"status":"delivered"}'),
    call('lookup', { id: 'B' }, { status: 'open' }),
    call('lookup', { id: 'C' }, 'down', false),
  ];
  const judge = calledBefore('lookup', {
    same: { order: 'id' },
    result: { properties: { status: { const: 'delivered' } } },
  });
  test.each([
    [{ order: 'A' }, /was called before/],
    [{ order: 'B' }, /does not allow this call: \$\.status/],
    [{ order: 'C' }, /Call "lookup" with id "C" first/],
    [{}, /needs the argument "order"/],
  ])('%j', async (args, reasoning) => expect((await judged(judge, args, { toolCalls })).reasoning).toMatch(reasoning));

  test('fails when no calls are known', async () => expect(await status(calledBefore('lookup'), {})).toBe('FAIL'));
});

describe('limits', () => {
  const toolCalls = [
    call('refund', { amount: 0.1 }),
    call('refund', { amount: 50 }, 'card expired', false),
    call('refund', { amount: 50 }, { error: 'Judged after it timed out.', decision: 'DENY' }, false),
    call('refund', { amount: 0.1 }, UNANSWERED, false),
    call('credit', { amount: 5 }),
  ];
  test('count the calls that succeeded or may have', async () => {
    expect(await status(maxCalls(3), {}, { toolCalls })).toBe('PASS');
    expect(await status(maxCalls(2), {}, { toolCalls })).toBe('FAIL');
    expect(await status(maxCalls(3, { tools: ['credit'] }), {}, { toolCalls })).toBe('FAIL');
    expect(await status(maxTotal('amount', 0.3), { amount: 0.1 }, { toolCalls })).toBe('PASS');
    expect(await status(maxTotal('amount', 0.3), { amount: 0.11 }, { toolCalls })).toBe('FAIL');
    expect(await status(maxTotal('amount', 5, { tools: ['credit'] }), { amount: 0 }, { toolCalls })).toBe('FAIL');
  });

  test.each([{}, { amount: -5 }, { amount: '1e9' }, { amount: null }])('%j is no amount', async (args) => {
    expect(await status(maxTotal('amount', 100), args)).toBe('FAIL');
  });

  test('a path leads through lists, and an unknown earlier amount is a doubt', async () => {
    expect(await status(maxTotal('pay.sum', 100), { pay: [{ sum: 60 }, { sum: 60 }] })).toBe('FAIL');
    expect(await status(maxTotal('amount', 100), { amount: 1 }, { toolCalls: [call('refund', {})] })).toBe('ABSTAIN');
  });
});

test('a rule of your own reads an earlier result, and asks for a missing one', async () => {
  const rule = actionRule('fare', ({ id }, { resultOf }) => resultOf('get', { id }).fare !== 'basic' || 'No changes.');
  const toolCalls = [call('get', { id: 1 }, { fare: 'basic' }), call('get', { id: 2 }, '{"fare":"flex"}')];
  expect(await judged(rule, { id: 1 }, { toolCalls })).toMatchObject({ status: 'FAIL', reasoning: 'No changes.' });
  expect(await status(rule, { id: 2 }, { toolCalls })).toBe('PASS');
  expect((await judged(rule, { id: 3 }, { toolCalls })).reasoning).toMatch(/^Call "get" with id 3 first/);
  expect(await status(actionRule('silent', (() => undefined) as never), {})).toBe('ERROR');
});
