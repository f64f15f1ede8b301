import { AsyncResource } from 'node:async_hooks';
import type PQueue from 'p-queue';
import { abortError } from '../core/deadline.js';
import type { Model } from './model.js';
import { wrapModel } from './wrap.js';

/** Runs at most `limit` calls at once. The others wait in order, and leave the queue when their signal aborts. */
export function withConcurrency<M extends Model>(model: M, limit: number): M {
  const queue = import('p-queue').then(({ default: Queue }) => new Queue({ concurrency: limit }));
  return wrapModel(model, async (call, options) => inQueue(await queue, options.signal, () => call(options)));
}

/** Runs `work` in its turn. An abort ends only the wait: work that has begun keeps its place until it has wound up. */
export async function inQueue<T>(queue: PQueue, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  if (signal?.aborted) throw abortError(signal);
  if (queue.size === 0 && queue.pending < queue.concurrency) return queue.add(work);
  const waiting = new AbortController();
  const leave = (): void => waiting.abort(signal && abortError(signal));
  signal?.addEventListener('abort', leave, { once: true });
  // Bound, or it would run in the trace of whichever work made room for it.
  const start = AsyncResource.bind(() => {
    signal?.removeEventListener('abort', leave);
    return work();
  });
  return queue.add(start, { signal: waiting.signal });
}
