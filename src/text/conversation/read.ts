import type { Context, Evidence, Message, ToolCall } from '../../core/context.js';
import { ConfigError } from '../../core/errors.js';
import { isRecord, withoutAbsent } from '../../core/record.js';
import { isBlank } from '../characters.js';
import { listedCall, type Piece, piecesOf, type Result } from './protocols.js';
import { parsedValue, reportsError, UNANSWERED } from './results.js';

/** Where something stands in a conversation. */
interface Place {
  /** Its message's index in the list that was read. */
  readonly index: number;
  /** Orders turns, calls, results and sources among each other, even within one message. */
  readonly position: number;
}

/** What someone said. The role is `system`, `user` or `assistant`, unless the log has roles of its own. */
export interface Turn extends Message, Place {}

/** A tool call with its result. One that has none counts as failed. */
export interface PlacedCall extends ToolCall, Place {
  readonly id?: string;
  /** Where its result stands. */
  readonly answered?: Place;
}

/** What an answer may rely on: a system message, an attached document or a tool's result. */
export interface Source extends Place {
  readonly kind: 'system' | 'document' | 'tool';
  readonly text: string;
}

/** A conversation in no protocol's terms. */
export interface Conversation {
  /** Without those that are blank. */
  readonly turns: readonly Turn[];
  readonly calls: readonly PlacedCall[];
  readonly sources: readonly Source[];
  /** Parts that are not text, such as images. */
  readonly omitted: readonly { readonly index: number; readonly type: string }[];
  /** The indexes of the messages with a result that answers no call. */
  readonly unpaired: readonly number[];
}

export interface ConversationOptions {
  /** What a fault's message calls the list. Default: `messages`. */
  readonly name?: string;
  /** Whether a call failed although its protocol did not flag it. It replaces `reportsError`. */
  readonly toolFailed?: (call: ToolCall) => boolean;
}

/**
 * Reads OpenAI's chat messages or Responses items, or Anthropic's, the AI SDK's or LangChain's messages. Throws
 * `ConfigError` naming a message that it cannot read.
 */
export function readConversation(messages: unknown, options: ConversationOptions = {}): Conversation {
  const { name = 'messages', toolFailed = (call) => reportsError(call) } = options;
  if (!Array.isArray(messages)) throw new ConfigError(`${name} must be a list of messages, such as { role, content }.`);
  const turns: Turn[] = [];
  const calls: PlacedCall[] = [];
  const sources: Source[] = [];
  const omitted: Conversation['omitted'][number][] = [];
  const unpaired: number[] = [];
  const waiting = waitingCalls();
  let position = 0;

  function answer(piece: Result, place: Place): void {
    const text = typeof piece.value === 'string' ? piece.value : (JSON.stringify(piece.value) ?? '');
    if (!isBlank(text)) sources.push({ kind: 'tool', text, ...place });
    let at = waiting.take(piece);
    if (at === undefined) {
      unpaired.push(place.index);
      if (typeof piece.name !== 'string') return;
      at = calls.push({ name: piece.name, ok: false, ...place }) - 1;
    }
    const call = { ...(calls[at] as PlacedCall), result: parsedValue(piece.value), ok: true, answered: place };
    calls[at] = { ...call, ok: !piece.failed && !toolFailed(plainCall(call)) };
  }

  for (const [index, message] of [...messages].entries()) {
    for (const piece of joined(readPieces(message, `${name}[${index}]`))) {
      const place = { index, position: position++ };
      if (piece.kind === 'omitted') omitted.push({ index, type: piece.type });
      else if (piece.kind === 'document') sources.push({ kind: 'document', text: piece.text, ...place });
      else if (piece.kind === 'result') answer(piece, place);
      else if (piece.kind === 'call') {
        const id = piece.id == null ? undefined : String(piece.id);
        const made = { id, name: String(piece.name), arguments: parsedValue(piece.arguments) };
        waiting.add(made, calls.length);
        calls.push(withoutAbsent({ ...made, result: UNANSWERED, ok: false, ...place }));
      } else if (!isBlank(piece.text)) {
        turns.push({ role: piece.role, content: piece.text, ...place });
        if (piece.role === 'user') waiting.endStep();
        if (piece.role === 'system') sources.push({ kind: 'system', text: piece.text, ...place });
      }
    }
  }
  return { turns, calls, sources, omitted, unpaired };
}

