import type { ServedPolicy } from '../policies.js';
import type { Mark, Said } from './completion.js';
import { callersFault, type Failure, unaccepted } from './errors.js';
import { type Exchange, isShadow } from './exchange.js';

export type Reply = { readonly mark: Mark } & ({ readonly said: Said } | { readonly failure: Failure });

const FINISH = { stop: 'stop', length: 'length', refusal: 'content_filter' } as const;

/** Decides what the caller gets. No other place lets a generator's words out. */
export function replyTo({ outcome, runId, reply, firstDraft }: Exchange, policy: ServedPolicy, json: boolean): Reply {
  const about = { runId, policy: policy.name, mode: isShadow(policy) ? 'shadow' : 'enforce' } as const;
  const mark: Mark = { ...about, status: outcome.status, reason: outcome.reason };
  if (outcome.status === 'ACCEPTED') return { mark, said: { content: outcome.response, finish: 'stop' } };
  // The text beside the calls was not judged, and is dropped.
  if (reply?.toolCalls) {
    return { mark: { ...about, status: 'TOOL_CALLS' }, said: { toolCalls: reply.toolCalls, finish: 'tool_calls' } };
  }
  if (isShadow(policy) && reply && firstDraft !== undefined) {
    return { mark, said: { content: firstDraft, finish: FINISH[reply.finish] } };
  }
  const fault = callersFault(outcome);
  const fallback = isShadow(policy) ? undefined : policy.settings.proxy?.fallback;
  if (fault || fallback === undefined) return { mark, failure: fault ?? unaccepted(outcome, runId) };
  // A caller that asked for JSON will parse the content. The protocol gives it prose as a refusal.
  return { mark: { ...mark, fallback: true }, said: { [json ? 'refusal' : 'content']: fallback, finish: 'stop' } };
}
