import { toMilliseconds } from '../../core/duration.js';
import { ConfigError, requireWholeNumber } from '../../core/errors.js';
import { requireKnownOptions } from '../../core/options.js';
import { StoreError } from '../errors.js';
import type { Database, Sql } from '../sql/database.js';
import { fromColumn } from '../sql/tables.js';
import type { Store } from '../store.js';
import { insertRun, newRow } from '../write-runs.js';
import { inProcessBroker } from './in-process.js';
import { pgBossBroker } from './pg-boss.js';
import type { JobOptions, JobQueue } from './queue.js';
import { startWorker, type Worker } from './worker.js';

const TIDY_MS = 10_000;
const REPEAT_AFTER_MS = 10_000;
/** More than the connections that could be enqueuing at one moment. */
const NEAR_LIMIT = 500;

export async function openJobs(database: Database, store: Store, options: JobOptions): Promise<JobQueue> {
  requireKnownOptions('The job queue', options, ['maxDepth', 'maxTries', 'onError']);
  const { maxDepth = 10_000, maxTries = 4 } = options;
  requireWholeNumber('maxDepth', maxDepth, 1);
  requireWholeNumber('maxTries', maxTries, 1);
  const { sql } = database;
  const onError = withoutRepeats(options.onError);
  const broker = database.kind === 'postgres' ? await pgBossBroker(database, onError) : inProcessBroker(sql);
  const tidying = setInterval(() => store.tidy().catch(onError), TIDY_MS).unref();
  let worker: Worker | undefined;
  let draining: Promise<void> | undefined;

  /** Counts the transaction's own run too. Only near the limit must enqueuers take turns to count exactly. */
  async function requireRoom(transaction: Sql): Promise<void> {
    if ((await depthOf(transaction)) + NEAR_LIMIT <= maxDepth) return;
    await database.lock(transaction, 'depth');
    if ((await depthOf(transaction)) > maxDepth) {
      throw new StoreError('queue_full', `The queue is full, with ${maxDepth} waiting: try again later.`);
    }
  }

  return {
    async enqueue(run) {
      if (draining) throw new StoreError('store_unavailable', 'The queue is shutting down: try again.');
      const row = await newRow(run);
      const begun = await sql.transaction().execute(async (transaction) => {
        const inserted = await insertRun(transaction, row);
        if (inserted.replayed) return inserted;
        await broker.add(transaction, row.id);
        await requireRoom(transaction);
        return inserted;
      });
      worker?.wake();
      return begun;
    },
    work(handler, { concurrency = 8, notify, onEnded, policies } = {}) {
      requireWholeNumber('concurrency', concurrency, 1);
      if (worker || draining) throw new ConfigError('work() can be called once, and not after drain().');
      worker = startWorker(broker, concurrency, { sql, store, handler, maxTries, notify, onEnded, policies, onError });
    },
    depth: () => depthOf(sql),
    async depths() {
      const query = sql.selectFrom('veridict_runs').select(({ fn }) => ['policy', fn.countAll<number>().as('count')]);
      const rows = await query.where('status', '=', 'QUEUED').groupBy('policy').execute();
      return new Map(rows.map(({ policy, count }) => [fromColumn(policy), count]));
    },
    async drain({ timeout = '30s' } = {}) {
      const timeoutMs = toMilliseconds(timeout);
      draining ??= (async () => {
        clearInterval(tidying);
        await worker?.drain(timeoutMs);
        await broker.close().catch(onError);
      })();
      return draining;
    },
  };
}

async function depthOf(sql: Sql): Promise<number> {
  const query = sql.selectFrom('veridict_runs').select(({ fn }) => fn.countAll<number>().as('count'));
  return (await query.where('status', '=', 'QUEUED').executeTakeFirstOrThrow()).count;
}

/** During an outage every poll fails alike, which is worth saying only now and then. */
function withoutRepeats(listener: JobOptions['onError']): (error: Error) => void {
  let last = { message: '', at: 0 };
  return (error) => {
    if (error.message === last.message && Date.now() - last.at < REPEAT_AFTER_MS) return;
    last = { message: error.message, at: Date.now() };
    try {
      listener?.(error);
    } catch {
      // A broken listener must not stop the work.
    }
  };
}
