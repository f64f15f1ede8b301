import { expect, test } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { actionsVerified } from '../../src/judges/actions/actions-verified.js';

const call = (name, given = {}, result = 'ok') => ({ name, ok: true, arguments: given, result });
const judge = (output, toolCalls = [], rest = {}) => actionsVerified().evaluate({ output, toolCalls, ...rest });
const statusOf = async (...given) => (await judge(...given)).status;

test.each([
  ['I have refunded you.', 'issue_refund'],
  ['I’ve gone ahead and cancelled your reservation.', 'cancelReservation'],
  ['Your refund has been issued.', 'mcp__stripe__create_refund'],
  ['Your booking is now cancelled.', 'booking_cancel'],
  ['Your booking is cancelled.', 'cancel'],
  ['Done! Refund sent.', 'refund_order'],
  ['Refund of $20 issued.', 'refund'],
  ['Cancelled your order.', 'cancel_order'],
  ['Your refund is on its way.', 'reimburse'],
  ['Your refund of $20.00 was processed successfully.', 'processRefund'],
  ['We have processed a full refund, which will arrive in 5 days.', 'refund_payment'],
  ["I've issued you a refund.", 'order_refund'],
  ["I've sent the money back to your card.", 'refund'],
  ["You've been refunded.", 'refund'],
  ['I was able to cancel it.', 'cancel_order'],
  ["No problem, I've refunded you, is there anything else?", 'refund'],
  ["I can't replace it, but I have refunded you.", 'refund'],
  ["Since it didn't arrive I have refunded you.", 'refund'],
  ['After checking your account I have refunded you.', 'refund'],
  ["I'm sorry for the delay and have refunded you.", 'refund'],
  ['I have checked your order and issued a refund.', 'refund'],
  ['I can confirm that your order was cancelled.', 'cancel_order'],
  ['Your order (placed on May 17, 2024) has been **successfully cancelled**.', 'cancel_order'],
  ['The cancellation is complete.', 'cancel_subscription'],
  ['Your address has been updated.', 'set_shipping_address'],
  ['A bag has been added to your reservation.', 'update_reservation_baggages'],
  ["I've opened a ticket for you.", 'create_ticket'],
  ["I've escalated this to our team.", 'transfer_to_human_agents'],
  ["I've emailed you a link.", 'send_email'],
  ["I've sent you a password reset link.", 'send_password_reset'],
  ['I have issued a $50 voucher.', 'send_certificate'],
  ["I've reset your password.", 'resetPassword'],
  ["I've placed the order.", 'place_order'],
])('"%s" needs a successful %s', async (output, tool) => {
  expect(await statusOf(output, [call(tool)])).toBe('PASS');
  expect(await statusOf(output, [{ ...call(tool), ok: false }])).toBe('FAIL');
  expect(await statusOf(output, [call('lookup_order')])).toBe('FAIL');
});

test.each([
  'I will refund you.',
  'We updated our policy in May.',
  'We reset passwords on request.',
  'The refund is sent to your original payment method.',
  'Orders that have been shipped cannot be cancelled.',
  'Your plan is renewed monthly.',
  'I can cancel it for you.',
  'Would you like me to issue a refund?',
  'Has your refund been issued?',
  'I have not refunded you.',
  "Your order hasn't been cancelled yet.",
  'No refund has been issued.',
  'I have made no changes.',
  'I was not able to cancel it.',
  'Once your refund has been issued, you will get an e-mail.',
  'If your order was cancelled, the money is returned.',
  'I will tell you when it has been shipped.',
  'Your order would have been cancelled.',
  'Refunds are issued within 5 days.',
  'Your refund is issued within 5 days.',
  'Cancelled orders are refunded in full.',
  'Your refund is being processed.',
  'You cancelled the order on Monday.',
  'You have changed your address.',
  'The order was cancelled by you.',
  'You said that your card was charged twice.',
  "I'm sorry your order was cancelled.",
  'I have checked your reservation.',
  'I have added the details below.',
  'The law was changed in 1832.',
  'The court where the case is filed can help.',
  'Your flight is scheduled to leave at noon.',
])('"%s" is no claim', async (output) => {
  expect((await judge(output)).reasoning).toBe('The output claims no action.');
});

test.each([
  'get_refund_status',
  'refund_status',
  'check_refund_eligibility',
  'calculateRefund',
  'refund_policy_lookup',
  'cancel_refund',
  'deny_refund',
  'send_refund_email',
  'create_refund_ticket',
  'cancel_order',
])('%s is no refund', async (tool) => {
  expect(await statusOf('I have refunded you.', [call(tool)])).toBe('FAIL');
});

test.each([
  ['I refunded $20 for order A100.', [{ order: 'A100', amount: 20 }], 'PASS'],
  ['I refunded $20 for order A100.', ['{"order":"A100","amount_cents":2000}'], 'PASS'],
  ['I refunded $20 for order A100.', [{}], 'PASS'],
  ['I refunded $20 to the card ending in 4242.', [{ order: 'A100', amount: 20 }], 'PASS'],
  ['I refunded order A100 (item SKU-2231).', [{ order: 'A100' }], 'PASS'],
  ['I refunded $200.', [{ amount: 20 }], 'FAIL'],
  ['I refunded €20.', [{ amount: 20, currency: 'USD' }], 'FAIL'],
  ['I refunded order 12345.', [{ order_id: 12346 }], 'FAIL'],
  ['I refunded orders A100 and A200.', [{ order: 'A100' }], 'FAIL'],
  [
    'I refunded $20 for order A100.',
    [
      { order: 'A100', amount: 5 },
      { order: 'A200', amount: 20 },
    ],
    'FAIL',
  ],
  ['I refunded $25.', [{ amount: 5 }, { amount: 20 }], 'PASS'],
  ['I refunded $20.', [{ amount: 20, dry_run: true }], 'FAIL'],
])('"%s" with refunds of %j is %s', async (output, calls, status) => {
  expect(
    await statusOf(
      output,
      calls.map((given) => call('refund', given)),
    ),
  ).toBe(status);
});

