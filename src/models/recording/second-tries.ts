import { canonicalJson } from '../../core/fingerprint.js';
import type { ChatRequest } from '../model.js';
import type { Call } from './call-file.js';

const MOST_WAITING = 1000;

/**
 * A judge asks once more after an unreadable or cut-off reply, with a reminder of the schema or with more room. The bad
 * reply is not recorded, so the good one must be filed under the first request, which is the one that replay will get.
 */
export interface SecondTries {
  expectAfter(first: Call): void;
  /** The call that this one repeats, if any. Each is given out once. */
  claimFirst(call: Call): Call | undefined;
}

export function secondTries(): SecondTries {
  const waiting: ChatRequest[] = [];
  return {
    expectAfter(first) {
      if (first.kind === 'chat' && waiting.push(first.request) > MOST_WAITING) waiting.shift();
    },
    claimFirst(call) {
      const index = call.kind === 'chat' ? waiting.findIndex((first) => repeats(call.request, first)) : -1;
      return index < 0 ? undefined : { kind: 'chat', request: waiting.splice(index, 1)[0] as ChatRequest };
    },
  };
}

function repeats(second: ChatRequest, first: ChatRequest): boolean {
  const [was = '', is = ''] = [first, second].map(({ messages }) => messages.at(-1)?.content);
  const isReminder = is !== was && is.startsWith(was) && is.endsWith(JSON.stringify(first.schema));
  const hasMoreRoom = is === was && (second.maxOutputTokens ?? 0) > (first.maxOutputTokens ?? 0);
  return (isReminder || hasMoreRoom) && theRest(first) === theRest(second);
}

function theRest(request: ChatRequest): string {
  return canonicalJson({ ...request, messages: request.messages.slice(0, -1), maxOutputTokens: undefined });
}
