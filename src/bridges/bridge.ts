import type { Context, ToolCall } from '../core/context.js';
import { withDeadline } from '../core/deadline.js';
import { type Duration, toMilliseconds } from '../core/duration.js';
import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { requireKnownOptions } from '../core/options.js';
import type { Generation, GenerationRequest } from '../loop/generator.js';
import { Session } from '../loop/guard/session.js';
import { type GivenContext, readRequest } from '../text/conversation/context.js';
import { type AgentRun, agentRun, combine } from './agent-run.js';
import { failed, fieldsOf, type Reading, type Stop } from './reading.js';
import { type AgentTask, type TaskRequest, taskOf } from './task.js';

/** The same three ways into every kind of agent. */
export interface Bridge<Result> {
  /** Reads a finished result, the promise of one, or the error that the agent threw. */
  read(
    result: Result | PromiseLike<Result> | Error,
    request?: string | GivenContext,
    options?: { readonly startedAt?: Date },
  ): Promise<AgentRun>;
  /** Runs the agent. Rejects only on wrong use: a throw, a time-out or a cancellation is in `execution.status`. */
  run(
    request: string | GivenContext,
    options?: { readonly signal?: AbortSignal; readonly timeout?: Duration },
  ): Promise<AgentRun>;
  /** For `selfEvaluating({ generate })`. */
  readonly generate: (request: GenerationRequest) => Promise<Generation>;
}

export interface BridgeOptions {
  /** For one run. Default: 10 minutes, or 30 for a command-line agent. */
  readonly timeout?: Duration;
  /** Tools whose successful results count as evidence. */
  readonly evidenceTools?: readonly string[];
  /** Whether a call that did not throw failed all the same. It replaces the test for `{ error }` and its like. */
  readonly toolFailed?: (call: ToolCall) => boolean;
  /** Told of each run that the bridge starts, the loop's attempts included. */
  readonly onRun?: (run: AgentRun) => unknown;
}

/** An agent at work. */
export interface Launch<Result> {
  readonly finished: Promise<Result>;
  /** What has been seen so far. `answer` is the one that the result gave, if it has come. */
  seen(answer?: string): Reading;
  /** Goes on from a pause, with an answer for each of the reading's `paused` calls: `true`, or why it may not run. */
  resume?(result: Result, answers: readonly (true | string)[]): Promise<Result>;
}

/** All that differs between one kind of agent and the next. */
export interface Adapter<Result> {
  /** The function that the user called, for messages. */
  readonly what: string;
  readonly ownOptions?: readonly string[];
  /** It is a program: it may print nothing, has longer to work, and is waited for after an abort. */
  readonly isProgram?: boolean;
  /** Absent on a bridge that only reads. It throws at once for wrong use, and otherwise through `finished`. */
  readonly launch?: (task: AgentTask) => Launch<Result>;
  read(result: Result): Reading | Promise<Reading>;
  /** What an error says. Without a `stop`, it is a fault and not a limit. */
  readThrown?(thrown: unknown): Reading;
}

interface Ended {
  readonly reading: Reading;
  /** A throw that was no limit, refusal or time-out. */
  readonly fault?: Error;
}

/** An agent that asks again for what it was refused would otherwise never stop. */
const MOST_PAUSES = 20;

