import { randomUUID } from 'node:crypto';
import type { Action, Context } from '../core/context.js';
import { withDeadline } from '../core/deadline.js';
import { type Duration, toMilliseconds } from '../core/duration.js';
import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { requireKnownOptions } from '../core/options.js';
import { withoutAbsent } from '../core/record.js';
import { inSpan } from '../core/tracing.js';
import type { GivenContext } from '../text/conversation/context.js';
import { runAttempts } from './attempts.js';
import { type Checkpoint, checkpointOf, readCheckpoint } from './checkpoint.js';
import { withoutDraftWords } from './disclosure.js';
import { type Ending, interruptedBy } from './ending.js';
import { emitter, type LoopListener } from './events.js';
import { publicEntry } from './history.js';
import { type Outcome, type Reason, type Result, STATUS_BY_REASON } from './outcome.js';
import { toRequest } from './request.js';
import { initialState, type Run } from './run.js';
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
  /** Goes on with a run that ended with pending calls, in this process or another. It starts with fresh attempts. */
  resume(checkpoint: Checkpoint, options?: RunOptions): Promise<Outcome<Value>>;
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
  async function start(
    given: GivenContext,
    runOptions: RunOptions = {},
    resumed?: readonly Action[],
  ): Promise<Outcome<Value>> {
    requireKnownOptions('run()', runOptions, ['signal', 'timeout', 'onEvent', 'id', 'onText']);
    const { signal, timeout, onEvent, onText, id = randomUUID() } = runOptions;
    const request = checkRequest(given, settings);
    const timeoutMs = timeout === undefined ? settings.timeoutMs : toMilliseconds(timeout);
    if (typeof id !== 'string' || id === '') throw new ConfigError("A run's id must be a string that is not empty.");
    const emit = emitter(id, [options.onEvent, onEvent]);
    const stream = onText ? openStream(settings, request, onText) : undefined;
    const run = { id, resumed, settings, request, state: initialState(request), emit, stream };
    return inSpan(
      () => runSpan<Value>(id),
      () => runToOutcome<Value>(run, () => attemptsInTime(run, timeoutMs, signal)),
    );
  }
  return {
    run: (given, runOptions) => start(given, runOptions),
    async resume(checkpoint, runOptions) {
      const { request, resumed } = readCheckpoint(checkpoint);
      return start(request, runOptions, resumed);
    },
    stream: (given, runOptions = {}) =>
      eventsOf((onText, leaving) => {
        const signal = runOptions.signal ? AbortSignal.any([runOptions.signal, leaving]) : leaving;
        return start(given, { ...runOptions, signal, onText });
      }),
  };
}

type Prepared = Omit<Run, 'signal'>;

async function runToOutcome<Value>(run: Prepared, attempts: () => Promise<Ending>): Promise<Outcome<Value>> {
  const { id, settings, state, emit, stream } = run;
  const startedAt = new Date().toISOString();
  const started = performance.now();
  const ending = await attempts();
  const fields = {
    id,
    ...(await conclude(ending, run)),
    ...(state.pending && { pending: state.pending }),
    ...(stream?.released && !state.best && { released: stream.released }),
    attempts: state.attempts,
    history: state.history,
    usage: state.usage,
    startedAt,
    durationMs: Math.round(performance.now() - started),
    selfJudged: settings.selfJudged,
  };
  const toJSON = (): object => ({ ...fields, history: state.history.map(publicEntry) });
  const outcome = Object.defineProperties(fields, {
    toJSON: { value: toJSON },
    request: { value: { ...run.request, evidence: state.evidence, toolCalls: state.toolCalls } },
    checkpoint: { value: state.pending && checkpointOf(run) },
    requestJudgments: { value: state.requestJudgments },
  }) as unknown as Outcome<Value>;
  if (stream && outcome.status === 'ACCEPTED') show(stream, outcome.response);
  emit({ type: 'outcome', outcome });
  return outcome;
}

function checkRequest(given: GivenContext, { needsRequest }: Settings): Context {
  const request = toRequest(given, 'run()');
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

async function conclude(ending: Ending, run: Prepared): Promise<Conclusion> {
  const { state, settings } = run;
  if (!state.best) return unaccepted(ending, run);
  const response = state.best.draft;
  const accepted = { status: 'ACCEPTED', reason: 'accepted', response, acceptedBy: 'judges' } as const;
  if (!settings.readValue) return accepted as Conclusion;
  try {
    const read = await settings.readValue(response);
    if ('value' in read) return { ...accepted, value: read.value };
    throw new VeridictError('invalid_verdict', read.problems.join(' '));
  } catch (thrown) {
    const message = 'The schema must be deterministic, but it passed the draft and then refused it';
    return unaccepted({ reason: 'judge_error', code: 'invalid_verdict', message, cause: messageOf(thrown) }, run);
  }
}

function unaccepted({ reason, code, message, cause }: Ending, { state, settings, request }: Prepared): Conclusion {
  const drafts = state.history.map(({ draft }) => draft);
  const status = reason === 'judge_error' && settings.reviewErrors ? 'HUMAN_REVIEW' : STATUS_BY_REASON[reason];
  return {
    status: status === 'ACCEPTED' ? 'FAILED' : status,
    reason,
    response: null,
    ...withoutAbsent({
      fallback: settings.fallback,
      code,
      message: cause === undefined ? message : `${message}: ${withoutDraftWords(cause, drafts, request.input)}`,
    }),
  };
}
