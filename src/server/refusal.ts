import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { VeridictError } from '../core/errors.js';

/** A request that is answered with this status, these headers and `{ message }`. */
export class Refusal extends Error {
  readonly status: ContentfulStatusCode;
  readonly headers: Readonly<Record<string, string>>;

  constructor(status: ContentfulStatusCode, message: string, headers: Readonly<Record<string, string>> = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export function retryAfter(seconds: number): Record<string, string> {
  return { 'retry-after': String(Math.max(1, Math.ceil(seconds))) };
}

/** How to answer anything that a route threw. From 500 up, the cause is for the log and not for the caller. */
export function refusalOf(thrown: unknown): Refusal {
  if (thrown instanceof Refusal) return thrown;
  const { code, message } = thrown instanceof VeridictError ? thrown : { code: '', message: '' };
  switch (code) {
    case 'config':
    case 'cancelled':
      return new Refusal(400, message);
    case 'not_found':
      return new Refusal(404, message);
    case 'already_decided':
    case 'not_now':
    case 'key_reused':
      return new Refusal(409, message);
    case 'queue_full':
      return new Refusal(429, message, retryAfter(5));
    case 'store_unavailable':
    case 'store_failed':
      return new Refusal(
        503,
        'The store is not available, and no answer is given without it: try again.',
        retryAfter(2),
      );
    default:
      return new Refusal(500, "The server failed: see the server's log.");
  }
}
