import { NO_USAGE } from '../../core/usage.js';
import { NO_REASONING } from '../../models/hosted/reasoning-models.js';
import type { ChatReply, ChatToolCall } from '../../models/model.js';
import type { StoredAction } from '../../store/actions.js';
import { callersFault, type Ended, unaccepted } from './errors.js';
import type { Exchange } from './exchange.js';
import { isShadow, type Order } from './order.js';
import type { Completion, Failure, Mark, Said } from './protocols/protocol.js';
import { wantsJson } from './settings.js';

export type Reply = Completion | { readonly mark: Mark; readonly failure: Failure };

const FINISH = { stop: 'stop', length: 'length', refusal: 'content_filter' } as const;

export function markOf({ id, policy }: Order, status: string): Mark {
  return { runId: id, policy: policy.name, mode: isShadow(policy) ? 'shadow' : 'enforce', status };
}

/** Decides what the caller gets, beyond the sentences that a stream has released. */
export function replyTo(
  order: Order,
  { completion: { outcome }, handedOver, model = order.relay.model.id }: Exchange,
): Reply {
  const { status, reason, usage } = outcome;
  const mark = { ...markOf(order, status), reason };
  if (outcome.status === 'ACCEPTED') return { mark, model, usage, content: outcome.response, finish: 'stop' };
  if (!handedOver) return noAnswer(order, outcome, { model, usage });
  // The text beside the calls was not judged, and is dropped.
  const said = callsOf(handedOver, outcome.attempts > 1 || outcome.history.length > 0);
  return { mark, model, usage, ...said, finish: 'tool_calls' };
}

/** The reply to a request that was sent before, and whose calls nobody has decided yet. */
export function stillHeld(order: Order, pending: readonly StoredAction[]): Reply {
  const id = pending[0]?.runId ?? order.id;
  const ended = { id, status: 'HUMAN_REVIEW', reason: 'review_required', attempts: 0, history: [], pending } as const;
  return noAnswer(order, ended, { model: order.relay.model.id, usage: NO_USAGE });
}

function noAnswer(order: Order, ended: Ended, spent: Pick<Completion, 'model' | 'usage'>): Reply {
  const { policy, relay } = order;
  const pending = ended.pending?.flatMap(({ id }) => id ?? []);
  const mark = { ...markOf(order, ended.status), runId: ended.id, reason: ended.reason, pending };
  const fault = callersFault(ended);
  const fallback = isShadow(policy) ? undefined : (policy.settings.proxy?.fallback ?? policy.loop.fallback);
  if (fault || fallback === undefined) return { mark, failure: fault ?? unaccepted(ended) };
  // A caller that asked for JSON will parse the content. The protocols give it prose as a refusal.
  const said = { [wantsJson(relay.settings) ? 'refusal' : 'content']: fallback };
  return { mark: { ...mark, fallback: true }, ...spent, ...said, finish: 'stop' };
}

/** Shadow mode's reply: the generator's own, whatever its verdict will be. */
export function uncheckedReply(
  mark: Mark,
  { text, finish, toolCalls, vendorFields, model, usage }: ChatReply,
): Completion {
  const content = toolCalls && text === '' ? undefined : text;
  return { mark, model, usage, content, toolCalls, vendorFields, finish: toolCalls ? 'tool_calls' : FINISH[finish] };
}

/** Reasoning that follows a refusal is apt to quote the refused draft or a judge. Signatures are opaque, and stay. */
function callsOf(
  { toolCalls, vendorFields }: Pick<ChatReply, 'toolCalls' | 'vendorFields'>,
  afterRefusal: boolean,
): Pick<Said, 'toolCalls' | 'vendorFields'> {
  if (!afterRefusal) return { toolCalls, vendorFields };
  const opaque = ({ extra_content, reasoning_content }: ChatToolCall['vendorFields'] = {}): Said['vendorFields'] =>
    (extra_content ?? reasoning_content) === undefined
      ? undefined
      : { extra_content, reasoning_content: reasoning_content && NO_REASONING };
  return {
    vendorFields: opaque(vendorFields),
    toolCalls: toolCalls?.map((call) => ({ ...call, vendorFields: opaque(call.vendorFields) })),
  };
}
