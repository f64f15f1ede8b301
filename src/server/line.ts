import { abortError } from '../core/deadline.js';
import { Refusal, retryAfter } from './refusal.js';

export interface Place {
  /** Leaves the line when it aborts. */
  readonly signal: AbortSignal;
  /** With this many already waiting, the work is refused with 429. */
  readonly maxWaiting: number;
}

/** Lets a bounded number of runs work at once. The others wait here, in order, before their deadlines start. */
export interface Line {
  readonly concurrency: number;
  readonly running: number;
  readonly waiting: number;
  through<T>(place: Place, work: () => Promise<T>): Promise<T>;
}

const LONGEST_RETRY_S = 60;

export function createLine(concurrency: number): Line {
  const waiting = new Set<() => void>();
  let running = 0;
  let typicalMs = 0;

  function turn({ signal, maxWaiting }: Place): Promise<void> {
    if (waiting.size >= maxWaiting) {
      const seconds = Math.min(LONGEST_RETRY_S, typicalMs / 1000);
      throw new Refusal(429, 'The server is busy and its queue is full: try again later.', retryAfter(seconds));
    }
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        waiting.delete(start);
        reject(abortError(signal));
      };
      const start = (): void => {
        waiting.delete(start);
        signal.removeEventListener('abort', leave);
        resolve();
      };
      waiting.add(start);
      signal.addEventListener('abort', leave, { once: true });
    });
  }

  return {
    concurrency,
    get running() {
      return running;
    },
    get waiting() {
      return waiting.size;
    },
    async through(place, work) {
      if (place.signal.aborted) throw abortError(place.signal);
      if (running < concurrency) running++;
      else await turn(place);
      const started = performance.now();
      try {
        return await work();
      } finally {
        typicalMs += (performance.now() - started - typicalMs) * (typicalMs === 0 ? 1 : 0.1);
        const [next] = waiting;
        if (next) next();
        else running--;
      }
    },
  };
}
