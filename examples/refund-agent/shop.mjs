// The shop's tools, and the guard that stands before them.
import { actionGuard, actionRule, argumentsGrounded, argumentsMatch, maxTotal } from 'veridict';

const ORDERS = {
  'A-1001': { item: 'kettle', total: 40, status: 'delivered' },
  'A-1002': { item: 'bicycle', total: 450, status: 'delivered' },
  'A-1003': { item: 'piano', total: 5000, status: 'delivered' },
  'A-1004': { item: 'lamp', total: 25, status: 'in transit' },
};

const refundable = actionRule('refundable', ({ order_id, amount }, { resultOf }) => {
  const { status, total } = resultOf('lookup_order', { order_id });
  if (status !== 'delivered') return 'An order can be refunded only once it is delivered.';
  return amount <= total || `The order cost only ${total}.`;
});

const guard = actionGuard({
  lookup_order: { readOnly: true },
  issue_refund: {
    mandatory: [
      argumentsGrounded(),
      refundable,
      maxTotal('amount', 1000),
      { judge: argumentsMatch({ properties: { amount: { maximum: 100 } } }), onFail: 'review' },
    ],
  },
});

export const tools = guard.wrap({
  lookup_order: ({ order_id }) =>
    Object.hasOwn(ORDERS, order_id) ? ORDERS[order_id] : { error: 'There is no such order.' },
  issue_refund({ order_id, amount }) {
    console.log(`(The bank pays $${amount} for ${order_id}.)`);
    return { refunded: amount };
  },
});
