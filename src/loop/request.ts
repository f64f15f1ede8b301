import { CONTEXT_KEYS, type Context } from '../core/context.js';
import { identifyCriteria } from '../core/criterion.js';
import { ConfigError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import { type GivenContext, readRequest } from '../text/conversation/context.js';

/** A caller's request, checked. `what` names the function that was given it. */
export function toRequest(given: GivenContext, what: string): Context {
  if (!isRecord(given as unknown))
    throw new ConfigError(`${what} takes its request as an object, such as { input, evidence }.`);
  const request = readRequest(given);
  // The judges would not see a misnamed field, and could pass what it refutes.
  const unknown = Object.keys(request).find((key) => !CONTEXT_KEYS.includes(key));
  if (unknown !== undefined) {
    throw new ConfigError(
      `A request has no field "${unknown}": use input, evidence, messages or toolCalls, and metadata for your own data.`,
    );
  }
  identifyCriteria(request.criteria ?? []);
  return request;
}
