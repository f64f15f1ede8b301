import PQueue from 'p-queue';
import { withDeadline } from '../../../core/deadline.js';

/** Each engine uses every core, and two at once are much slower than one after the other. So all share one queue. */
const engines = new PQueue({ concurrency: 1 });

/** Runs `work` once all work that was queued before it has ended. */
export function inTurn<T>(work: () => Promise<T>): Promise<T> {
  return engines.add(work);
}

/**
 * Waits for `work` until the signal aborts, and keeps the application alive meanwhile. Nothing else about an engine
 * does, so one that is idle, or still winding down work that nobody waits for, never holds up an exit.
 */
export async function attend<T>(work: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
  const keepAlive = setInterval(() => {}, 3_600_000);
  try {
    return await withDeadline(work, { what: 'The embedded model', signal });
  } finally {
    clearInterval(keepAlive);
  }
}
