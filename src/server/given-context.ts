import type { Context } from '../core/context.js';
import { ConfigError } from '../core/errors.js';
import { leadUpTo } from '../loop/guard/lead-up.js';
import { isBlank } from '../text/characters.js';
import { type GivenContext, readLog, readRequest } from '../text/conversation/context.js';
import { Refusal } from './refusal.js';

/** A body's context, whatever protocol its messages are in. A log that ends in the assistant's reply gives `output`. */
export function logFrom(body: GivenContext): Context {
  return refusing(() => readLog(body).context);
}

/** The same for a request that is still to be answered. */
export function requestFrom(body: GivenContext): Context {
  const request = refusing(() => readRequest(body));
  const messages = request.messages?.map(({ role, content }) => ({ role, content }));
  if (isBlank(request.input ?? '') && (messages ?? []).every(({ content }) => isBlank(content))) {
    throw new Refusal(400, '"input" is missing or blank: send the request as text, or send "messages".');
  }
  // A protocol's other fields, such as a name, would be stored without being masked.
  return messages ? { ...request, messages } : request;
}

/** The same for a finished answer, in `output`, that is to be stored. It needs no question. */
export function submissionFrom(body: GivenContext): Context {
  const log = logFrom(body);
  return log.messages ? { ...log, messages: log.messages.map(({ role, content }) => ({ role, content })) } : log;
}

/** The same for what led up to a tool call. It needs no question either. */
export function leadUpFrom(action: Parameters<typeof leadUpTo>[0], body: GivenContext): Context {
  const request = refusing(() => leadUpTo(action, body));
  return { ...request, messages: request.messages?.map(({ role, content }) => ({ role, content })) };
}

/** What the library refuses as wrong use is the caller's fault. */
export function refusing<T>(read: () => T): T {
  try {
    return read();
  } catch (thrown) {
    throw thrown instanceof ConfigError ? new Refusal(400, thrown.message) : thrown;
  }
}
