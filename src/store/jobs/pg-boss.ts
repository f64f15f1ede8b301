import { createHash } from 'node:crypto';
import { CompiledQuery } from 'kysely';
import type { Db, PgBoss } from 'pg-boss';
import { ConfigError } from '../../core/errors.js';
import type { Database, Sql } from '../sql/database.js';
import { type Broker, oldestRuns } from './broker.js';

const QUEUE = 'runs';
const SCHEMA = 'veridict_jobs';
const YEAR_SECONDS = 365 * 24 * 3600;
/** pg-boss never gives up on a job: the run's own count of tries decides that. Ten seconds is its shortest heartbeat. */
const QUEUE_SETTINGS = {
  heartbeatSeconds: 10,
  retryLimit: 1_000_000,
  retryDelay: 0,
  expireInSeconds: 23 * 3600,
  retentionSeconds: YEAR_SECONDS,
};
const RESTORED_AT_ONCE = 200;

async function loadPgBoss(): Promise<typeof PgBoss> {
  const loaded = await import('pg-boss').catch((thrown: NodeJS.ErrnoException) => {
    if (thrown.code !== 'ERR_MODULE_NOT_FOUND') throw thrown;
  });
  // Without heartbeats, a dead worker would keep its runs for most of a day.
  if (typeof loaded?.PgBoss?.prototype.touch === 'function') return loaded.PgBoss;
  throw new ConfigError(
    'Asynchronous runs on PostgreSQL need the package pg-boss, 12.12 or later. Run: npm install pg-boss@12',
  );
}

/** Shares jobs among any number of processes. A job whose worker stops sending heartbeats goes to another. */
export async function pgBossBroker(database: Database, onError: (error: Error) => void): Promise<Broker> {
  const { sql } = database;
  const boss = new (await loadPgBoss())({
    db: adapterOf(sql),
    schema: SCHEMA,
    schedule: false,
    reindex: false,
    superviseIntervalSeconds: 1,
    monitorIntervalSeconds: 1,
  });
  boss.on('error', onError);
  try {
    // Processes that start together would trip over each other while making pg-boss's schema.
    await sql.transaction().execute(async (transaction) => {
      await database.lock(transaction, 'migrations');
      await boss.start();
      await boss.createQueue(QUEUE, QUEUE_SETTINGS);
    });
    // This fills pg-boss's cache of queues. Doing so from within many transactions at once would exhaust the pool.
    await boss.getJobById(QUEUE, jobIdOf(''));
  } catch (thrown) {
    await boss.stop({ graceful: false }).catch(() => {});
    throw thrown;
  }

  /** A job that is already there is left as it is. */
  async function addJobs(on: Sql, runIds: readonly string[]): Promise<void> {
    const jobs = runIds.map((runId) => ({ id: jobIdOf(runId), data: { runId } }));
    if (jobs.length > 0) await boss.insert(QUEUE, jobs, { db: adapterOf(on) });
  }

  return {
    add: (transaction, runId) => addJobs(transaction, [runId]),
    take: async (count) =>
      (await boss.fetch<{ runId: string }>(QUEUE, { batchSize: count })).map(({ data }) => data.runId),
    // If one of these fails, the heartbeats stop all the same, and so the job comes round again.
    finish: async (runId) => void (await boss.deleteJob(QUEUE, jobIdOf(runId))),
    handBack: async (runId) => void (await boss.fail(QUEUE, jobIdOf(runId))),
    async keepUp(inHand, policies) {
      if (inHand.length > 0) await boss.touch(QUEUE, inHand.map(jobIdOf));
      // A run loses its job to a worker without its policy, or when only the store's own tables are restored.
      await addJobs(sql, await oldestRuns(sql, 'RUNNING', RESTORED_AT_ONCE, policies));
      await addJobs(sql, await oldestRuns(sql, 'QUEUED', RESTORED_AT_ONCE, policies));
    },
    close: () => boss.stop({ graceful: false }),
  };
}

/** pg-boss uses the store's connections, and so its time limits and its messages without passwords. */
function adapterOf(sql: Sql): Db {
  return { executeSql: (text, values = []) => sql.executeQuery(CompiledQuery.raw(text, values)) };
}

/** One id for each run, so that a run cannot have two jobs. */
function jobIdOf(runId: string): string {
  const hex = createHash('sha256').update(runId).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
