// What a guard with free judges adds to a tool call: the time of a wrapped call, less that of the bare one.
import { actionGuard, argumentsGrounded, argumentsMatch, calledBefore, maxCalls, maxTotal } from 'veridict';
import { median } from '../peers/figures.mjs';

const TARGET_MS = 1;
const CALLS = 1000;

const guard = actionGuard({
  lookup_order: { readOnly: true },
  issue_refund: {
    mandatory: [
      calledBefore('lookup_order', { same: ['order_id'] }),
      argumentsGrounded(),
      argumentsMatch({ properties: { amount: { maximum: 100 } } }),
      maxCalls(3),
      maxTotal('amount', 200),
    ],
  },
});
const refund = async ({ amount }) => ({ refunded: amount });
const guarded = guard.wrap(Object.defineProperty(refund, 'name', { value: 'issue_refund' }));

function contextWith(lookups) {
  const toolCalls = Array.from({ length: lookups }, (_, at) => {
    const order_id = `ORD-${1000 + at}`;
    const items = Array.from({ length: 8 }, (_, line) => ({
      sku: `SKU-${at}-${line}`,
      name: 'A pair of walking boots',
      price: 7 + line,
    }));
    return { name: 'lookup_order', arguments: { order_id }, result: { order_id, total: 84.5, items }, ok: true };
  });
  return { input: 'Please refund ORD-1000 in full.', toolCalls };
}

async function timeOf(call) {
  const started = performance.now();
  const result = await call({ order_id: 'ORD-1000', amount: 84.5, reason: 'The boots came damaged.' });
  const elapsed = performance.now() - started;
  if (result.refunded !== 84.5) throw new Error(`The call did not run: ${result.error}`);
  return elapsed;
}

export async function measure() {
  const lines = [];
  for (const lookups of [1, 20]) {
    const context = contextWith(lookups);
    const added = [];
    for (let call = 0; call < 2 * CALLS; call++) {
      added.push((await timeOf((args) => guard.run(context, () => guarded(args)))) - (await timeOf(refund)));
    }
    const ms = median(added.slice(CALLS));
    lines.push({
      measure: `Time that a guard of five free judges adds to a call, after ${(JSON.stringify(context).length / 1000).toFixed(1)} kB of results`,
      result: `${ms.toFixed(2)} ms`,
      target: `under ${TARGET_MS} ms`,
      met: ms < TARGET_MS,
    });
  }
  return lines;
}
