import { type Context, type Evidence, type Message, type ToolCall, toContext } from '../../core/context.js';
import { ConfigError } from '../../core/errors.js';
import { canonicalJson } from '../../core/fingerprint.js';
import { isRecord, withoutAbsent } from '../../core/record.js';
import { type Conversation, evidenceOf, plainCall, readConversation, type Turn } from './read.js';
import { UNANSWERED } from './results.js';

/** A context whose `messages` may be OpenAI's, Anthropic's, the AI SDK's or LangChain's. */
export interface GivenContext extends Omit<Context, 'messages' | 'evidence'> {
  readonly messages?: readonly (Message | object)[];
  /** Texts, or LangChain's documents. */
  readonly evidence?: readonly (Evidence | { readonly pageContent: string } | { readonly page_content: string })[];
}

export interface LogOptions {
  /** Judges the assistant's last reply even if the log goes on after it, as with the user's goodbye. */
  readonly lastReply?: boolean;
  /** The messages stood in the place of the request or the reply, so even plain ones are taken apart. */
  readonly isSplit?: boolean;
}

const CALL_KEYS = ['tool_calls', 'tool_call_id', 'function_call', 'tools_called', 'toolInvocations', 'parts'];

/** Messages of text alone are a context's own form, and reach judges and generators as they were given. */
export function isPlain(messages: unknown): messages is readonly Message[] {
  const isTurn = (message: unknown): boolean =>
    isRecord(message) &&
    typeof message.role === 'string' &&
    typeof message.content === 'string' &&
    CALL_KEYS.every((key) => message[key] == null);
  return Array.isArray(messages) && [...messages].every(isTurn);
}

/** A request that is still to be answered. A system message stays a message, since it is meant for the generator. */
export function readRequest(given: GivenContext): Context {
  if (given.messages == null || isPlain(given.messages)) return toContext(given as Context);
  const conversation = readConversation(given.messages);
  const [part] = conversation.omitted;
  if (part) {
    const type = JSON.stringify(part.type.slice(0, 40));
    throw new ConfigError(`messages[${part.index}] has a part of the type ${type}: only text can be judged here.`);
  }
  return joinedTo(given, conversation, []);
}

/** The context in which to judge a log, and its conversation. It has no `output` if the log awaits an answer. */
export function readLog(
  given: GivenContext,
  { lastReply, isSplit }: LogOptions = {},
): { readonly context: Context; readonly conversation?: Conversation } {
  if (given.messages == null) return { context: toContext(given as Context) };
  const conversation = readConversation(given.messages);
  const asked = conversation.turns.findLast(({ role }) => role === 'user');
  // Beside a request of its own, the messages are only what came before it.
  const isWhole = given.output == null && (given.input == null || given.input === asked?.content);
  const reply = isWhole ? replyIn(conversation, lastReply === true) : undefined;
  if (!reply && !isSplit && isPlain(given.messages)) return { context: toContext(given as Context), conversation };
  const last = conversation.turns.at(-1);
  const repeated = last?.role === 'assistant' && last.content === given.output ? [last] : [];
  const output = given.output ?? reply?.map(({ content }) => content).join('\n\n');
  return { context: joinedTo({ ...given, output }, conversation, reply ?? repeated), conversation };
}

/**
 * The context in which to judge a log of any protocol: the assistant's last reply as `output`, the question before it
 * as `input`, its tool calls with their results, and its system messages as evidence.
 *
 * @example await factsMatch().evaluate(fromMessages(result.messages));
 */
export function fromMessages(messages: readonly object[], more: Omit<GivenContext, 'messages'> = {}): Context {
  if (!Array.isArray(messages)) throw new ConfigError('fromMessages() needs a list of messages.');
  return readLog({ ...more, messages }, { isSplit: true }).context;
}

/** The turns of the reply. There are none if the assistant ended with a call and said nothing. */
function replyIn({ turns, calls, sources }: Conversation, lastReply: boolean): Turn[] | undefined {
  const said = turns.findLastIndex(({ role }) => role === 'assistant');
  const heard = Math.max(
    turns.findLast(({ role }) => role !== 'assistant' && role !== 'system')?.position ?? -1,
    sources.findLast(({ kind }) => kind === 'tool')?.position ?? -1,
    calls.reduce((latest, { answered }) => Math.max(latest, answered?.position ?? -1), -1),
  );
  const after = turns.filter(({ role, position }) => role === 'assistant' && position > heard);
  if (after.length > 0 || (calls.at(-1)?.position ?? -1) > heard) return after;
  if (!lastReply || (said < 0 && calls.length === 0)) return undefined;
  return said < 0 ? [] : turns.slice(said, said + 1);
}

function joinedTo(given: GivenContext, { turns, calls, sources }: Conversation, reply: readonly Turn[]): Context {
  const own = toContext({ ...given, messages: undefined } as Context);
  const isJudged = own.output !== undefined;
  const end = reply[0]?.position ?? Number.POSITIVE_INFINITY;
  const before = turns.filter(({ role, position }) => position < end && !(isJudged && role === 'system'));
  const last = before.findLast(({ role }) => role === 'user');
  const asked = own.input === undefined || own.input === last?.content ? last : undefined;
  const messages = before.filter((turn) => turn !== asked).map(({ role, content }) => ({ role, content }));
  // A call's result reaches the judges with the call, which also tells them whether it failed.
  const results = new Set(calls.map(({ answered }) => answered?.position));
  const found = sources.filter(({ kind, position }) => !results.has(position) && (isJudged || kind !== 'system'));
  // Azure AI lists the log's calls again, without their results.
  const keyOf = ({ name, arguments: args }: ToolCall): string => canonicalJson([name, args]);
  const logged = new Set(own.toolCalls?.length ? calls.map(keyOf) : []);
  const further = own.toolCalls?.filter((call) => call.result !== UNANSWERED || !logged.has(keyOf(call))) ?? [];
  return toContext(
    withoutAbsent({
      ...own,
      input: own.input ?? asked?.content,
      messages: messages.length > 0 ? messages : undefined,
      evidence: [...(own.evidence ?? []), ...evidenceOf(found)],
      toolCalls: [...calls.map(plainCall), ...further],
    }),
  );
}
