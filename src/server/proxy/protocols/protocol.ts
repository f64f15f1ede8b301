import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { isRecord } from '../../../core/record.js';
import type { Usage } from '../../../core/usage.js';
import type { ChatReply } from '../../../models/model.js';
import type { CompletionRequest } from './chat-request.js';

/** What the assistant says. */
export interface Said extends Pick<ChatReply, 'toolCalls' | 'vendorFields'> {
  readonly content?: string;
  readonly refusal?: string;
  readonly finish: 'stop' | 'length' | 'content_filter' | 'tool_calls';
}

/** How far a reply was checked. The headers say the same, but many clients hide those. */
export interface Mark {
  readonly runId: string;
  readonly policy: string;
  readonly mode: 'enforce' | 'shadow';
  readonly status: string;
  readonly reason?: string;
  readonly fallback?: true;
  /** The ids of the tool calls that wait for a person. */
  readonly pending?: readonly string[];
}

/** What is known of a reply before its end. */
export interface Opening {
  readonly model: string;
  readonly mark: Mark;
}

export interface Completion extends Said, Opening {
  readonly usage: Usage;
}

/** An error in OpenAI's terms. */
export interface Failure {
  readonly status: ContentfulStatusCode;
  readonly type: string;
  readonly code: string | null;
  readonly message: string;
}

/** Sends one server-sent event. */
export type Send = (data: object | '[DONE]', name?: string) => void;

export interface Events {
  text(piece: string): void;
  /** Its content has all been given to `text`. */
  end(completion: Completion): void;
  fail(failure: Failure, mark: Mark): void;
}

/** One request in one of the protocols. Each is served as the chat completion that asks the same. */
export interface Dialogue {
  readonly request: CompletionRequest;
  body(completion: Completion): object;
  /** Sends the opening events, and gives the means to send the rest. */
  stream(send: Send, opening: Opening): Events;
  error(failure: Failure, mark?: Mark): object;
}

export function openAiError({ status: _, ...error }: Failure, mark?: Mark): object {
  return { error: { ...error, param: null }, veridict: mark };
}

const SEAL = 'veridict:';

/** Vendors' fields by call, and under '' those of the message. */
export type Unsealed = Readonly<Record<string, object | undefined>>;

/** A reply's vendors' fields as one opaque text, for a protocol whose clients send only such a thing back. */
export function seal({ vendorFields, toolCalls = [] }: Said): string | undefined {
  const fields = JSON.stringify(
    Object.fromEntries([['', vendorFields], ...toolCalls.map((call) => [call.id, call.vendorFields])]),
  );
  return fields === '{}' ? undefined : SEAL + Buffer.from(fields).toString('base64');
}

/** A text that another server sealed means nothing to the generator, and gives no fields. */
export function unseal(sealed: unknown): Unsealed {
  if (typeof sealed !== 'string' || !sealed.startsWith(SEAL)) return {};
  try {
    const fields: unknown = JSON.parse(Buffer.from(sealed.slice(SEAL.length), 'base64').toString());
    return isRecord(fields) ? (fields as Unsealed) : {};
  } catch {
    return {};
  }
}
