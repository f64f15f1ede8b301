import { type Context, evidenceTexts, type ToolCall } from '../core/context.js';
import { ConfigError, VeridictError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import { addUsage, type Usage } from '../core/usage.js';
import { compileSchema } from '../judges/rules/schema.js';
import { decide } from '../loop/decide.js';
import type { LoopEvent } from '../loop/events.js';
import { answerIn, type Generation, type GenerationRequest } from '../loop/generator.js';
import type { ActionCheck } from '../loop/guard/check.js';
import { endedInFault, type Outcome } from '../loop/outcome.js';
import { revisionMessages, schemaOrder } from '../loop/prompt.js';
import { selfEvaluating } from '../loop/self-evaluating.js';
import { type LoopOptions, mandatoryGates } from '../loop/settings.js';
import { streamGates } from '../loop/stream/gates.js';
import { askInTiers } from '../loop/tiers.js';
import type { ChatMessage } from '../models/model.js';
import { renderSections } from '../models/sections.js';
import { readConversation, requestOf } from '../text/conversation/read.js';

type Options = Omit<LoopOptions<unknown>, 'generate'>;

/** What a middleware enforces: a loaded policy, or the options of `selfEvaluating` without `generate`. */
export type MiddlewarePolicy = Options | { judge(): Promise<unknown> } | PromiseLike<{ judge(): Promise<unknown> }>;

export interface MiddlewareOptions {
  /** Told how each answer ended. A turn that only calls tools is no answer. */
  readonly onOutcome?: (outcome: Outcome<unknown>) => unknown;
}

/** No answer was accepted, or a tool call was stopped, and there is no fallback message. `code` is the reason. */
export class NotAcceptedError extends VeridictError {
  override name = 'NotAcceptedError';
  /** Absent if a tool call was stopped. Only its JSON is fit for the person who asked. */
  declare readonly outcome?: Outcome<unknown>;
}

/** A piece of a model's reply. `part` is the framework's own form of it. */
export type Piece<Part> =
  | { readonly kind: 'text'; readonly text: string }
  /** A call for the application to run, or, without `call`, its arguments as they are written. */
  | {
      readonly kind: 'call';
      readonly part: Part;
      readonly call?: { readonly name: string; readonly arguments: unknown };
    }
  /** Passed on at once, as it holds no text of the model's. `done` is a call that the provider itself has run. */
  | { readonly kind: 'live'; readonly part: Part; readonly done?: ToolCall }
  /** Passed on with an accepted answer or with calls, such as a citation. */
  | { readonly kind: 'attachment'; readonly part: Part }
  /** No judge reads it, so it is passed on only with calls, whose results providers refuse without it. */
  | { readonly kind: 'reasoning'; readonly part: Part }
  | { readonly kind: 'end'; readonly finish: 'stop' | 'length' | 'refusal'; readonly usage: Partial<Usage> };

/** One call that a framework makes to its model. */
export interface Turn<Part> {
  readonly messages: readonly unknown[];
  readonly more?: Pick<Context, 'evidence' | 'metadata'>;
  readonly signal?: AbortSignal;
  readonly isStream: boolean;
  /** The caller parses the reply, so neither a sentence nor the fallback message is of use to it. */
  readonly isJson: boolean;
  /** Asks the model, with `system` before the caller's messages and `turns` after them. */
  ask(system: string, turns: readonly ChatMessage[], signal: AbortSignal): AsyncIterable<Piece<Part>>;
  onText(text: string): void;
  onPart(part: Part): void;
}

export interface TurnResult {
  /** The tokens of every call to the wrapped model that came to its end. */
  readonly usage: Usage;
  readonly calledTools: boolean;
  /** What the framework's metadata says of the check. */
  readonly mark: {
    readonly status: string;
    readonly reason: string;
    readonly runId?: string;
    readonly fallback?: true;
  };
}

type Check = <Part>(turn: Turn<Part>) => Promise<TurnResult>;

/** After these the model is told why, and may choose another way. */
const RECOVERABLE: readonly string[] = ['failed', 'unlisted', 'repeated'] satisfies ActionCheck['reason'][];

/** Puts a policy around the calls that a framework makes to a model. */
export function turnChecker(what: string, policy: MiddlewarePolicy, { onOutcome }: MiddlewareOptions): Check {
  const given: unknown = policy;
  if (!isRecord(given)) throw new ConfigError(`${what} needs a policy: pass await loadPolicy(PATH), or { mandatory }.`);
  if ('generate' in given) throw new ConfigError(`${what} asks the model that it wraps: leave out generate.`);
  const isLoaded = 'then' in given || 'checks' in given;
  // A slip in the options comes to light now, and not with the first customer.
  if (!isLoaded) selfEvaluating({ ...given, generate: () => '' });
  return async (turn) => {
    const options = isLoaded ? await ((await policy) as unknown as { checks(): Promise<Options> }).checks() : given;
    return checkTurn(options, turn, onOutcome);
  };
}

/** A reply that has begun to call tools, and is therefore no answer for the loop to judge. */
interface Calling<Part> {
  readonly request: GenerationRequest;
  readonly text: string;
  readonly rest: AsyncIterable<Piece<Part>> | Iterable<Piece<Part>>;
}

async function checkTurn<Part>(
  options: Options,
  turn: Turn<Part>,
  onOutcome: MiddlewareOptions['onOutcome'],
): Promise<TurnResult> {
  const { actions, ...loop } = options;
  const known = requestOf(readConversation(turn.messages));
  const context = { ...known, ...turn.more, evidence: [...(known.evidence ?? []), ...(turn.more?.evidence ?? [])] };
  const bySentence = options.stream !== undefined && turn.isStream && !turn.isJson;
  const leaving = new AbortController();
  const denials: ChatMessage[] = [];
  let usage = addUsage();
  let shown = '';
  let kept: (Piece<Part> & { readonly part: Part })[] = [];
  let calling: Calling<Part> | undefined;
  let stopped: ActionCheck | undefined;
  let fault: { readonly thrown: unknown } | undefined;
  const show = (text: string): void => {
    shown += text;
    turn.onText(text);
  };

  async function* generate(request: GenerationRequest): AsyncGenerator<string | Omit<Generation, 'output'>> {
    calling = stopped = fault = undefined;
    // The model's call outlives the attempt once it is calling tools.
    const attempt = new AbortController();
    request.signal.addEventListener('abort', () => calling ?? attempt.abort(request.signal.reason));
    const signal = AbortSignal.any([attempt.signal, leaving.signal, ...(turn.signal ? [turn.signal] : [])]);
    const system = systemOf(options, request, known);
    let text = '';
    for (;;) {
      kept = [];
      const reply = turn.ask(system, [...denials, ...revisionMessages(request, false)], signal)[Symbol.asyncIterator]();
      const next = (): Promise<IteratorResult<Piece<Part>>> =>
        reply.next().catch((thrown: unknown) => {
          if (!signal.aborted) fault = { thrown };
          throw thrown;
        });
      let piece: Piece<Part> | undefined;
      while (piece?.kind !== 'call') {
        piece = (await next()).value as Piece<Part> | undefined;
        signal.throwIfAborted();
        if (!piece) throw new VeridictError('invalid_reply', 'The model broke off before the end of its answer.');
        if (piece.kind === 'text') {
          text += piece.text;
          yield piece.text;
        } else if (piece.kind === 'live') {
          turn.onPart(piece.part);
          if (piece.done) yield { toolCalls: [piece.done] };
        } else if (piece.kind === 'end') {
          usage = addUsage(usage, piece.usage);
          yield { usage: piece.usage, execution: { status: STATUS_BY_FINISH[piece.finish] } };
          return;
        } else if (piece.kind !== 'call') kept.push(piece);
      }
      const first = piece;
      let rest: Calling<Part>['rest'] = (async function* () {
        yield first;
        yield* { [Symbol.asyncIterator]: () => ({ next }) };
      })();
      if (actions) {
        const pieces: Piece<Part>[] = [];
        for await (const later of rest) pieces.push(later);
        rest = pieces;
        stopped = await firstStopped(actions, pieces, { ...context, evidence: request.evidence }, signal);
        if (stopped) usage = addUsage(usage, pieces.find((later) => later.kind === 'end')?.usage);
        if (stopped && RECOVERABLE.includes(stopped.reason) && denials.length < (options.maxAttempts ?? 3) - 1) {
          denials.push(denialOf(stopped, text));
          stopped = undefined;
          if (text !== '') yield '\n\n';
          continue;
        }
      }
      signal.throwIfAborted();
      calling = { request, text, rest };
      throw new VeridictError('tool_calls', 'The model called tools.');
    }
  }

  function unaccepted(mark: TurnResult['mark'], message: string, outcome?: Outcome<unknown>): TurnResult {
    const isFault = outcome ? endedInFault(outcome) : mark.reason === 'judge_error';
    if (options.fallback === undefined || isFault || turn.isJson) {
      throw Object.defineProperty(new NotAcceptedError(mark.reason, message), 'outcome', { value: outcome });
    }
    show(shown === '' ? options.fallback : `\n\n${options.fallback}`);
    return { usage, calledTools: false, mark: { ...mark, fallback: true } };
  }

  async function handOver({ request, text, rest }: Calling<Part>, outcome: Outcome<unknown>): Promise<TurnResult> {
    const isUnspoilt = !request.released && outcome.history.at(-1)?.attempt !== request.attempt;
    const said = answerIn(text)?.trim() ?? '';
    // Words beside calls are not worth another attempt: unless they pass as they are, they are left out.
    if (isUnspoilt && said.length > shown.length && said.startsWith(shown)) {
      const all = mandatoryGates(loop);
      const early = bySentence ? streamGates(all).early : [];
      const judged = { ...context, evidence: request.evidence, output: said };
      const tiers = { signal: turn.signal ?? leaving.signal, shortCircuit: true };
      const { rulings } = await askInTiers(early.length > 0 ? early : all, judged, tiers);
      if (decide(rulings).decision === 'ACCEPT') show(said.slice(shown.length));
    }
    for (const { part } of kept) turn.onPart(part);
    let hasEnded = false;
    for await (const piece of rest) {
      if (piece.kind === 'end') usage = addUsage(usage, piece.usage);
      else if (piece.kind !== 'text') turn.onPart(piece.part);
      hasEnded ||= piece.kind === 'end';
    }
    if (!hasEnded) throw new VeridictError('invalid_reply', 'The model broke off before the end of its tool calls.');
    return { usage, calledTools: true, mark: { status: 'TOOL_CALLS', reason: 'tool_calls' } };
  }

  const onEvent = async (event: LoopEvent): Promise<unknown> => {
    if (event.type !== 'outcome') return options.onEvent?.(event);
    return calling ?? Promise.all([options.onEvent?.(event), onOutcome?.(event.outcome)]);
  };
  try {
    const outcome = await selfEvaluating({ ...loop, generate, onEvent }).run(context, {
      signal: turn.signal,
      onText: bySentence ? show : undefined,
    });
    turn.signal?.throwIfAborted();
    if (stopped) {
      const status =
        stopped.decision === 'HUMAN_REVIEW' ? 'HUMAN_REVIEW' : stopped.reason === 'rejected' ? 'REJECTED' : 'FAILED';
      return unaccepted({ status, reason: stopped.reason }, `A tool call was stopped (${stopped.reason}).`);
    }
    if (calling && outcome.reason === 'generator_error') return await handOver(calling, outcome);
    if (fault && outcome.reason === 'generator_error') throw fault.thrown;
    const { status, reason, id: runId } = outcome;
    if (status !== 'ACCEPTED') {
      const message = `No answer was accepted (${status}, ${reason}). ${outcome.message ?? ''}`.trim();
      return unaccepted({ status, reason, runId }, message, outcome);
    }
    if (shown === '') show(outcome.response);
    for (const { kind, part } of kept) if (kind === 'attachment') turn.onPart(part);
    return { usage, calledTools: false, mark: { status, reason, runId } };
  } finally {
    leaving.abort();
  }
}

const STATUS_BY_FINISH = { stop: 'SUCCESS', length: 'FAILED', refusal: 'REFUSED' } as const;

/** What the policy adds to the caller's own prompt. */
function systemOf({ schema }: Options, { instructions, evidence }: GenerationRequest, known: Context): string {
  const inPrompt = new Set(evidenceTexts(known.evidence));
  const unseen = evidenceTexts(evidence).filter((text) => !inPrompt.has(text));
  const shape = schema && compileSchema(schema).jsonSchema;
  return [
    instructions,
    unseen.length > 0 && renderSections([['information', unseen.join('\n\n')]]),
    shape && schemaOrder(shape),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Calls of one turn are checked in order, and each counts towards the limits of the next. */
async function firstStopped(
  guard: NonNullable<Options['actions']>,
  pieces: readonly Piece<unknown>[],
  context: Context,
  signal: AbortSignal,
): Promise<ActionCheck | undefined> {
  const toolCalls = [...(context.toolCalls ?? [])];
  for (const piece of pieces) {
    if (piece.kind !== 'call' || !piece.call) continue;
    const check = await guard.check(piece.call, { ...context, toolCalls }, { signal });
    if (check.decision !== 'ALLOW') return check;
    toolCalls.push({ ...check.action, ok: true });
  }
  return undefined;
}

function denialOf({ action, feedback }: ActionCheck, said: string): ChatMessage {
  const sections = renderSections([
    ['already_said', said || undefined],
    ['refused_call', JSON.stringify(action)],
    ['reason', feedback],
  ]);
  return { role: 'user', content: `None of your last calls was run, because one was refused.\n\n${sections}` };
}
