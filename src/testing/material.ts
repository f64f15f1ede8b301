import type { Context, Evidence } from '../core/context.js';
import { ConfigError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import { isPlain } from '../text/conversation/context.js';
import { plainCall, readConversation } from '../text/conversation/read.js';

type Document =
  | Evidence
  | { readonly pageContent: string; readonly id?: string; readonly metadata?: object }
  | { readonly content: string; readonly id?: string | number };

/** A text, a retrieved document, a document with its score, or the result of the AI SDK's `rerank`. */
export type Source =
  | Document
  | readonly [Document, number]
  | { readonly document: Document }
  | { readonly rerankedDocuments: readonly Document[] };

/** A turn of a conversation: `{ role, content }`, or a message of OpenAI, Anthropic, the AI SDK or LangChain.js. */
export type Turn =
  | { readonly role: string; readonly content?: unknown; readonly parts?: unknown }
  | { readonly type: string; readonly content: unknown };

/** Sources as evidence. One that has no text is refused, since leaving it out would change the verdict. */
export function toEvidence(sources: unknown): Evidence[] {
  if (typeof sources === 'string') return [sources];
  if (Array.isArray(sources)) {
    const isScored = sources.length === 2 && typeof sources[1] === 'number';
    return isScored ? toEvidence(sources[0]) : Array.from(sources).flatMap(toEvidence);
  }
  const source = isRecord(sources) ? sources : {};
  if (typeof source.then === 'function') throw new ConfigError('The sources are a promise: await them.');
  const text = [source.text, source.pageContent, source.content].find((field) => typeof field === 'string');
  if (text !== undefined) {
    const origin = isRecord(source.metadata) ? source.metadata.source : undefined;
    const id = [source.id, origin].find((field) => typeof field === 'string' || typeof field === 'number');
    return [id === undefined ? { text } : { id: String(id), text }];
  }
  const inner = source.rerankedDocuments ?? source.document;
  if (inner != null) return toEvidence(inner);
  throw new ConfigError('A source has no text: give a string, or a document with text, pageContent or content.');
}

/** A question as `input`; a conversation as `messages` and `toolCalls`, with the user's last turn as `input`. */
export function toRequest(request: unknown): Pick<Context, 'input' | 'messages' | 'toolCalls'> {
  if (typeof request === 'string') return { input: request };
  if (!Array.isArray(request)) throw new ConfigError('given() takes a question, or a list of { role, content }.');
  const { turns, calls, omitted } = readConversation(request);
  if (omitted[0]) {
    throw new ConfigError(
      `Turn ${omitted[0].index + 1} of the conversation has a part that is not text: leave it out.`,
    );
  }
  const messages = isPlain(request)
    ? request.map(({ role, content }) => ({
        role: role === 'human' ? 'user' : role === 'ai' ? 'assistant' : role,
        content,
      }))
    : turns.map(({ role, content }) => ({ role, content }));
  const input = messages.findLast(({ role }) => role === 'user')?.content;
  return { messages, input, ...(calls.length > 0 && { toolCalls: calls.map(plainCall) }) };
}
