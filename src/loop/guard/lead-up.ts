import { type Action, type Context, type ToolCall, toContext } from '../../core/context.js';
import { callKey } from '../../judges/actions/calls.js';
import { type GivenContext, isPlain } from '../../text/conversation/context.js';
import { plainCall, readConversation } from '../../text/conversation/read.js';
import { toRequest } from '../request.js';

/**
 * What came before a proposed call. Messages that already hold the model's turn list the call itself with no result,
 * which would pass for an earlier try. Calls before it in that turn stay, since they may be running beside it.
 */
export function leadUpTo(
  action: Action & { readonly id?: unknown },
  given: GivenContext,
  toolFailed?: (call: ToolCall) => boolean,
): Context {
  const request = toRequest(given, 'check()');
  if (given.messages == null || isPlain(given.messages)) return request;
  const { calls, turns } = readConversation(given.messages, { toolFailed });
  const asked = turns.findLast(({ role }) => role === 'user')?.position ?? -1;
  const equal = calls.filter((call) => !call.answered && call.position > asked && callKey(call) === callKey(action));
  const own = equal.find(({ id }) => id !== undefined && id === action.id) ?? equal.at(-1);
  const before = calls.filter(({ answered, position }) => !own || answered || position < own.position);
  return toContext({ ...request, toolCalls: [...before.map(plainCall), ...(given.toolCalls ?? [])] });
}
