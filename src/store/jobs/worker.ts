import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { attemptRun, type Shift } from './attempt.js';
import type { Broker } from './broker.js';

const POLL_MS = 250;
const KEEP_UP_MS = 2000;

export interface Worker {
  /** Looks for jobs now, not at the next poll. */
  wake(): void;
  drain(timeoutMs: number): Promise<void>;
}

export function startWorker(broker: Broker, concurrency: number, given: Omit<Shift, 'signal' | 'inTurn'>): Worker {
  const { onError, policies } = given;
  const abort = new AbortController();
  setMaxListeners(0, abort.signal);
  const shift: Shift = { ...given, signal: abort.signal, inTurn: turns() };
  const inHand = new Map<string, Promise<void>>();
  let stopping = false;
  let wake = (): void => {};

  async function see(runId: string): Promise<void> {
    try {
      await attemptRun(shift, runId);
      await broker.finish(runId).catch(onError);
    } catch (thrown) {
      if (!abort.signal.aborted) onError(thrown as Error);
      await broker.handBack(runId).catch(onError);
    }
    inHand.delete(runId);
    wake();
  }

  async function takeJobs(): Promise<void> {
    while (!stopping) {
      let timer: NodeJS.Timeout | undefined;
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
        timer = setTimeout(resolve, POLL_MS);
      });
      try {
        const room = concurrency - inHand.size;
        const runIds = room > 0 ? await broker.take(room, [...inHand.keys()], policies?.()) : [];
        for (const runId of runIds) if (!inHand.has(runId)) inHand.set(runId, see(runId));
      } catch (thrown) {
        onError(thrown as Error);
      }
      await woken;
      clearTimeout(timer);
      // SQLite answers without a turn of the event loop, so a long backlog could starve all else.
      await nextTurn();
    }
  }

  const taking = takeJobs();
  const heartbeat = setInterval(() => broker.keepUp([...inHand.keys()], policies?.()).catch(onError), KEEP_UP_MS);
  return {
    wake: () => wake(),
    async drain(timeoutMs) {
      stopping = true;
      wake();
      const limit = setTimeout(() => abort.abort(), timeoutMs);
      await taking;
      await Promise.all(inHand.values());
      clearTimeout(limit);
      clearInterval(heartbeat);
    },
  };
}

/** Work goes on side by side, except that work which must be alone waits for all before it and holds up all after. */
function turns(): Shift['inTurn'] {
  const open = new Set<Promise<unknown>>();
  let gate: Promise<unknown> = Promise.resolve();
  return (alone, work) => {
    const turn = (alone ? Promise.all(open) : gate).then(work);
    const over: Promise<unknown> = turn.catch(() => {}).then(() => open.delete(over));
    open.add(over);
    if (alone) gate = over;
    return turn;
  };
}