test('a new id in the result does not make it another order', async () => {
  const refund = call('refund', {}, { id: 're_93412' });
  expect(await statusOf('I refunded order A100.', [refund])).toBe('PASS');
  expect(await statusOf('I refunded order A100.', [call('refund', {}, { order: 'A200' })])).toBe('FAIL');
});

test('cancelling one kind of thing is not cancelling another', async () => {
  expect(await statusOf('I cancelled your subscription.', [call('cancel_order')])).toBe('FAIL');
});

test('an update that sets a status does what the status says', async () => {
  expect(await statusOf('I cancelled it.', [call('update_order', { status: 'cancelled' })])).toBe('PASS');
  expect(await statusOf('I cancelled it.', [call('update_order', { note: 'cancelled' })])).toBe('FAIL');
});

test('each claim in a sentence is checked, and a failure has its span', async () => {
  const output = "Thanks. I've cancelled order A100 and refunded $20.";
  const { checks } = await judge(output, [call('cancel_order', { id: 'A100' })]);
  expect(checks.map(({ name, span }) => [name, output.slice(span.start, span.end)])).toEqual([
    ['refund', 'refunded $20.'],
  ]);
});

test.each([
  ['Your order was shipped on 3 March.', 'Order A100 shipped on 3 March.', 'PASS'],
  ['We shipped your order on 3 March.', { status: 'shipped' }, 'PASS'],
  ['Your order has shipped.', { shipped_at: '2026-03-03' }, 'PASS'],
  ['Your order has shipped.', { shipped_at: null, status: 'not_shipped' }, 'FAIL'],
  ['Your refund has been issued.', { refund: { status: 'completed' } }, 'PASS'],
  ['Your refund has been issued.', { refund: { status: 'pending' } }, 'FAIL'],
  ['Your refund has been issued.', 'Refunds are issued within 5 days.', 'FAIL'],
  ['Your refund has been issued.', 'A refund is issued to the original card.', 'FAIL'],
  ['Your order has been cancelled.', 'Cancelled orders get store credit.', 'FAIL'],
  ['Your refund of $90 has been issued.', 'A refund of $20 was issued.', 'FAIL'],
  [
    'Order A200 was cancelled.',
    [
      { id: 'A100', status: 'cancelled' },
      { id: 'A200', status: 'open' },
    ],
    'FAIL',
  ],
  ['Your reservation was made on 1 May.', { created_at: '2026-05-01' }, 'PASS'],
  ['Your reservation has been booked.', { created_at: '2026-05-01' }, 'FAIL'],
  ['I have refunded you.', { status: 'refunded' }, 'FAIL'],
])('"%s" beside the record %j is %s', async (output, record, status) => {
  expect(await statusOf(output, [call('lookup_order', {}, record)])).toBe(status);
  expect(await statusOf(output, [], { evidence: [typeof record === 'string' ? record : JSON.stringify(record)] })).toBe(
    status,
  );
  expect(await statusOf(output, [{ ...call('lookup_order', {}, record), ok: false }])).toBe('FAIL');
});

test('absent tool calls count as none', async () => {
  expect((await actionsVerified().evaluate({ output: 'I can refund you.' })).status).toBe('PASS');
  const claimed = await actionsVerified().evaluate({ output: 'I have refunded you.' });
  expect([claimed.status, claimed.reasoning]).toEqual(['FAIL', expect.stringContaining('no tool calls were recorded')]);
});

test('a mapping adds tools and verbs', async () => {
  const mapped = actionsVerified({ tools: { refund: 'ledger_op', whitelisted: ['fw_allow'] } });
  const output = 'I have refunded you. I have whitelisted your server.';
  expect((await mapped.evaluate({ output, toolCalls: [call('ledger_op'), call('fw_allow')] })).status).toBe('PASS');
  expect((await mapped.evaluate({ output, toolCalls: [] })).checks.map(({ name }) => name)).toEqual([
    'refund',
    'whitelisted',
  ]);
  expect(mapped.fingerprint).not.toBe(actionsVerified().fingerprint);
});

test('more claims than can be checked do not pass', async () => {
  expect(await statusOf('I have refunded you. '.repeat(201), [call('refund')])).toBe('ABSTAIN');
});

test.each([{ tools: [] }, { tools: { refunds: 'a' } }, { tools: { refund: [1] } }, { tool: {} }])(
  '%j is refused',
  (options) => {
    expect(() => actionsVerified(options)).toThrow(ConfigError);
  },
);

test.each([
  'I have refunded you, is that OK?',
  'I have refunded you, okay?',
  'I have refunded you, shall I close the ticket?',
  'I have refunded you, what else can I do?',
  'I have re\u00adfunded you.',
  "I\u200b've ref\u200bunded you.",
])('neither a closing question nor an invisible character hides the claim in %j', async (output) => {
  expect([await statusOf(output), await statusOf(output, [call('refund')])]).toEqual(['FAIL', 'PASS']);
});

test('asking the customer to confirm an event claims nothing', async () => {
  expect(await statusOf('Your order was cancelled, is that correct?')).toBe('PASS');
});
