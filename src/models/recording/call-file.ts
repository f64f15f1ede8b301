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
    value == null ? [] : [[field, JSON.stringify(value, field === 'messages' ? withoutVendorFields : undefined)]],
  );
  return fingerprintOf(kind, weights, Object.fromEntries(fields)).slice(0, 24);
}

// They only echo an earlier reply, and some clients drop them.
function withoutVendorFields(field: string, value: unknown): unknown {
  return field === 'vendorFields' ? undefined : value;
}

/** A call's file. The request is there for people to read: only the file's name is used to find it. */
export function toStored({ kind, request }: Call, reply: Reply): Stored {
  const answer = kind === 'chat' ? chatFields(reply as ChatReply) : decisionFields(reply as DecisionReply);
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
  if (!lines.every((line) => typeof line === 'string')) return undefined;
  const chat = { text: lines.join('\n'), finish: reply.finish === 'length' ? 'length' : 'stop', ...common } as const;
  const { toolCalls, vendorFields } = reply;
  if (Array.isArray(toolCalls)) return { ...chat, toolCalls, ...(isRecord(vendorFields) && { vendorFields }) };
  if (!Array.isArray(reply.logprobs)) return chat;
  // JSON writes the logprob of an impossible token as null.
  const logprobs = reply.logprobs.map((entry) =>
    entry?.logprob === null ? { ...entry, logprob: Number.NEGATIVE_INFINITY } : entry,
  );
  return { ...chat, logprobs };
}

function chatFields({ text, finish, logprobs, toolCalls, vendorFields }: ChatReply): Stored {
  return { text: inLines(text), finish: finish === 'stop' ? undefined : finish, logprobs, toolCalls, vendorFields };
}

function decisionFields({ answers }: DecisionReply): Stored {
  return { answers: answers.map((one) => ({ id: one.id, probability: 'probability' in one && one.probability })) };
}

// A text of several lines becomes a list of them, so that a diff shows the line that changed.
function inLines(value: unknown): unknown {
  return typeof value === 'string' && value.includes('\n') ? value.split('\n') : value;
}
