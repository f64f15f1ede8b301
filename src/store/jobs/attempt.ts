import { setTimeout as sleep } from 'node:timers/promises';
import { withDeadline } from '../../core/deadline.js';
import { messageOf } from '../../core/errors.js';
import { faultOutcome } from '../ending.js';
import { StoreError } from '../errors.js';
import { runOf } from '../read-runs.js';
import type { Completion } from '../run.js';
import type { Sql } from '../sql/database.js';
import { fromColumn, type RunRow } from '../sql/tables.js';
import type { Store } from '../store.js';
import type { JobHandler, WorkOptions } from './queue.js';

const RETRY_MS = 500;

export interface Shift extends Pick<WorkOptions, 'notify' | 'onEnded' | 'policies'> {
  readonly sql: Sql;
  readonly store: Store;
  readonly handler: JobHandler;
  readonly maxTries: number;
  /** Aborts when a drain runs out of time. */
  readonly signal: AbortSignal;
  readonly onError: (error: Error) => void;
  /** Runs `work` in its turn, with no other run beside it if `alone`. */
  readonly inTurn: (alone: boolean, work: () => Promise<void>) => Promise<void>;
}

/** Sees a run through to a stored outcome. Rejects only when `signal` aborts, leaving the run `QUEUED` if it can. */
export async function attemptRun(shift: Shift, id: string): Promise<void> {
  const { sql, maxTries } = shift;
  const unfinished = sql
    .selectFrom('veridict_runs')
    .select(['id', 'policy', 'tries', 'created_at'])
    .where('id', '=', id)
    .where('outcome', 'is', null);
  const found = await patiently(shift, () => unfinished.executeTakeFirst());
  if (!found || !hasPolicy(shift, found)) return;
  if (found.tries >= maxTries) {
    return fail(
      shift,
      found,
      'worker_lost',
      `The run was started ${found.tries} times, and each time its worker died.`,
    );
  }
  // A run that kills its worker takes its neighbours down too. A last try has none, so only the culprit is blamed.
  await shift.inTurn(found.tries > 0 && found.tries === maxTries - 1, () => start(shift, id, found.tries + 1));
}

function hasPolicy({ policies }: Shift, { policy }: Pick<RunRow, 'policy'>): boolean {
  return policies?.().includes(fromColumn(policy)) ?? true;
}

async function start(shift: Shift, id: string, tries: number): Promise<void> {
  const { sql, handler, signal } = shift;
  signal.throwIfAborted();
  const update = sql.updateTable('veridict_runs').where('id', '=', id).where('outcome', 'is', null);
  await patiently(shift, shift.store.writable);
  const row = await patiently(shift, () => update.set({ status: 'RUNNING', tries }).returningAll().executeTakeFirst());
  if (!row) return;
  // An orderly stop is no mark against the run, and neither is a reload that takes its policy away.
  const queueAgain = (): Promise<unknown> =>
    update
      .set({ status: 'QUEUED', tries: tries - 1 })
      .where('tries', '=', tries)
      .execute();
  if (!hasPolicy(shift, row)) return void (await queueAgain());
  try {
    const completion = await withDeadline((inner) => handler(runOf(row), { signal: inner }), {
      what: 'The run',
      signal,
    });
    await complete(shift, id, completion);
  } catch (thrown) {
    if (!signal.aborted)
      return fail(shift, row, 'worker_error', `The worker could not finish the run: ${messageOf(thrown)}`);
    await queueAgain();
    throw thrown;
  }
}

function fail(
  shift: Shift,
  { id, created_at }: Pick<RunRow, 'id' | 'created_at'>,
  code: string,
  message: string,
): Promise<void> {
  const outcome = faultOutcome(id, created_at, code, message);
  // A `notify` that throws must not keep the run from ending.
  return complete(shift, id, { outcome }).catch((thrown: Error) => {
    if (shift.signal.aborted) throw thrown;
    shift.onError(thrown);
    return complete({ ...shift, notify: undefined }, id, { outcome });
  });
}

async function complete(shift: Shift, id: string, completion: Completion): Promise<void> {
  const notify = completion.notify ?? shift.notify;
  const run = await patiently(shift, () => shift.store.complete(id, { ...completion, notify }));
  try {
    if (run) shift.onEnded?.(run);
  } catch (thrown) {
    shift.onError(thrown as Error);
  }
}

/** Outlasts a database that is away or full, so that an answer that has been paid for is not thrown away. */
async function patiently<T>({ signal, onError }: Shift, call: () => Promise<T>): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await call();
    } catch (thrown) {
      if (!(thrown instanceof StoreError)) throw thrown;
      if (failures === 0) onError(thrown);
      await sleep(RETRY_MS * (0.5 + Math.random()), undefined, { signal });
    }
  }
}
