import { setMaxListeners } from 'node:events';
import { formatDuration } from './duration.js';
import { ConfigError, VeridictError } from './errors.js';

export interface DeadlineOptions {
  /** The subject of the time-out's message, such as `The judge "build"`. */
  readonly what: string;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

/** Work under a deadline. Its signal is made on first use, because that costs more than most rules do. */
export interface Bounded {
  readonly signal: AbortSignal;
}

const scopes = new WeakMap<AbortSignal, Scope>();
const aborting: (() => void)[] = [];

class Scope implements Bounded {
  /** The work that runs inside this one. It is told directly, which is cheaper than by an event. */
  inner: Set<Scope> | undefined;
  #controller: AbortController | undefined;
  #error: VeridictError | undefined;

  constructor(
    readonly endsAt: number,
    readonly outer: Scope | undefined,
    readonly reject: (error: VeridictError) => void,
  ) {}

  get signal(): AbortSignal {
    if (this.#controller) return this.#controller.signal;
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    // Many calls may listen to one signal, which is no leak.
    setMaxListeners(0, signal);
    scopes.set(signal, this);
    if (this.#error) this.#controller.abort(this.#error);
    return signal;
  }

  stop(error: VeridictError): void {
    this.reject(error);
    withoutRecursion(() => {
      this.#error ??= error;
      this.#controller?.abort(error);
      for (const scope of this.inner ?? []) scope.stop(error);
    });
  }
}

/** The signal of the `withDeadline` call that this signal's own call runs inside, if there is one. */
export function enclosingSignal(signal: AbortSignal): AbortSignal | undefined {
  return scopes.get(signal)?.outer?.signal;
}

/** Milliseconds until the nearest deadline that `withDeadline` put on this signal, else `Infinity`. */
export function timeLeft(signal: AbortSignal | undefined): number {
  return ((signal && scopes.get(signal)?.endsAt) ?? Number.POSITIVE_INFINITY) - performance.now();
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
export function withDeadline<T>(
  work: (signal: AbortSignal) => T | PromiseLike<T>,
  options: DeadlineOptions,
): Promise<T> {
  return withLazyDeadline(({ signal }) => work(signal), options);
}

/** `withDeadline`, for work that may never look at its signal. */
export async function withLazyDeadline<T>(
  work: (bounded: Bounded) => T | PromiseLike<T>,
  { what, timeoutMs = Number.POSITIVE_INFINITY, signal: parent }: DeadlineOptions,
): Promise<T> {
  const outer = parent && scopes.get(parent);
  if (!outer && parent != null && typeof parent.addEventListener !== 'function') {
    throw new ConfigError("signal must be an AbortSignal, such as an AbortController's signal.");
  }
  if (parent?.aborted) throw abortError(parent);
  const isTimed = timeoutMs !== Number.POSITIVE_INFINITY;
  const endsAt = isTimed ? performance.now() + timeoutMs : timeoutMs;
  const timedOut = (): VeridictError =>
    new VeridictError('timeout', `${what} did not finish within ${formatDuration(timeoutMs)}: raise its timeout.`);

  let timer: NodeJS.Timeout | undefined;
  let unfollow: (() => void) | undefined;
  try {
    const result = await new Promise<T>((resolve, reject) => {
      const scope = new Scope(Math.min(endsAt, outer?.endsAt ?? endsAt), outer, reject);
      if (Number.isFinite(timeoutMs)) timer = setTimeout(() => scope.stop(timedOut()), timeoutMs);
      if (parent) unfollow = follow(scope, parent);
      Promise.resolve(work(scope)).then(resolve, reject);
    });
    if (isTimed && performance.now() > endsAt) throw timedOut();
    return result;
  } finally {
    clearTimeout(timer);
    unfollow?.();
  }
}

/** A signal inside `parent`, with its deadline, that can also be aborted alone. `parent` holds on to it until `stop`. */
export function stoppable(parent: AbortSignal): { readonly signal: AbortSignal; stop(): void } {
  const outer = scopes.get(parent);
  const scope = new Scope(outer?.endsAt ?? Number.POSITIVE_INFINITY, outer, () => {});
  const unfollow = follow(scope, parent);
  if (parent.aborted) scope.stop(abortError(parent));
  return {
    signal: scope.signal,
    stop() {
      unfollow();
      scope.stop(new VeridictError('cancelled', 'The work is no longer needed.'));
    },
  };
}

/** Stops `scope` when `parent` aborts, until the function that this gives is called. */
function follow(scope: Scope, parent: AbortSignal): () => void {
  const { outer } = scope;
  if (outer) {
    outer.inner ??= new Set();
    outer.inner.add(scope);
    return () => outer.inner?.delete(scope);
  }
  const stop = (): void => scope.stop(abortError(parent));
  parent.addEventListener('abort', stop, { once: true });
  return () => parent.removeEventListener('abort', stop);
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
