import { setMaxListeners } from 'node:events';
import { formatDuration } from './duration.js';
import { ConfigError, VeridictError } from './errors.js';

export interface DeadlineOptions {
  /** The subject of the time-out's message, such as `The judge "build"`. */
  readonly what: string;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

const deadlines = new WeakMap<AbortSignal, number>();
const parents = new WeakMap<AbortSignal, AbortSignal>();
const aborting: (() => void)[] = [];

/** The signal of the `withDeadline` call that this signal's own call runs inside, if there is one. */
export function enclosingSignal(signal: AbortSignal): AbortSignal | undefined {
  return parents.get(signal);
}

/** Milliseconds until the nearest deadline that `withDeadline` put on this signal, else `Infinity`. */
export function timeLeft(signal: AbortSignal | undefined): number {
  return ((signal && deadlines.get(signal)) ?? Number.POSITIVE_INFINITY) - performance.now();
}

/** Why an aborted signal ended, as an error with the code `timeout` or `cancelled`. */
export function abortError(signal: AbortSignal): VeridictError {
  const reason: unknown = signal.reason;
  if (reason instanceof VeridictError && (reason.code === 'timeout' || reason.code === 'cancelled')) return reason;
  if (reason instanceof Error && reason.name === 'TimeoutError') {
    return new VeridictError('timeout', "The caller's deadline passed.", { cause: reason });
  }
  return new VeridictError('cancelled', 'The caller cancelled the work.', { cause: reason });
}

/**
 * Runs `work` with a signal that aborts at the time-out or with the caller's signal, and rejects at that moment even
 * if `work` ignores it. A result that arrives late, as from code that blocked the event loop, is a time-out too.
 */
export async function withDeadline<T>(
  work: (signal: AbortSignal) => T | PromiseLike<T>,
  { what, timeoutMs = Number.POSITIVE_INFINITY, signal: parent }: DeadlineOptions,
): Promise<T> {
  if (parent != null && typeof parent.addEventListener !== 'function') {
    throw new ConfigError("signal must be an AbortSignal, such as an AbortController's signal.");
  }
  if (parent?.aborted) throw abortError(parent);
  const controller = new AbortController();
  const { signal } = controller;
  // A large jury listens once a member, which is no leak.
  setMaxListeners(0, signal);
  const endsAt = performance.now() + timeoutMs;
  deadlines.set(signal, Math.min(endsAt, performance.now() + timeLeft(parent)));
  if (parent && deadlines.has(parent)) parents.set(signal, parent);

  let stop: (error: VeridictError) => void = () => {};
  const stopped = new Promise<never>((_, reject) => {
    stop = (error) => {
      reject(error);
      withoutRecursion(() => controller.abort(error));
    };
  });
  const timedOut = (): VeridictError =>
    new VeridictError('timeout', `${what} did not finish within ${formatDuration(timeoutMs)}: raise its timeout.`);
  const followParent = (): void => parent && stop(abortError(parent));
  const timer = Number.isFinite(timeoutMs) ? setTimeout(() => stop(timedOut()), timeoutMs) : undefined;
  parent?.addEventListener('abort', followParent, { once: true });
  try {
    const result = await Promise.race([stopped, (async () => work(signal))()]);
    if (performance.now() > endsAt) throw timedOut();
    return result;
  } finally {
    clearTimeout(timer);
    parent?.removeEventListener('abort', followParent);
  }
}

// An abort runs its listeners at once, so passing it down deeply nested work by recursion would overflow the stack.
function withoutRecursion(abort: () => void): void {
  if (aborting.push(abort) > 1) return;
  try {
    for (const next of aborting) next();
  } finally {
    aborting.length = 0;
  }
}
