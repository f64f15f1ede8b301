import {
  type Action,
  type Context,
  type Evidence,
  type Execution,
  type Message,
  type ToolCall,
  toContext,
} from '../core/context.js';
import { VeridictError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import type { Usage } from '../core/usage.js';
import type { ChatModel, ChatReply, JsonSchema } from '../models/model.js';
import { withoutReasoning } from '../models/reasoning.js';
import type { ActionGuard } from './guard/guard.js';
import { generationMessages } from './prompt.js';

/** What a generator is given for one attempt. */
export interface GenerationRequest {
  readonly input?: string;
  readonly evidence: readonly Evidence[];
  readonly messages?: readonly Message[];
  readonly metadata?: Context['metadata'];
  readonly workspace?: string;
  /** The loop's `instructions`. */
  readonly instructions?: string;
  /** The loop's `evidenceReminder`. */
  readonly evidenceReminder?: string;
  /** Counted from 1. */
  readonly attempt: number;
  /** The draft to revise. */
  readonly previous?: string;
  /** Every issue found so far, one a line. */
  readonly feedback?: string;
  /** Calls that were already made and need not be repeated. */
  readonly priorToolCalls: readonly ToolCall[];
  /** In a resumed run, the calls that were held. Make each again with these arguments, to learn what was decided. */
  readonly resumed?: readonly Action[];
  /** The loop's `actions`, with which to wrap your tools. */
  readonly guard?: ActionGuard;
  /** In a stream, what the reader already has. Write only what follows it. */
  readonly released?: string;
  /** Set in a stream. A generator that does not yield its text can tell it here, as a model's `chat` does. */
  readonly onText?: (text: string) => void;
  readonly signal: AbortSignal;
}

export interface Generation {
  readonly output: string;
  /** This attempt's calls alone. The loop adds them up. `null` says that they are unknown, as opposed to none. */
  readonly toolCalls?: readonly ToolCall[] | null;
  /** What this attempt retrieved. It joins the request's evidence. */
  readonly evidence?: readonly Evidence[];
  readonly usage?: Partial<Usage>;
  /** A draft whose run failed, timed out, was cancelled or was refused cannot be accepted. */
  readonly execution?: Execution;
}

export type Generator = (request: GenerationRequest) => string | Generation | PromiseLike<string | Generation>;

type Written = string | Generation | AsyncIterable<string | Omit<Generation, 'output'>>;

/** May yield its draft piece by piece. An object among the text reports calls or evidence, before what relies on them. */
export type StreamingGenerator = (request: GenerationRequest) => Written | PromiseLike<Written>;

export interface ModelGeneratorOptions {
  readonly schema?: JsonSchema;
  readonly temperature?: number;
  readonly maxOutputTokens?: number;
}

const EXECUTION_BY_FINISH = { stop: 'SUCCESS', length: 'FAILED', refusal: 'REFUSED' } as const;

const REPORTED = ['toolCalls', 'evidence', 'usage', 'execution'];

const MODEL_ID = Symbol('modelId');

/** Notes which model a generator function asks, so that traces name it and the loop can tell when it judges itself. */
export function askingModel(id: string, generator: Generator): Generator {
  return Object.assign(generator, { [MODEL_ID]: id });
}

export function modelIdOf(generator: Generator & { readonly [MODEL_ID]?: string }): string | undefined {
  return generator?.[MODEL_ID];
}

export function modelGenerator(model: ChatModel, options: ModelGeneratorOptions): Generator {
  return askingModel(model.id, async (request) => {
    const { signal, onText } = request;
    const messages = generationMessages(request, { schema: options.schema, embedded: model.embedded !== undefined });
    return generationOf(await model.chat({ messages, ...options }, { signal, ...(onText && { onText }) }));
  });
}

export function generationOf({ text, finish, usage }: ChatReply): Generation {
  return { output: text.trim(), usage, execution: { status: EXECUTION_BY_FINISH[finish] ?? 'FAILED' } };
}

/** Asks a generator. What one that yields says of its calls and evidence goes to `onReport` at once. */
export async function generate(
  generator: Generator | StreamingGenerator,
  request: GenerationRequest,
  onReport: (report: Generation) => void,
): Promise<Generation> {
  const returned = await generator(request);
  if (!isStream(returned)) return readGeneration(returned);
  let output = '';
  let execution: Execution | undefined;
  const take = (piece: unknown): void => {
    request.signal.throwIfAborted();
    if (typeof piece === 'string') {
      output += piece;
      request.onText?.(piece);
      return;
    }
    if (!isRecord(piece) || !Object.keys(piece).every((key) => REPORTED.includes(key)) || ArrayBuffer.isView(piece)) {
      const message = 'It yielded something other than text: yield strings, and { toolCalls, evidence, usage }.';
      throw new VeridictError('invalid_draft', message);
    }
    const report = readGeneration({ ...piece, output: '' });
    execution = report.execution ?? execution;
    onReport(report);
  };
  const pieces = (async function* () {
    // Unlike a loop, this also hears what a generator function returns.
    const last: unknown = yield* returned;
    if (isRecord(last)) yield Object.fromEntries(Object.entries(last).filter(([key]) => key !== 'output'));
    if (output === '' && last !== undefined) yield isRecord(last) ? (last.output ?? '') : last;
  })();
  for await (const piece of pieces) take(piece);
  return readGeneration({ output, execution });
}

function isStream(value: unknown): value is AsyncIterable<unknown> | Iterable<unknown> {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || 'output' in value) return false;
  return Symbol.asyncIterator in value || (Symbol.iterator in value && 'next' in value);
}

/** Checks what a generator returned, and takes any reasoning off the front of its output. */
export function readGeneration(returned: unknown): Generation {
  const generation = typeof returned === 'string' ? { output: returned } : returned;
  if (!isRecord(generation) || typeof generation.output !== 'string') {
    throw new VeridictError('invalid_draft', 'It returned no draft: return a string, or { output } with a string.');
  }
  // Calls under OpenAI's name would count as none, which a judge of forbidden tools passes.
  if (generation.tool_calls != null && generation.toolCalls === undefined) {
    throw new VeridictError('invalid_draft', 'It returned tool_calls: return toolCalls, as a list of { name, ok }.');
  }
  const { toolCalls, evidence, execution } = toContext(generation);
  const answer = answerIn(generation.output);
  return {
    output: answer ?? '',
    toolCalls: generation.toolCalls === null ? null : toolCalls,
    evidence,
    usage: isRecord(generation.usage) ? generation.usage : undefined,
    execution: answer === undefined ? { ...execution, status: 'FAILED' } : execution,
  };
}

/** The text after any reasoning, or `undefined` while that goes on. */
export function answerIn(output: string): string | undefined {
  // Some chat templates put the opening tag in the prompt, so the reply holds only the closing one, ending a line.
  const closing = /<\/think>[ \t]*(?:\r?\n|$)/.exec(output);
  const opensInPrompt = closing && !output.slice(0, closing.index).includes('<think>');
  return withoutReasoning(opensInPrompt ? output.slice(closing.index + closing[0].length).trimStart() : output);
}
