import type { Context, Evidence, Message } from '../core/context.js';
import { ConfigError } from '../core/errors.js';
import { isRecord } from '../core/record.js';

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

/** A turn of a conversation: `{ role, content }`, or a message of the AI SDK or LangChain.js. */
export type Turn =
  | { readonly role: string; readonly content?: unknown; readonly parts?: unknown }
  | { readonly type: string; readonly content: unknown };

const ROLES: Readonly<Record<string, string>> = { human: 'user', ai: 'assistant' };
const UNSPOKEN_PARTS = ['step-start', 'reasoning'];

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

/** A question as `input`; a conversation as `messages`, with the user's last turn as `input`. */
export function toRequest(request: unknown): Pick<Context, 'input' | 'messages'> {
  if (typeof request === 'string') return { input: request };
  if (!Array.isArray(request)) throw new ConfigError('given() takes a question, or a list of { role, content }.');
  const messages = Array.from(request, toMessage);
  return { messages, input: messages.findLast(({ role }) => role === 'user')?.content };
}

function toMessage(turn: unknown, index: number): Message {
  const { role, type, content, parts } = isRecord(turn) ? turn : ({} as Record<string, unknown>);
  const speaker = role ?? type;
  const said = parts ?? content;
  const what = `Turn ${index + 1} of the conversation`;
  if (typeof speaker !== 'string' || (typeof said !== 'string' && !Array.isArray(said))) {
    throw new ConfigError(`${what} must be { role, content }.`);
  }
  const texts = [said].flat().flatMap((part: unknown) => {
    if (typeof part === 'string') return part;
    if (isRecord(part) && UNSPOKEN_PARTS.includes(part.type as string)) return [];
    if (isRecord(part) && typeof part.text === 'string') return part.text;
    throw new ConfigError(`${what} has a part that is not text: leave it out, and give tool calls on their own.`);
  });
  return { role: Object.hasOwn(ROLES, speaker) ? (ROLES[speaker] as string) : speaker, content: texts.join('\n') };
}
