import type { Action, Evidence } from '../core/context.js';
import { isRecord } from '../core/record.js';
import { addUsage, type Usage } from '../core/usage.js';
import { type Call, ledger } from './calls.js';
import {
  AWAITS_APPROVAL,
  asText,
  failed,
  fieldsOf,
  MODEL_REFUSED,
  type Reading,
  recordsOf,
  STILL_CALLING,
  type Stop,
  stopOfFinish,
  unreadable,
} from './reading.js';

type Fields = Record<string, unknown>;

const ANSWER_KEYS = ['answer', 'output', 'result', 'response', 'generation', 'text'];
// At a limit, LangChain can end a run with a message of its own in the model's name.
const GAVE_UP =
  /^(?:Sorry, need more steps|Model call limits exceeded|Model call failed after|(?:'.+' t|T)ool call limit reached|Agent stopped due to)/;

/** Reads an agent's state, a message, a string or a chain's object. `direct` names the tools that may end a run. */
export function readLangChain(result: unknown, direct: readonly unknown[]): Reading {
  if (result == null) throw unreadable('what invoke() returns');
  const state = fieldsOf(result);
  const messages = recordsOf(isMessage(result) ? [result] : (state.messages ?? result)).filter(isMessage);
  const reading = messages.length > 0 ? readMessages(messages, state, direct) : readChain(result);
  const documents = [...Object.values(state), result].flatMap(documentsIn);
  return {
    ...reading,
    evidence: [...(reading.evidence ?? []), ...documents],
    ...('__interrupt__' in state && {
      stop: AWAITS_APPROVAL,
      paused: interruptsIn(state).flatMap(({ calls }) => calls),
    }),
  };
}

/** The human-in-the-loop middleware lists calls. Any other interrupt stands as one call named `interrupt`. */
function interruptsIn(state: Fields): { id: string; calls: Action[]; listsCalls: boolean }[] {
  return recordsOf(state.__interrupt__).map(({ id, value }) => {
    const listed = recordsOf(fieldsOf(value).actionRequests).map(({ name, args }) => ({
      name: String(name),
      arguments: args,
    }));
    const listsCalls = listed.length > 0;
    return { id: String(id), calls: listsCalls ? listed : [{ name: 'interrupt', arguments: { value } }], listsCalls };
  });
}

/** The `resume` of a `Command` that answers a state's interrupts. */
export function resumeValue(state: unknown, answers: readonly (true | string)[]): Fields {
  const left = [...answers];
  const values = interruptsIn(fieldsOf(state)).map(({ id, calls, listsCalls }) => {
    const own = left.splice(0, calls.length);
    const decisions = own.map((message) => (message === true ? { type: 'approve' } : { type: 'reject', message }));
    return [id, listsCalls ? { decisions } : own[0] === true];
  });
  return Object.fromEntries(values);
}

function readChain(result: unknown): Reading {
  const state = fieldsOf(result);
  const isWrapper = 'input' in state || 'question' in state || Object.values(state).some(isDocumentList);
  const key = ANSWER_KEYS.find((candidate) => state[candidate] != null);
  if (!key && holdsNoAnswer(state)) {
    return { stop: failed(`The run ended without an answer${state.error ? `: ${errorText(state.error)}` : '.'}`) };
  }
  // An object that neither echoes the request nor holds documents is itself a structured answer.
  const answer = key && (isWrapper || Object.keys(state).length === 1) ? state[key] : result;
  if (isMessage(answer)) return readMessages([answer], {}, []);
  const isEmpty = typeof result === 'object' && Object.keys(result ?? {}).length === 0;
  if (answer === result && (isEmpty || 'messages' in state || [result, ...Object.values(state)].some(isDocumentList))) {
    throw unreadable(`an object with the answer under one of ${ANSWER_KEYS.join(', ')}`);
  }
  const output = asText(answer);
  return { output, stop: gaveUp(output) };
}

/** Whether a state has a place for an answer or an error, and beside that only the request. */
function holdsNoAnswer(state: Fields): boolean {
  const others = Object.keys(state).filter((key) => key !== 'input' && key !== 'question');
  return others.length > 0 && others.every((key) => key === 'error' || ANSWER_KEYS.includes(key));
}