function readPieces(message: unknown, name: string): Piece[] {
  try {
    return piecesOf(message);
  } catch (thrown) {
    throw thrown instanceof ConfigError ? new ConfigError(`${name} ${thrown.message}.`) : thrown;
  }
}

/** A message's text parts are one turn, unless a call stands between them. */
function joined(pieces: readonly Piece[]): Piece[] {
  const all: Piece[] = [];
  let open: { kind: 'text'; role: string; text: string } | undefined;
  for (const piece of pieces) {
    if (piece.kind !== 'text') {
      if (piece.kind === 'call' || piece.kind === 'result') open = undefined;
      all.push(piece);
    } else if (open) open.text += `\n${piece.text}`;
    else {
      open = { ...piece };
      all.push(open);
    }
  }
  return all;
}

interface WaitingCalls {
  add(call: { readonly id?: string; readonly name: string }, at: number): void;
  take(result: Result): number | undefined;
  endStep(): void;
}

/** Finds a result's call by its id or, where a log has none, by the tool's name or the order. */
function waitingCalls(): WaitingCalls {
  const queues = new Map<string, { batch: number; calls: number[]; next: number }>();
  const taken = new Set<number>();
  let batch = 0;
  return {
    add({ id, name }, at) {
      for (const key of [`id ${id}`, `name ${name}`, 'any']) {
        // Servers use an id again, so an earlier step's call that was never answered must not get this one's result.
        if (queues.get(key)?.batch !== batch) queues.set(key, { batch, calls: [], next: 0 });
        queues.get(key)?.calls.push(at);
      }
    },
    take({ id, name }) {
      batch++;
      const queue = queues.get(id != null ? `id ${id}` : typeof name === 'string' ? `name ${name}` : 'any');
      while (queue && queue.next < queue.calls.length) {
        const at = queue.calls[queue.next++] as number;
        if (taken.has(at)) continue;
        taken.add(at);
        return at;
      }
      return undefined;
    },
    endStep: () => void batch++,
  };
}

/** A call without its id and its place. */
export function plainCall({ name, arguments: args, result, ok }: ToolCall): ToolCall {
  return withoutAbsent({ name, arguments: args, result, ok });
}

/** A tool's name, or a call in any protocol's form, as `{ name, arguments }`. Anything else stays as it is. */
export function readExpectedCall(given: unknown): unknown {
  if (!isRecord(given)) return typeof given === 'string' ? { name: given } : given;
  const { name, arguments: args } = listedCall(given);
  return withoutAbsent({ name, arguments: parsedValue(args) });
}

/** A call listed outside any message. Without `ok` its result tells, and one with no result bears nothing out. */
export function readCall(given: unknown): unknown {
  if (typeof given === 'string') return { name: given, result: UNANSWERED, ok: false };
  if (!isRecord(given) || given.ok != null) return given;
  const call = readExpectedCall(given) as { name: string };
  const result = parsedValue(given.result ?? given.output);
  const ok = result != null && !given.error && !reportsError({ ...call, result });
  return { ...call, result: result ?? given.error ?? UNANSWERED, ok };
}

/** The conversation as it stood just before a position, such as a call's. A result that came later is not yet known. */
export function conversationBefore(conversation: Conversation, position: number): Conversation {
  const earlier = (place?: Place): boolean => place !== undefined && place.position < position;
  return {
    ...conversation,
    turns: conversation.turns.filter(earlier),
    calls: conversation.calls.filter(({ answered }) => earlier(answered)),
    sources: conversation.sources.filter(earlier),
  };
}

/**
 * What judges see of a request: the user's last turn as `input`, the other turns as `messages`, the calls, and the
 * sources as evidence. Nothing that the user or the assistant said counts as evidence.
 */
export function requestOf({ turns, calls, sources }: Conversation): Context {
  const asked = turns.findLast(({ role }) => role === 'user');
  const messages = turns
    .filter((turn) => turn !== asked && turn.role !== 'system')
    .map(({ role, content }) => ({ role, content }));
  return withoutAbsent({
    input: asked?.content,
    evidence: evidenceOf(sources),
    toolCalls: calls.map(plainCall),
    messages: messages.length > 0 ? messages : undefined,
  });
}

/** Each source as evidence, under an id that names its message. */
export function evidenceOf(sources: readonly Source[]): Evidence[] {
  const counts = new Map<number, number>();
  return sources.map(({ kind, index, text }) => {
    const count = (counts.get(index) ?? 0) + 1;
    counts.set(index, count);
    return { id: `${kind}-${index}${count > 1 ? `.${count}` : ''}`, text };
  });
}
