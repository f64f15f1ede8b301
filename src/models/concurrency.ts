import { abortError } from '../core/deadline.js';
import type { Model } from './model.js';
import { wrapModel } from './wrap.js';

/** Runs at most `limit` calls at once. The others wait in order, and leave the queue when their signal aborts. */
export function withConcurrency<M extends Model>(model: M, limit: number): M {
  const waiting = new Set<() => void>();
  let running = 0;

  function turn(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        waiting.delete(start);
        signal?.removeEventListener('abort', leave);
        resolve();
      };
      const leave = (): void => {
        waiting.delete(start);
        reject(abortError(signal as AbortSignal));
      };
      waiting.add(start);
      signal?.addEventListener('abort', leave, { once: true });
    });
  }

  return wrapModel(model, async (call, options) => {
    if (options.signal?.aborted) throw abortError(options.signal);
    if (running < limit) running++;
    else await turn(options.signal);
    try {
      return await call(options);
    } finally {
      // The place goes straight to the next in line, so that no newcomer can take it first.
      const [next] = waiting;
      if (next) next();
      else running--;
    }
  });
}