function errorText(error: unknown): string | undefined {
  return error instanceof Error ? error.message : asText(error);
}

function readMessages(all: readonly Fields[], state: Fields, direct: readonly unknown[]): Reading {
  // A thread's state holds its earlier turns too.
  const turn = all.slice(all.findLastIndex((message) => typeOf(message) === 'human') + 1);
  const last = turn.at(-1) ?? {};
  const replies = turn.filter((message) => typeOf(message) === 'ai');
  const structured = asText(state.structuredResponse);
  const calls = callsIn(turn);
  // A structured answer can travel as a call to a tool that does not exist, whose result has no status.
  const carrier = turn.at(-2);
  if (structured !== undefined && carrier?.content === structured && carrier.status === undefined) calls.pop();
  const endsDirectly = typeOf(last) === 'tool' && direct.includes(last.name) && last.status !== 'error';
  const calling = typeOf(last) === 'tool' ? !endsDirectly : requestsIn(last).length > 0;
  const output = structured ?? textOf(last);
  return {
    output,
    calls,
    evidence: turn.flatMap(({ artifact }) => documentsIn(artifact)),
    usage: addUsage(...replies.map(usageOf)),
    stop: stopOf(last) ?? (calling ? STILL_CALLING : last.usage_metadata ? undefined : gaveUp(textOf(last))),
  };
}

function callsIn(turn: readonly Fields[]): Call[] {
  const calls = ledger();
  for (const message of turn) {
    for (const { id, name, args } of requestsIn(message)) calls.open(id, name, args);
    if (typeOf(message) === 'tool') calls.close(message.tool_call_id, message.content, message.status !== 'error');
  }
  return calls.calls();
}

function requestsIn({ tool_calls, invalid_tool_calls }: Fields): Fields[] {
  return [...recordsOf(tool_calls), ...recordsOf(invalid_tool_calls)];
}

function gaveUp(text = ''): Stop | undefined {
  return GAVE_UP.test(text) ? failed(text) : undefined;
}

/** How a model's message ended, from whichever field its provider uses. */
export function stopOf(message: Fields, generationInfo?: unknown): Stop | undefined {
  const about = {
    ...fieldsOf(message.additional_kwargs),
    ...fieldsOf(message.response_metadata),
    ...fieldsOf(generationInfo),
  };
  if (about.refusal || recordsOf(message.content).some(({ type }) => type === 'refusal')) return MODEL_REFUSED;
  if (about.status === 'incomplete') return stopOfFinish(fieldsOf(about.incomplete_details).reason ?? about.status);
  return stopOfFinish(
    about.finish_reason ?? about.stop_reason ?? about.finishReason ?? about.stopReason ?? about.done_reason,
  );
}

export function usageOf({ usage_metadata }: Fields): Usage {
  const { input_tokens, output_tokens } = fieldsOf(usage_metadata);
  return addUsage({ inputTokens: Number(input_tokens), outputTokens: Number(output_tokens) });
}

/** A message's text blocks, without those of reasoning. */
function textOf({ content }: Fields): string {
  if (typeof content === 'string') return content;
  return recordsOf(content)
    .flatMap(({ type, text, thought }) => (type === 'text' && !thought ? [text] : []))
    .join('');
}

/** Retrieved documents as evidence. */
export function documentsIn(value: unknown): Evidence[] {
  return recordsOf(value).flatMap(({ pageContent: text, id, metadata }) => {
    if (typeof text !== 'string') return [];
    const name = id ?? fieldsOf(metadata).source;
    return [typeof name === 'string' ? { id: name, text } : { text }];
  });
}

function isDocumentList(value: unknown): boolean {
  return documentsIn(value).length > 0;
}

export function isMessage(value: unknown): value is Fields {
  return isRecord(value) && 'content' in value && ['human', 'ai', 'tool', 'system'].includes(String(typeOf(value)));
}

function typeOf(message: Fields): unknown {
  return typeof message._getType === 'function' ? message._getType() : message.type;
}
