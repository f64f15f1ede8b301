import { timeLeft, withDeadline } from '../core/deadline.js';
import { ConfigError } from '../core/errors.js';
import { addUsage, type Usage } from '../core/usage.js';
import {
  type CallOptions,
  type DecisionAnswer,
  type DecisionModel,
  type DecisionQuestion,
  type DecisionReply,
  type DecisionRequest,
  ModelError,
} from './model.js';
import { ProviderError, quotable } from './provider-error.js';

/** The most that one request may hold. */
export interface RequestLimits {
  readonly questions: number;
  readonly bytes?: number;
}

/** Ollama's limits, for a protocol whose server may be anyone's. */
export const SMALLEST_SERVER: RequestLimits = { questions: 64, bytes: 64 * 1024 };

// Room for what a protocol adds: the model's name, and each question's field names.
const ENVELOPE_BYTES = 512;
const QUESTION_BYTES = 64;

type Questions = readonly DecisionQuestion[];

/**
 * Asks as many requests as the limits call for, each with the whole state, and joins their answers. A request that
 * the server still finds too long is halved. The first fault ends the others.
 */
export function withSplitting(model: DecisionModel, limits: RequestLimits): DecisionModel {
  async function decide(request: DecisionRequest, options: CallOptions = {}): Promise<DecisionReply> {
    requireDistinctIds(request.questions);
    const replies: DecisionReply[] = [];
    const spent = (): Usage => replies.reduce((sum, reply) => addUsage(sum, reply.usage), addUsage());

    async function ask(questions: Questions, signal: AbortSignal): Promise<readonly DecisionAnswer[]> {
      try {
        const reply = await model.decide({ ...request, questions }, { ...options, signal });
        replies.push(reply);
        requireOneVersion(model, replies[0] as DecisionReply, reply);
        return reply.answers;
      } catch (error) {
        if (!(error instanceof ProviderError && error.code === 'context_too_long')) throw error;
        if (questions.length === 1) throw stateTooLong(error);
        // One half after the other, so that a state that can never fit costs few requests.
        const half = Math.ceil(questions.length / 2);
        return [...(await ask(questions.slice(0, half), signal)), ...(await ask(questions.slice(half), signal))];
      }
    }

    try {
      const parts = partsOf(request, limits);
      const answers = await together(model, options.signal, (signal) => parts.map((part) => ask(part, signal)));
      return { answers: answers.flat(), usage: spent(), model: replies[0]?.model ?? model.id };
    } catch (error) {
      if (!(error instanceof ModelError) || replies.length === 0) throw error;
      const details = error instanceof ProviderError ? error.details : {};
      throw new ProviderError(error.code, error.message, { ...details, usage: addUsage(spent(), details.usage) });
    }
  }
  return { ...model, decide };
}

/** Waits for all the calls, under a signal that also aborts when one of them fails. */
async function together<T>(
  model: DecisionModel,
  outer: AbortSignal | undefined,
  start: (signal: AbortSignal) => Promise<T>[],
): Promise<T[]> {
  const siblings = new AbortController();
  const follow = (): void => siblings.abort(outer?.reason);
  if (outer?.aborted) follow();
  outer?.addEventListener('abort', follow, { once: true });
  // Retries read the caller's deadline from their signal. It is set a little late, so that the caller's error is first.
  const deadline = { what: `The model ${model.id}`, timeoutMs: timeLeft(outer) + 50, signal: siblings.signal };
  let fault: unknown;
  const stop = (error: unknown): never => {
    if (!siblings.signal.aborted) fault = error;
    siblings.abort();
    throw error;
  };
  try {
    return await withDeadline((signal) => Promise.all(start(signal)).catch(stop), deadline);
  } catch (error) {
    throw fault ?? error;
  } finally {
    outer?.removeEventListener('abort', follow);
  }
}

function partsOf({ state, questions }: DecisionRequest, limits: RequestLimits): Questions[] {
  const room = limits.bytes === undefined ? Number.POSITIVE_INFINITY : limits.bytes - ENVELOPE_BYTES - bytesOf(state);
  const sizes = questions.map((question) => bytesOf(question) + QUESTION_BYTES);
  // Where no split can keep to the limit, the server decides: a larger one takes the request as it is.
  const budget = sizes.every((size) => size <= room) ? room : Number.POSITIVE_INFINITY;
  const parts: DecisionQuestion[][] = [];
  let used = 0;
  for (const [index, question] of questions.entries()) {
    const size = sizes[index] as number;
    const last = parts.at(-1);
    const fits = last !== undefined && last.length < limits.questions && used + size <= budget;
    if (fits) last.push(question);
    else parts.push([question]);
    used = fits ? used + size : size;
  }
  return parts;
}

function bytesOf(value: object): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function requireDistinctIds(questions: Questions): void {
  if (new Set(questions.map(({ id }) => id)).size < questions.length) {
    throw new ConfigError('Two questions have the same id: give each its own.');
  }
}

/** Two versions' probabilities are on different scales, so no one threshold or certificate covers both. */
function requireOneVersion(model: DecisionModel, first: DecisionReply, latest: DecisionReply): void {
  if (first.model === latest.model) return;
  const [from, to] = [first, latest].map((reply) => quotable(model, String(reply.model)));
  const message = `${model.id} changed from version ${from} to ${to} between the parts of one request: name an exact version.`;
  throw new ModelError('model_changed', message);
}

function stateTooLong({ code, message, details }: ProviderError): ProviderError {
  return new ProviderError(
    code,
    `${message} The text does not fit beside even one question, and is never cut.`,
    details,
  );
}
