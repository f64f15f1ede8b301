import { toMilliseconds } from '../core/duration.js';
import { ConfigError } from '../core/errors.js';
import { actionsOf, findActions, getAction, spendAction } from './actions.js';
import { readDashboard } from './dashboard.js';
import { deleteRun, listDeletions } from './deletions.js';
import { writeCheck } from './health.js';
import { earlierRun } from './idempotency.js';
import { openJobs } from './jobs/open.js';
import type { JobQueue } from './jobs/queue.js';
import { countAudit, exportLabels } from './labels.js';
import { searchAhead } from './mask.js';
import { claimDeliveries, deliveriesOf, settleDelivery } from './outbox.js';
import { getRun } from './read-runs.js';
import { prune } from './retention.js';
import { decide, expireActions, isRepeat, previewEdit } from './review-decisions.js';
import { claimReview, countWaiting, getReviewItem, releaseReview, reviewQueue } from './review-queue.js';
import { addLabel, labelsOf } from './run-labels.js';
import { listRuns } from './search.js';
import type { Database } from './sql/database.js';
import { migrate } from './sql/migrations.js';
import type { Store } from './store.js';
import { foldTallies } from './sums.js';
import { getVersion, listVersions, versionKeeper } from './versions.js';
import { completeRun, endAbandonedRuns, insertRun, newRow, saveRun } from './write-runs.js';

export const DEFAULT_STORE = '.veridict/veridict.db';

const FOLD_EVERY = 500;

/**
 * Opens a SQLite file or a `postgres://` URL, and brings it to this release's format. Throws `ConfigError` for a store
 * from a newer release and, with `asServer`, for a SQLite store that already has a server.
 */
export async function openStore(location: string = DEFAULT_STORE, { asServer = false } = {}): Promise<Store> {
  const database = await connect(location, asServer);
  try {
    await database.unhurried(() => migrate(database));
  } catch (thrown) {
    await database.close();
    throw thrown;
  }
  return storeOn(database);
}

export function kindOf(location: string): Database['kind'] {
  if (typeof location !== 'string' || location.trim() === '') {
    throw new ConfigError("The store needs a file's path or a postgres:// URL.");
  }
  if (/^\s*postgres(ql)?:\/\//i.test(location)) return 'postgres';
  // A mistyped URL must not become a file that has the password in its name.
  if (/:\/\/|^postgres(ql)?:|\bpassword\s*=|^[^/\\]{2,}:[^\\]*@/i.test(location)) {
    throw new ConfigError("The store is neither a file's path nor a URL that starts with postgres://.");
  }
  return 'sqlite';
}

async function connect(location: string, asServer: boolean): Promise<Database> {
  if (kindOf(location) === 'postgres') return (await import('./sql/postgres.js')).openPostgres(location.trim());
  const database = await (await import('./sql/sqlite.js')).openSqlite(location);
  return asServer ? (await import('./sql/sole-server.js')).asSoleServer(database) : database;
}

function storeOn(database: Database): Store {
  const { sql, kind, location } = database;
  const writable = writeCheck(database);
  const keepVersion = versionKeeper(database);
  let ended = 0;
  let folding = Promise.resolve();
  const queues: JobQueue[] = [];
  let closing: Promise<void> | undefined;

  /** Keeps few tallies waiting, so that the dashboard has little to fold. One that fails is left for the next. */
  function counted<T>(result: T): T {
    if (++ended % FOLD_EVERY === 0) folding = folding.then(() => foldTallies(database)).catch(() => {});
    return result;
  }

  const store: Store = {
    kind,
    location,
    async save(run, completion) {
      await keepVersion(completion.version);
      return counted(await saveRun(database, run, completion));
    },
    async begin(run, { timeout = '15m' } = {}) {
      const row = {
        ...(await newRow(run)),
        status: 'RUNNING',
        expires_at: Date.now() + Math.ceil(toMilliseconds(timeout)),
      } as const;
      return database.write((transaction) => insertRun(transaction, row));
    },
    earlier: (run) => earlierRun(sql, run),
    async complete(id, completion) {
      await keepVersion(completion.version);
      const find = await searchAhead(completion.outcome.history, completion.request);
      return counted(await database.write((transaction) => completeRun(transaction, id, completion, find)));
    },
    getRun: (id, scope) => getRun(sql, id, scope),
    listRuns: (query = {}) => listRuns(database, query),
    reviewQueue: (query = {}) => reviewQueue(sql, query),
    waiting: (query) => countWaiting(sql, query),
    getReviewItem: (id) => getReviewItem(sql, id),
    claimReview: (id, claimant, options) => claimReview(sql, id, claimant, options),
    releaseReview: (id, claimant) => releaseReview(sql, id, claimant),
    decide: (id, review, hooks = {}) =>
      sql.transaction().execute((transaction) => decide(transaction, id, review, hooks)),
    getAction: (id, scope) => getAction(sql, id, scope?.owner),
    actionsOf: (runId) => actionsOf(sql, runId),
    findActions: (query) => findActions(sql, query),
    spendAction: (id, action, scope) => spendAction(sql, id, action, scope?.owner),
    expireActions: (options) => expireActions(sql, options?.notify),
    isRepeat: (id, review) => isRepeat(sql, id, review),
    previewEdit: (runId, edit) => previewEdit(sql, runId, edit),
    label: (id, label, scope) => sql.transaction().execute((transaction) => addLabel(transaction, id, label, scope)),
    labelsOf: (runId) => labelsOf(sql, runId),
    exportLabels: (query = {}) => exportLabels(sql, query),
    audit: (query = {}) => countAudit(sql, query),
    dashboard: (query = {}) => readDashboard(database, query),
    getVersion: (policy, version) => getVersion(sql, policy, version),
    listVersions: (scope = {}) => listVersions(database, scope),
    claimDeliveries: (options = {}) => claimDeliveries(database, options),
    settleDelivery: (delivery, result) => settleDelivery(sql, delivery, result),
    deliveriesOf: (runId) => deliveriesOf(sql, runId),
    deleteRun: (id, scope = {}, actor = { by: 'local', role: 'reviewer' }) => deleteRun(database, id, scope, actor),
    listDeletions: (query = {}) => listDeletions(sql, query),
    prune: ({ before, policy }) => prune(database, before, policy),
    async tidy() {
      await endAbandonedRuns(sql);
      await foldTallies(database);
    },
    async openJobs(options = {}) {
      const queue = await openJobs(database, store, options);
      queues.push(queue);
      return queue;
    },
    writable,
    ping: () => sql.selectFrom('veridict_migrations').select('version').execute().then(writable),
    close() {
      closing ??= Promise.all([folding, ...queues.map((queue) => queue.drain({ timeout: 1 }))]).then(database.close);
      return closing;
    },
  };
  return store;
}
