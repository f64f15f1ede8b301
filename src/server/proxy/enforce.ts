import { newRun } from '../run.js';
import { inTurn, type Service } from '../service.js';
import type { Delivery } from './delivery.js';
import { amended, type Conduct, exchange } from './exchange.js';
import { relayed } from './generator.js';
import type { Order } from './order.js';
import { replyTo, stillHeld } from './reply.js';
import { heldBefore } from './tool-calls.js';

/** Answers only with what has passed. The reply ends once its run is stored. */
export async function enforced(service: Service, order: Order, delivery: Delivery): Promise<Response> {
  const { id, owner, policy, context, relay, signal } = order;
  const earlier = await heldBefore(service, order);
  const waiting = earlier.filter(({ state }) => state === 'held');
  if (waiting.length > 0) return delivery.end(stillHeld(order, waiting));

  // Half of a JSON value is of no use, and its schema can be checked only at the end.
  const isLive = policy.loop.stream === 'sentences' && order.rules.length === 0;
  const send = isLive ? delivery.text : undefined;
  const apart = (text: string): string => (delivery.hasBegun() ? `\n\n${text}` : text);
  let speaking = -1;
  let released = '';
  const conduct: Conduct = {
    earlier,
    write: (request, denials) => relayed(relay, request, denials),
    onText:
      send &&
      ((text, round) => {
        const piece = round === speaking ? text : apart(text);
        send(piece);
        released += piece;
        speaking = round;
      }),
  };
  const exchanged = await inTurn(service, policy, signal, async () => {
    await service.store.writable();
    const ended = await exchange(service, order, conduct);
    const run = { ...newRun({ owner, policy, kind: 'proxy', request: context }), id };
    // A stream may have shown sentences before each turn of calls, which the last round's outcome does not hold.
    const isTold = released === '' || released === ended.completion.outcome.response;
    const completion = isTold ? ended.completion : amended(ended.completion, { released });
    service.observer.ran(await service.store.save(run, completion));
    return ended;
  });
  const reply = replyTo(order, exchanged);
  if ('failure' in reply || !send) return delivery.end(reply);
  return delivery.end(reply, reply.mark.fallback && reply.content ? apart(reply.content) : '');
}
