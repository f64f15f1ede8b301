import type { ToolCall } from '../../core/context.js';
import { ConfigError } from '../../core/errors.js';
import { canonicalJson } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import { parsedValue, UNANSWERED } from '../../text/conversation/results.js';

/** What a guarded tool gives in place of its result when it was not run. */
export interface Denial {
  /** Why it was not run, and what the agent should do instead. */
  readonly error: string;
  readonly decision: 'DENY' | 'HUMAN_REVIEW';
  /** The id under which a person was asked. */
  readonly approval?: string;
}

// The request may have arrived although its reply did not.
const NO_REPLY = /timed? ?-?out|ECONNRESET|EPIPE|connection reset|socket hang up|aborted|deadline exceeded/i;

/** The denial that stands as a call's result, if the guard did not run it. */
export function denialIn(result: unknown): Denial | undefined {
  const value = parsedValue(result);
  if (!isRecord(value) || typeof value.error !== 'string') return undefined;
  return value.decision === 'DENY' || value.decision === 'HUMAN_REVIEW' ? (value as unknown as Denial) : undefined;
}

/** Whether a call succeeded, or ended in a way that leaves this open. */
export function mayHaveActed({ ok, result }: ToolCall): boolean {
  if (denialIn(result)) return false;
  if (ok || result === UNANSWERED) return true;
  const said = isRecord(result) ? (result.error ?? result.message) : result;
  const text = isRecord(said) ? said.message : said;
  return typeof text === 'string' && NO_REPLY.test(text.slice(0, 500));
}

/** A call's arguments as a value, also where its protocol carried them as JSON text. */
export function argumentsOf(call: { readonly arguments?: unknown }): unknown {
  return parsedValue(call.arguments) ?? {};
}

/** The same text for calls of one tool with equal arguments, in whatever order. */
export function callKey(call: { readonly name: string; readonly arguments?: unknown }): string {
  return canonicalJson([call.name, argumentsOf(call)]);
}

/** What stands at a dotted path. A list on the way gives each of its items, and a missing field `undefined`. */
export function valuesAt(value: unknown, path: string): unknown[] {
  const step = (item: unknown, key: string): unknown[] => {
    if (Array.isArray(item)) return item.flatMap((inner) => step(inner, key));
    return [isRecord(item) && Object.hasOwn(item, key) ? item[key] : undefined];
  };
  return path.split('.').reduce<unknown[]>((found, key) => found.flatMap((item) => step(item, key)), [value]);
}

/** Throws `ConfigError` unless `value` is text that is not blank. */
export function requireName(what: string, value: unknown): asserts value is string {
  if (typeof value !== 'string' || value.trim() === '')
    throw new ConfigError(`${what} must be text that is not blank.`);
}
