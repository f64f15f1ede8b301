import { abortError } from '../core/deadline.js';
import { ConfigError } from '../core/errors.js';
import { addUsage, type Usage } from '../core/usage.js';
import {
  type CallOptions,
  type ChatModel,
  type ChatReply,
  type ChatRequest,
  type DecisionAnswer,
  type DecisionModel,
  type DecisionReply,
  type DecisionRequest,
  ModelError,
  type ModelTraits,
} from '../models/model.js';

/** One reply a call, in order, or a function that gives each. An `Error` is thrown. A list that runs out is an error. */
export type Script<Request, Reply> =
  | readonly (Reply | Error)[]
  | ((request: Request, call: CallOptions & { readonly index: number }) => Reply | Error | PromiseLike<Reply | Error>);

type Result = 'SATISFIED' | 'NOT_SATISFIED' | 'NOT_SURE';

/** A reply's text, some of its fields, or what to tell `modelJudge` or `relevant`: one result for all, or one for each. */
export type ScriptedChatReply =
  string | Partial<ChatReply> | { readonly results: Result | readonly Result[]; readonly reasoning?: string };

/** One probability for all questions, one (or a refusal) for each, or the reply's own fields. */
export type ScriptedDecisionReply =
  number | readonly (number | { readonly refusal: string })[] | Partial<DecisionReply>;

export interface ScriptedModelOptions extends Partial<Pick<ModelTraits, 'id' | 'fingerprint'>> {
  /** @internal Makes it pass for an embedded model. */
  readonly embedded?: ModelTraits['embedded'];
  /** What each reply reports, unless it has its own. Default: no tokens. */
  readonly usage?: Usage;
}

interface Recording<Request> {
  /** Every request so far, in order. */
  readonly requests: readonly Request[];
}

export interface ScriptedModel extends ChatModel, Recording<ChatRequest> {}

export interface ScriptedDecisionModel extends DecisionModel, Recording<DecisionRequest> {}

/**
 * A chat model for tests, which replies as told and records its requests. In a stream it writes word by word.
 *
 * @example scriptedModel(['A first draft.', new Error('down'), { results: ['SATISFIED', 'NOT_SATISFIED'] }])
 */
export function scriptedModel(
  script: Script<ChatRequest, ScriptedChatReply>,
  options: ScriptedModelOptions = {},
): ScriptedModel {
  const { id = 'scripted:chat', usage, ...traits } = options;
  const { requests, next } = play(id, script);
  async function chat(request: ChatRequest, options: CallOptions = {}): Promise<ChatReply> {
    const reply = await replyTo(request, options);
    const { signal, onText } = options;
    for (const word of (onText && reply.text.match(/\s*\S+|\s+/g)) || []) {
      if (signal?.aborted) throw abortError(signal);
      onText?.(word);
      await undefined;
    }
    return reply;
  }
  async function replyTo(request: ChatRequest, options: CallOptions): Promise<ChatReply> {
    const reply = await next(request, options);
    const defaults = { text: '', finish: 'stop', usage: addUsage(usage), model: id } as const;
    if (typeof reply === 'string') return { ...defaults, text: reply };
    if (!('results' in reply)) return { ...defaults, ...reply };
    const { results, reasoning = 'As scripted.' } = reply;
    const keys = Object.keys(request.schema?.properties ?? {});
    if (keys.join() === 'parts') {
      const parts = [results].flat().map((result, index) => ({ part: `part ${index + 1}`, reasoning, result }));
      return { ...defaults, text: JSON.stringify({ parts }) };
    }
    const answers = forEach(id, keys, results).map((result, index) => [keys[index], { reasoning, result }]);
    return { ...defaults, text: JSON.stringify(Object.fromEntries(answers)) };
  }
  return { id, ...traits, requests, chat };
}

/**
 * A decision model for tests, which gives the probabilities that it is told and records its requests.
 *
 * @example scriptedDecisionModel([0.9, [0.9, 0.2]])
 */
export function scriptedDecisionModel(
  script: Script<DecisionRequest, ScriptedDecisionReply>,
  options: ScriptedModelOptions = {},
): ScriptedDecisionModel {
  const { id = 'scripted:decision', usage, ...traits } = options;
  const { requests, next } = play(id, script);
  async function decide(request: DecisionRequest, options?: CallOptions): Promise<DecisionReply> {
    const reply = await next(request, options);
    const defaults = { answers: [], usage: addUsage(usage), model: id };
    if (typeof reply !== 'number' && !Array.isArray(reply)) return { ...defaults, ...reply };
    const ids = request.questions.map((question) => question.id);
    const answers = forEach<number | { refusal: string }>(id, ids, reply).map((answer, index) => ({
      id: ids[index],
      ...(typeof answer === 'number' ? { probability: answer } : answer),
    }));
    return { ...defaults, answers: answers as DecisionAnswer[] };
  }
  return { id, ...traits, requests, decide };
}

function play<Request, Reply>(
  id: string,
  script: Script<Request, Reply>,
): Recording<Request> & { next(request: Request, options?: CallOptions): Promise<Reply> } {
  if (typeof script !== 'function' && !Array.isArray(script)) {
    throw new ConfigError('A scripted model needs a list of replies, or a function that gives each.');
  }
  const requests: Request[] = [];
  return {
    requests,
    async next(request, { signal } = {}) {
      if (signal?.aborted) throw abortError(signal);
      const index = requests.push(request) - 1;
      const reply = typeof script === 'function' ? await script(request, { index, signal }) : script[index];
      if (reply == null) throw new ModelError('script', `${id} has no reply for call ${index + 1}: script one.`);
      if (reply instanceof Error) throw reply;
      return reply;
    },
  };
}

function forEach<T>(id: string, asked: readonly string[], given: T | readonly T[]): readonly T[] {
  if (!Array.isArray(given)) return asked.map(() => given as T);
  if (given.length === asked.length) return given;
  throw new ModelError('script', `${id} was asked for ${asked.length} answers, and its script has ${given.length}.`);
}
