import type { Context } from '../core/context.js';
import { withDeadline } from '../core/deadline.js';
import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { canonicalJson } from '../core/fingerprint.js';
import { isRecord } from '../core/record.js';
import { plainCall } from '../text/conversation/read.js';
import { parsedValue } from '../text/conversation/results.js';

export interface Connection {
  /** The address that `veridict serve` prints. */
  readonly url: string;
  readonly key?: string;
  /** The function that was given these, for messages. */
  readonly owner: string;
  /** The code of a fault. */
  readonly code: string;
  readonly timeoutMs: number;
}

export interface Posting {
  readonly body: object;
  /** A field of text by which the reply is known. */
  readonly expects: string;
  readonly idempotencyKey?: string;
  readonly signal?: AbortSignal;
}

/** Gives a function that posts to a path under a running service's `/v1/`, and rejects unless the service took it. */
export function connectTo(
  connection: Connection,
): (path: string, posting: Posting) => Promise<Record<string, unknown>> {
  const { url, key, owner, code, timeoutMs } = connection;
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password) {
    throw new ConfigError(`${owner} needs the service's url: an http or https address with no password in it.`);
  }
  if (key !== undefined && !(typeof key === 'string' && /^[!-~]+$/.test(key.trim()))) {
    throw new ConfigError(`The key of ${owner} must be a caller's key from VERIDICT_API_KEYS, without its name.`);
  }
  const base = address.origin + address.pathname.replace(/(?:\/v1)?\/*$/, '');
  return async (path, { body, expects, idempotencyKey, signal }) => {
    const headers = {
      'content-type': 'application/json',
      ...(key && { authorization: `Bearer ${key.trim()}` }),
      ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
    };
    const send = async (inner: AbortSignal): Promise<[number, unknown]> => {
      const init = { method: 'POST', headers, body: canonicalJson(body), redirect: 'manual', signal: inner } as const;
      const response = await fetch(`${base}/v1/${path}`, init).catch((thrown: Error) => {
        throw new VeridictError(code, `The service at ${base} cannot be reached: ${messageOf(thrown.cause ?? thrown)}`);
      });
      return [response.status, parsedValue(await response.text())];
    };
    const [status, reply] = await withDeadline(send, { what: 'The service', timeoutMs, signal });
    if (status === 200 && isRecord(reply) && typeof reply[expects] === 'string') return reply;
    const said = isRecord(reply) && typeof reply.message === 'string' ? reply.message : 'Is this a Veridict service?';
    throw new VeridictError(code, `The service at ${base} answered ${status}. ${said}`);
  };
}

/** A context as the service's routes take it. They refuse any other field. */
export function sentContext({ input, messages, evidence, toolCalls, metadata }: Context): object {
  return {
    input,
    messages: messages?.map(({ role, content }) => ({ role, content })),
    evidence: evidence?.map((piece) => (typeof piece === 'string' ? piece : { id: piece.id, text: piece.text })),
    toolCalls: toolCalls?.map(plainCall),
    metadata,
  };
}
