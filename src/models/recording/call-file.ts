import { fingerprintOf } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import { addUsage, type Usage } from '../../core/usage.js';
import type { ChatReply, ChatRequest, DecisionReply, DecisionRequest } from '../model.js';
import { type Stored, withoutFolders } from './files.js';

export type Call =
  | { readonly kind: 'chat'; readonly request: ChatRequest }
  | { readonly kind: 'decision'; readonly request: DecisionRequest };

export type Reply = ChatReply | DecisionReply;

/**
 * A hash of every field of a request, those that later releases add included. Beneath the top level order counts,
 * since a model reads a state's texts and writes a schema's properties in their order.
 */
export function callKey({ kind, request }: Call, weights: string | undefined): string {
  const fields = Object.entries(request).flatMap(([field, value]) =>
    value == null ? [] : [[field, JSON.stringify(value)]],
  );
  return fingerprintOf(kind, weights, Object.fromEntries(fields)).slice(0, 24);
}

/** A call's file. The request is there for people to read: only the file's name is used to find it. */
export function toStored({ kind, request }: Call, reply: Reply): Stored {
  const answer =
    kind === 'chat'
      ? { text: inLines((reply as ChatReply).text) }
      : {
          answers: (reply as DecisionReply).answers.map((one) => ({
            id: one.id,
            probability: 'probability' in one && one.probability,
          })),
        };
  const version = typeof reply.model === 'string' ? withoutFolders(reply.model) : undefined;
  return {
    kind,
    request: JSON.parse(JSON.stringify(request, (_field, value: unknown) => inLines(value))),
    reply: { ...answer, usage: addUsage(reply.usage), version },
  };
}

/** The reply in a call's file, or `undefined` if it holds none of this kind. */
export function replyOf(kind: Call['kind'], { reply, model }: Stored): Reply | undefined {
  if (!isRecord(reply)) return undefined;
  const common = { usage: addUsage(reply.usage as Usage), model: String(reply.version ?? model) };
  if (kind === 'decision') return Array.isArray(reply.answers) ? { answers: reply.answers, ...common } : undefined;
  const lines = [reply.text].flat();
  return lines.every((line) => typeof line === 'string')
    ? { text: lines.join('\n'), finish: 'stop', ...common }
    : undefined;
}

// A text of several lines becomes a list of them, so that a diff shows the line that changed.
function inLines(value: unknown): unknown {
  return typeof value === 'string' && value.includes('\n') ? value.split('\n') : value;
}
