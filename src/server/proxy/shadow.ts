import { type Evidence, toContext } from '../../core/context.js';
import { withDeadline } from '../../core/deadline.js';
import { toMilliseconds } from '../../core/duration.js';
import { answerIn } from '../../loop/generator.js';
import type { ChatReply } from '../../models/model.js';
import { newRun } from '../run.js';
import { inTurn, type Service } from '../service.js';
import type { Delivery } from './delivery.js';
import { amended, type Exchange, exchange } from './exchange.js';
import { relayed } from './generator.js';
import type { Order } from './order.js';
import { markOf, replyTo, uncheckedReply } from './reply.js';

const TIME_TO_STORE_MS = 30_000;

type Drafted = { readonly evidence?: readonly Evidence[]; readonly durationMs: number } & (
  | { readonly reply: ChatReply }
  | { readonly thrown: unknown }
);

/** Answers with the generator's first reply as it comes, and judges it afterwards. Neither the line nor the store is waited for. */
export async function shadowed(service: Service, order: Order, delivery: Delivery): Promise<Response> {
  const drafted = await draft(order, delivery.text);
  if ('thrown' in drafted) {
    return delivery.end(replyTo(order, await judgeDrafted(service, order, drafted)));
  }
  const { reply } = drafted;
  const said = delivery.hasBegun() ? reply : { ...reply, text: (answerIn(reply.text) ?? '').trim() };
  const rest = delivery.hasBegun() ? '' : undefined;
  if (order.policy.settings.proxy?.waitForVerdict) {
    const { status, reason, usage } = (await judgeDrafted(service, order, drafted)).completion.outcome;
    return delivery.end(uncheckedReply({ ...markOf(order, status), reason }, { ...said, usage }), rest);
  }
  const response = delivery.end(uncheckedReply(markOf(order, 'UNCHECKED'), said), rest);
  judgeDrafted(service, order, drafted).catch((thrown: unknown) =>
    service.observer.failed('An answer in shadow mode was sent, but could not be judged and stored.', thrown),
  );
  return response;
}

async function draft(
  { policy: { loop }, context, relay, signal }: Order,
  onText?: (text: string) => void,
): Promise<Drafted> {
  const { instructions, evidenceReminder, retrieve, timeout } = loop;
  const started = performance.now();
  let evidence = context.evidence ?? [];
  async function write(inner: AbortSignal): Promise<ChatReply> {
    const found = toContext({ evidence: await retrieve?.({ ...context, signal: inner }) }).evidence ?? [];
    evidence = [...evidence, ...found];
    const request = {
      ...context,
      evidence,
      instructions,
      evidenceReminder,
      attempt: 1,
      priorToolCalls: context.toolCalls ?? [],
    };
    return relayed(relay, { ...request, signal: inner, onText }, []);
  }
  const timeoutMs = timeout === undefined ? undefined : toMilliseconds(timeout);
  const ended = await withDeadline(write, { what: 'The run', timeoutMs, signal }).then(
    (reply) => ({ reply }),
    (thrown: unknown) => ({ thrown }),
  );
  return { ...ended, evidence, durationMs: performance.now() - started };
}

/** The run is stored as begun first, so that its id leads somewhere while the judges work. */
function judgeDrafted(service: Service, given: Order, drafted: Drafted): Promise<Exchange> {
  const { store, observer } = service;
  const { id, owner } = given;
  const hasFailed = 'thrown' in drafted;
  const loop = { ...given.policy.loop, retrieve: undefined, ...(hasFailed && { request: undefined }) };
  const policy = { ...given.policy, loop };
  const context = { ...given.context, evidence: drafted.evidence };
  // The caller has its answer, and may well have hung up.
  const order = {
    ...given,
    policy,
    context,
    signal: hasFailed && given.signal.aborted ? given.signal : new AbortController().signal,
  };
  const write = async (): Promise<ChatReply> => ('reply' in drafted ? drafted.reply : Promise.reject(drafted.thrown));

  return inTurn(service, given.policy, new AbortController().signal, async () => {
    const timeout = toMilliseconds(loop.timeout ?? '15m') + TIME_TO_STORE_MS;
    await store.begin({ ...newRun({ owner, policy, kind: 'shadow', request: context }), id }, { timeout });
    const exchanged = await exchange(service, order, { write });
    // The loop was handed a finished draft, and a run's duration should be what enforcing would have taken.
    const durationMs = Math.round(exchanged.completion.outcome.durationMs + drafted.durationMs);
    const run = await store.complete(id, amended(exchanged.completion, { durationMs }));
    if (run) observer.ran(run);
    return exchanged;
  });
}