export function makeBridge<Result>(adapter: Adapter<Result>, options: BridgeOptions): Bridge<Result> {
  const { what, launch, isProgram = false } = adapter;
  checkOptions(adapter, options);
  const defaultMs = toMilliseconds(options.timeout ?? (isProgram ? '30m' : '10m'), `The timeout of ${what}`);
  const rules = { ...options, mayBeSilent: isProgram };

  async function settle(work: () => Promise<Reading>): Promise<Ended> {
    try {
      return { reading: await work() };
    } catch (thrown) {
      const reading = adapter.readThrown?.(thrown) ?? {};
      const stop = interruption(thrown) ?? reading.stop;
      if (stop) return { reading: { ...reading, stop } };
      const fault = thrown instanceof Error ? thrown : new Error(messageOf(thrown));
      return { reading: { ...reading, stop: failed(messageOf(thrown)) }, fault };
    }
  }

  async function start(request: TaskRequest, context: Context, timeoutMs: number): Promise<[AgentRun, Error?]> {
    if (!launch) throw new ConfigError(`${what} was given no agent, so it can only read results: pass the agent.`);
    const task = taskOf(request);
    const startedAt = new Date();
    let launched: Launch<Result> | undefined;
    const work = async (signal: AbortSignal): Promise<Reading> => {
      launched = launch({ ...task, signal });
      return readToEnd(adapter, launched);
    };
    const deadline = { what: 'The agent', timeoutMs, signal: request.signal };
    const { reading, fault } = await settle(() => withDeadline(work, deadline));
    if (fault && !launched) throw fault;
    if (isProgram) await launched?.finished.catch(() => {});
    const whole = combine(reading, launched?.seen(reading.output));
    // The request's calls came before this run, and must not pass for all of them when its own are unknown.
    const run = agentRun(whole.calls ? context : { ...context, toolCalls: undefined }, whole, startedAt, rules);
    (async () => options.onRun?.(run))().catch((thrown: unknown) =>
      process.emitWarning(`An onRun listener threw: ${messageOf(thrown)}`, 'VeridictWarning'),
    );
    return [run, fault];
  }

  return {
    async read(result, request = {}, readOptions = {}) {
      requireKnownOptions('read()', readOptions, ['startedAt']);
      const context = contextOf(request);
      const { startedAt = typeof fieldsOf(result).then === 'function' ? new Date() : undefined } = readOptions;
      if (startedAt !== undefined && !(startedAt instanceof Date && startedAt.getTime() <= Date.now())) {
        throw new ConfigError('startedAt must be a Date that is not in the future.');
      }
      const { reading } = await settle(async () => {
        const finished = await result;
        if (finished instanceof Error) throw finished;
        return adapter.read(finished as Result);
      });
      return agentRun(context, reading, startedAt, rules);
    },
    async run(request, runOptions = {}) {
      requireKnownOptions('run()', runOptions, ['signal', 'timeout']);
      const { signal, timeout = defaultMs } = runOptions;
      const context = contextOf(request);
      const [run] = await start(
        { ...context, priorToolCalls: context.toolCalls, signal },
        context,
        toMilliseconds(timeout),
      );
      return run;
    },
    async generate(request) {
      const [run, fault] = await start(request, { input: request.input }, defaultMs);
      const { output = '', toolCalls, evidence, usage, execution } = run;
      // A wrong key or a missing program ends the loop with its cause. But calls that were made must reach the loop.
      if (fault && !toolCalls?.length) throw fault;
      return { output, toolCalls: toolCalls ?? null, evidence, usage, execution };
    },
  };
}

/** In the loop, a framework's pause is put to the approver like any held call. The run goes on once one is decided. */
async function readToEnd<Result>(adapter: Adapter<Result>, launched: Launch<Result>): Promise<Reading> {
  const session = Session.current();
  let result = await launched.finished;
  for (let pauses = 0; ; pauses++) {
    const reading = await adapter.read(result);
    if (!session?.terms || !reading.paused || pauses === MOST_PAUSES) return reading;
    const checks = await session.answerPause(reading.paused);
    const goesOn = checks.some(({ decision }) => decision === 'ALLOW') || !session.ending;
    if (!goesOn || !launched.resume || checks.length === 0) return reading;
    const answers = checks.map(
      ({ decision, feedback }) => decision === 'ALLOW' || `This call was not made. ${feedback}`,
    );
    result = await launched.resume(result, answers);
  }
}

function contextOf(request: string | GivenContext): Context {
  return readRequest(typeof request === 'string' ? { input: request } : request);
}

function interruption(thrown: unknown): Stop | undefined {
  const kind = thrown instanceof VeridictError ? thrown.code : fieldsOf(thrown).name;
  if (kind === 'timeout' || kind === 'TimeoutError') return { status: 'TIMEOUT', problem: messageOf(thrown) };
  if (kind === 'cancelled' || kind === 'AbortError') return { status: 'CANCELLED', problem: messageOf(thrown) };
  return undefined;
}

function checkOptions(
  { what, ownOptions = [] }: Pick<Adapter<never>, 'what' | 'ownOptions'>,
  options: BridgeOptions,
): void {
  requireKnownOptions(what, options, ['timeout', 'evidenceTools', 'toolFailed', 'onRun', ...ownOptions]);
  const { evidenceTools = [] } = options;
  if (!Array.isArray(evidenceTools) || !evidenceTools.every((name) => typeof name === 'string')) {
    throw new ConfigError(`evidenceTools of ${what} must be a list of tools' names.`);
  }
  for (const key of ['toolFailed', 'onRun'] as const) {
    if (options[key] !== undefined && typeof options[key] !== 'function') {
      throw new ConfigError(`${key} of ${what} must be a function.`);
    }
  }
}
