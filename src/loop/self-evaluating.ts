import { randomUUID } from 'node:crypto';
import { CONTEXT_KEYS, type Context } from '../core/context.js';
import { identifyCriteria } from '../core/criterion.js';
import { withDeadline } from '../core/deadline.js';
import { type Duration, toMilliseconds } from '../core/duration.js';
import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { requireKnownOptions } from '../core/options.js';
import { isRecord, withoutAbsent } from '../core/record.js';
import { inSpan } from '../core/tracing.js';
import { type GivenContext, readRequest } from '../text/conversation/context.js';
import { runAttempts } from './attempts.js';
import { type Ending, interruptedBy } from './ending.js';
import { emitter, type LoopListener } from './events.js';
import { publicEntry } from './history.js';
import { type Outcome, type Reason, type Result, STATUS_BY_REASON } from './outcome.js';
import { withoutQuotes } from './redact.js';
import { initialState, type Run, type RunState } from './run.js';
import { type LoopOptions, type Settings, settingsOf } from './settings.js';
import { runSpan } from './spans.js';
import { eventsOf, type StreamEvent } from './stream/events.js';
import { openStream, show } from './stream/release.js';

export interface RunOptions {
  readonly signal?: AbortSignal;
  /** In place of the loop's own. */
  readonly timeout?: Duration;
  /** Hears this run's events, beside the loop's own listener. */
  readonly onEvent?: LoopListener;
  /** What the outcome, events and spans call this run. Default: a new UUID. */
  readonly id?: string;
  /** Streams the run, as `stream` does: this hears each piece of text once it has passed. */
  readonly onText?: (text: string) => void;
}

export interface Assistant<Value = undefined> {
  /** Rejects only for a malformed request, before any model is asked. Every other ending is an outcome. */
  run(request: GivenContext, options?: RunOptions): Promise<Outcome<Value>>;
  /**
   * Yields each sentence once the incremental judges have passed it, and last the outcome. Leaving early cancels the run.
   *
   * @example for await (const event of assistant.stream({ input })) if (event.type === 'text') show(event.text);
   */
  stream(request: GivenContext, options?: Omit<RunOptions, 'onText'>): AsyncIterableIterator<StreamEvent<Value>>;
}

/**
 * A generator that must get past its judges: each draft is accepted, revised, rejected or sent to a person.
 * One assistant serves any number of runs at once.
 *
 * @example
 * const assistant = selfEvaluating({ generate: model, mandatory: [nonEmpty(), modelJudge(judge, { criteria })] });
 * const { status, response } = await assistant.run({ input, evidence });
 */
export function selfEvaluating<Value = undefined>(options: LoopOptions<Value>): Assistant<Value> {
  const settings = settingsOf(options);
  const assistant: Assistant<Value> = {
    async run(given, runOptions = {}) {
      requireKnownOptions('run()', runOptions, ['signal', 'timeout', 'onEvent', 'id', 'onText']);
      const { signal, timeout, onEvent, onText, id = randomUUID() } = runOptions;
      const request = checkRequest(given, settings);
      const timeoutMs = timeout === undefined ? settings.timeoutMs : toMilliseconds(timeout);
      if (typeof id !== 'string' || id === '') throw new ConfigError("A run's id must be a string that is not empty.");
      const emit = emitter(id, [options.onEvent, onEvent]);
      const stream = onText ? openStream(settings, request, onText) : undefined;
      const run = { settings, request, state: initialState(request), emit, stream };
      return inSpan(
        () => runSpan<Value>(id),
        () => runToOutcome<Value>(id, run, () => attemptsInTime(run, timeoutMs, signal)),
      );
    },
    stream: (given, runOptions = {}) =>
      eventsOf((onText, leaving) => {
        const signal = runOptions.signal ? AbortSignal.any([runOptions.signal, leaving]) : leaving;
        return assistant.run(given, { ...runOptions, signal, onText });
      }),
  };
  return assistant;
}

type Prepared = Omit<Run, 'signal'>;

async function runToOutcome<Value>(
  id: string,
  { settings, state, emit, stream }: Prepared,
  attempts: () => Promise<Ending>,
): Promise<Outcome<Value>> {
  const startedAt = new Date().toISOString();
  const started = performance.now();
  const ending = await attempts();
  const fields = {
    id,
    ...(await conclude(ending, state, settings)),
    attempts: state.attempts,
    history: state.history,
    usage: state.usage,
    startedAt,
    durationMs: Math.round(performance.now() - started),
    selfJudged: settings.selfJudged,
  };
  const toJSON = (): object => ({ ...fields, history: state.history.map(publicEntry) });
  const outcome = Object.defineProperty(fields, 'toJSON', { value: toJSON }) as unknown as Outcome<Value>;
  if (stream && outcome.status === 'ACCEPTED') show(stream, outcome.response);
  emit({ type: 'outcome', outcome });
  return outcome;
}

function checkRequest(given: GivenContext, { needsRequest }: Settings): Context {
  if (!isRecord(given as unknown))
    throw new ConfigError('run() takes its request as an object, such as { input, evidence }.');
  const request = readRequest(given);
  // The judges would not see a misnamed field, and could pass a draft that it refutes.
  const unknown = Object.keys(request).find((key) => !CONTEXT_KEYS.includes(key));
  if (unknown !== undefined) {
    throw new ConfigError(
      `A request has no field "${unknown}": use input, evidence, messages or toolCalls, and metadata for your own data.`,
    );
  }
  identifyCriteria(request.criteria ?? []);
  if (needsRequest && !request.input?.trim() && !request.messages?.length) {
    throw new ConfigError('There is nothing to answer: give an input that is not blank, or messages.');
  }
  return request;
}

/** The attempts wind up by themselves on an abort, and their own ending knows more than the deadline's error. */
async function attemptsInTime(run: Prepared, timeoutMs?: number, signal?: AbortSignal): Promise<Ending> {
  let attempts: Promise<Ending> | undefined;
  try {
    return await withDeadline(
      (inner) => {
        attempts = runAttempts({ signal: inner, ...run });
        return attempts;
      },
      { what: 'The run', timeoutMs, signal },
    );
  } catch (thrown) {
    return attempts ?? interruptedBy(thrown as VeridictError);
  }
}

type Conclusion = Result<unknown> & { readonly reason: Reason; readonly message?: string; readonly code?: string };

async function conclude(ending: Ending, state: RunState, settings: Settings): Promise<Conclusion> {
  if (!state.best) return unaccepted(ending, state, settings);
  const response = state.best.draft;
  const accepted = { status: 'ACCEPTED', reason: 'accepted', response, acceptedBy: 'judges' } as const;
  if (!settings.readValue) return accepted as Conclusion;
  try {
    const read = await settings.readValue(response);
    if ('value' in read) return { ...accepted, value: read.value };
    throw new VeridictError('invalid_verdict', read.problems.join(' '));
  } catch (thrown) {
    const message = `The schema passed the draft, then refused it: make it deterministic. ${messageOf(thrown)}`;
    return unaccepted({ reason: 'judge_error', code: 'invalid_verdict', message }, state, settings);
  }
}

function unaccepted({ reason, code, message }: Ending, { history }: RunState, settings: Settings): Conclusion {
  const status = reason === 'judge_error' && settings.reviewErrors ? 'HUMAN_REVIEW' : STATUS_BY_REASON[reason];
  return {
    status: status === 'ACCEPTED' ? 'FAILED' : status,
    reason,
    response: null,
    ...withoutAbsent({
      fallback: settings.fallback,
      code,
      message: message && withoutQuotes(history.at(-1)?.draft ?? '')(message),
    }),
  };
}
