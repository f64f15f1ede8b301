import PQueue from 'p-queue';
import { inQueue } from '../models/concurrency.js';
import { Refusal, retryAfter } from './refusal.js';

export interface Place {
  /** Leaves the queue when it aborts. */
  readonly signal: AbortSignal;
  /** With this many already waiting, the work is refused with 429. */
  readonly maxWaiting: number;
}

/** Lets a bounded number of runs work at once. The others wait here, in order, before their deadlines start. */
export interface RunQueue {
  readonly load: Pick<PQueue, 'concurrency' | 'pending' | 'size'>;
  through<T>(place: Place, work: () => Promise<T>): Promise<T>;
}

const LONGEST_RETRY_S = 60;

export function createRunQueue(concurrency: number): RunQueue {
  const queue = new PQueue({ concurrency });
  let typicalMs = 0;

  async function timed<T>(work: () => Promise<T>): Promise<T> {
    const started = performance.now();
    try {
      return await work();
    } finally {
      typicalMs += (performance.now() - started - typicalMs) * (typicalMs === 0 ? 1 : 0.1);
    }
  }

  return {
    load: queue,
    async through({ signal, maxWaiting }, work) {
      if (queue.pending >= queue.concurrency && queue.size >= maxWaiting) {
        const seconds = Math.min(LONGEST_RETRY_S, typicalMs / 1000);
        throw new Refusal(429, 'The server is busy and its queue is full: try again later.', retryAfter(seconds));
      }
      return inQueue(queue, signal, () => timed(work));
    },
  };
}
