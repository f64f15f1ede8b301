import { isRecord } from '../core/record.js';
import type { Usage } from '../core/usage.js';
import { ModelError } from './model.js';

/** The model that a fault is about. */
export interface FaultSubject {
  readonly id: string;
  /** Kept out of every message. */
  readonly apiKey?: string;
  /** Where the key is set, such as `OPENAI_API_KEY`. */
  readonly keyVariable?: string;
  /** The remedy for a server that cannot be reached, for a model that it does not have, and for a long prompt. */
  readonly ifUnreachable?: string;
  readonly ifNotFound?: string;
  readonly ifTooLong?: string;
}

export interface FaultDetails {
  readonly status?: number;
  /** The same request may succeed later. */
  readonly transient?: boolean;
  readonly retryAfterMs?: number;
  /** What the provider said, without keys. */
  readonly detail?: string;
  /** Tokens spent on a reply that could not be used. */
  readonly usage?: Usage;
}

export type ReplyHeaders = Readonly<Record<string, string | string[] | undefined>>;

/** A `ModelError` with what the wrappers need in order to retry or adapt. */
export class ProviderError extends ModelError {
  readonly details: FaultDetails;

  constructor(code: string, message: string, details: FaultDetails = {}) {
    super(code, message);
    this.details = details;
  }
}

export function isTransient(error: unknown): error is ProviderError {
  return error instanceof ProviderError && error.details.transient === true;
}

const MAX_DETAIL = 300;
const KEY_LIKE =
  /\b(?:sk-|AIza|gsk_|xai-|hf_)[\w*-]{8,}|(?<=\bBearer )[\w.*=+/-]{8,}|(?<=[?&](?:api[-_]?)?key=)[^\s&]+/g;
const TOO_LONG =
  /context[ _](?:length|window|size|limit)|(?:prompt|input) is too long|input token count|too many (?:input )?tokens|max_tokens_exceeded|(?:request|body|payload) (?:is )?too large/i;
const NO_CREDIT = /insufficient_quota|billing_hard_limit_reached|credit balance is too low|specified API usage limits/;

/** A provider's words, made fit for a message: one short line without keys or control characters. */
export function quotable(subject: FaultSubject, text: string): string {
  const line = withoutKey(text, subject.apiKey)
    .slice(0, 8 * MAX_DETAIL)
    .replace(KEY_LIKE, '[key]')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > MAX_DETAIL ? `${line.slice(0, MAX_DETAIL)}...` : line;
}

/** What an HTTP status other than success means, with the remedy. */
export function httpFault(subject: FaultSubject, status: number, headers: ReplyHeaders, body: string): ProviderError {
  // Providers echo part of a wrong key, in forms that no pattern covers.
  const detail = status === 401 ? '' : quotable(subject, errorText(body));
  const fault = (code: string, problem: string, remedy: string, transient = false): ProviderError =>
    new ProviderError(code, `${subject.id} ${problem} (HTTP ${status}${detail && `, "${detail}"`}): ${remedy}.`, {
      status,
      detail,
      transient,
      retryAfterMs: retryAfter(headers) ?? retryDelay(body),
    });

  if (status === 401 || status === 403 || (status === 400 && /API key not valid|API_KEY_INVALID/.test(body))) {
    return fault('unauthorized', 'refused access', `check ${subject.keyVariable ?? 'its API key'}`);
  }
  // Anthropic says this with a 400, OpenAI with a 429, and a stream with no status at all.
  if (status === 402 || NO_CREDIT.test(body)) {
    // The provider's words about the account are left out, since a caller can read why its run failed.
    const message = `${subject.id} has no credit left (HTTP ${status}): check the account's billing.`;
    return new ProviderError('quota_exhausted', message, { status });
  }
  if (status === 404) {
    return fault('model_not_found', 'was not found', subject.ifNotFound ?? "check the model's name and the base URL");
  }
  if (status === 429) return fault('rate_limited', 'is over its rate limit', 'wait, or lower the concurrency', true);
  if (status === 413 || TOO_LONG.test(detail)) {
    const remedy = subject.ifTooLong ?? 'send less, or use a model with a longer context';
    return fault('context_too_long', 'cannot take so much text', remedy);
  }
  if (status === 408 || (status >= 500 && status !== 501)) {
    return fault('unavailable', 'is unavailable', 'try again later', true);
  }
  if (status === 400 && /content_filter|content_policy_violation/.test(body)) {
    return fault('refusal', 'was stopped by a content filter', 'have a person look at the text');
  }
  if (status < 400) return fault('bad_request', 'redirected the request', 'set the base URL to the final address');
  return fault('bad_request', 'refused the request', 'check the model and its settings');
}

/** A connection that could not be made, or that broke. */
export function networkFault(subject: FaultSubject, cause: string): ProviderError {
  const remedy = subject.ifUnreachable ?? 'check the base URL, the network and any proxy';
  const message = `${subject.id} could not be reached (${quotable(subject, cause)}): ${remedy}.`;
  return new ProviderError('unreachable', message, { transient: true });
}

/** A successful response that is not what the protocol promises. */
export function protocolFault(subject: FaultSubject, problem: string): ProviderError {
  const message = `${subject.id} sent no usable reply (${quotable(subject, problem)}): check the base URL and the server.`;
  return new ProviderError('invalid_reply', message);
}

function withoutKey(text: string, key: string | undefined): string {
  if (!key) return text;
  // A stand-in key such as "x" is also part of ordinary words, which must stay readable.
  if (/^\w{1,7}$/.test(key)) return text.replace(new RegExp(`\\b${key}\\b`, 'g'), '[key]');
  return text.replaceAll(key, '[key]');
}

/** The innermost cause: a gateway such as OpenRouter, and Ollama too, wrap the body that they were sent. */
function errorText(body: string): string {
  try {
    // Google's route for OpenAI's protocol sends a list of one.
    const [parsed]: unknown[] = [JSON.parse(body)].flat();
    const error = isRecord(parsed) ? (parsed.error ?? parsed) : parsed;
    if (typeof error === 'string') return errorText(error);
    if (!isRecord(error) || typeof error.message !== 'string') return body;
    const { message, param, metadata } = error;
    const raw = isRecord(metadata) && metadata.raw;
    if (raw) return errorText(typeof raw === 'string' ? raw : JSON.stringify(raw));
    return typeof param === 'string' && !message.includes(param) ? `${param}: ${message}` : message;
  } catch {
    return body;
  }
}

/** The wait that a reply's headers ask for, in milliseconds. */
export function retryAfter(headers: ReplyHeaders): number | undefined {
  const [ms = '', value = ''] = ['retry-after-ms', 'retry-after'].map((name) => [headers[name]].flat()[0]?.trim());
  const amount = /^\d+(\.\d+)?$/;
  if (amount.test(ms)) return Number(ms);
  if (amount.test(value)) return Number(value) * 1000;
  const date = /^[a-z]{3}/i.test(value) ? Date.parse(value) : Number.NaN;
  return Number.isNaN(date) ? quotaReset(String(headers.ratelimit ?? '')) : Math.max(0, date - Date.now());
}

/** `RateLimit: "api";r=0;t=55` lists quotas. Only one with no request remaining is a reason to wait. */
function quotaReset(header: string): number | undefined {
  const spent = header.split(',').filter((quota) => /;\s*r=0\s*(?:;|$)/.test(quota));
  const seconds = spent.flatMap((quota) => /;\s*t=(\d+)/.exec(quota)?.[1] ?? []).map(Number);
  return seconds.length > 0 ? Math.max(...seconds) * 1000 : undefined;
}

/** Google gives the wait among an error's details. */
function retryDelay(body: string): number | undefined {
  const seconds = /"retryDelay\\?":\s*\\?"(\d+(?:\.\d+)?)s/.exec(body)?.[1];
  return seconds === undefined ? undefined : Number(seconds) * 1000;
}
