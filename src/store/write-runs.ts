import { randomUUID } from 'node:crypto';
import { toContext } from '../core/context.js';
import { ConfigError, requireFraction } from '../core/errors.js';
import { type Finished, finishedOf, interruption } from './ending.js';
import { StoreError } from './errors.js';
import { hashesOf, holderOf, isAbandoned } from './idempotency.js';
import { type FindSecrets, maskIf, searchAhead } from './mask.js';
import { addDelivery } from './outbox.js';
import { runOf, withReviews } from './read-runs.js';
import type { Begun, Completion, NewRun, PendingRun, StoredRun } from './run.js';
import { indexRun } from './search.js';
import type { Database, Sql } from './sql/database.js';
import { preparedInsert } from './sql/insert.js';
import { type RunRow, toColumn, toFlag } from './sql/tables.js';
import { addTally } from './sums.js';

const PREVIEW = /^.{0,160}/su;
const MAX_NAME_LENGTH = 200;

const insertFinished = preparedInsert('veridict_runs');

export type NewRow = Omit<RunRow, 'seq'>;

/** A checked and masked run, as a `QUEUED` row. */
export async function newRow(run: PendingRun): Promise<NewRow> {
  const { id = randomUUID(), owner, policy, fingerprint, kind = 'run', drawShare = 0 } = run;
  if (!/^[\w-]{1,64}$/.test(id)) throw new ConfigError('A run\'s id must be 1 to 64 letters, digits, "-" or "_".');
  for (const [field, name] of Object.entries({ owner, policy })) {
    if (typeof name !== 'string' || name.length > MAX_NAME_LENGTH) {
      throw new ConfigError(`A run's ${field} must be a name of at most ${MAX_NAME_LENGTH} characters.`);
    }
  }
  requireFraction('drawShare', drawShare);
  const mask = run.mask !== false;
  const request = maskIf(mask, toContext(run.request), mask ? await searchAhead(run.request) : undefined);
  const ownText = (text?: string): string | null => (text === undefined ? null : toColumn(maskIf(mask, text).value));
  const question = request.value.input ?? request.value.messages?.findLast(({ role }) => role === 'user')?.content;
  return {
    id,
    owner: toColumn(owner),
    policy: toColumn(policy),
    fingerprint: fingerprint === undefined ? null : toColumn(fingerprint),
    kind,
    status: 'QUEUED',
    reason: null,
    accepted_by: null,
    created_at: Date.now(),
    finished_at: null,
    expires_at: null,
    tries: 0,
    mask: toFlag(mask),
    draw_share: drawShare,
    drawn_attempt: null,
    ...hashesOf(run),
    request_masked: toFlag(request.masked),
    attempts: null,
    duration_ms: null,
    input_tokens: null,
    output_tokens: null,
    preview: toColumn(PREVIEW.exec(question ?? '')?.[0] ?? ''),
    models: null,
    request: request.json,
    outcome: null,
    drafts: null,
    version: null,
    generator: ownText(run.generator),
    instructions: ownText(run.instructions),
  };
}

export async function saveRun(database: Database, run: NewRun, given: Completion): Promise<StoredRun> {
  // Only the request that is kept needs masking.
  const { request = run.request, ...completion } = given;
  const begun = await newRow({ ...run, request, id: run.id ?? completion.outcome.id, idempotencyKey: undefined });
  const finished = finishedOf(begun, completion, await searchAhead(completion.outcome.history));
  const row = Object.assign(begun, finished.columns);
  row.created_at -= row.duration_ms ?? 0;
  return database.write(async (transaction) => {
    await insertFinished(transaction, row);
    return addConsequences(transaction, row, finished, completion);
  });
}

/** Inserts an unfinished run, or finds the run that holds its idempotency key. */
export async function insertRun(transaction: Sql, row: NewRow): Promise<Begun> {
  // The holder of the key can be deleted, or free it, between the two statements.
  for (let round = 0; round < 3; round++) {
    const insert = transaction.insertInto('veridict_runs').values(row).returning('id');
    if (await insert.onConflict((conflict) => conflict.doNothing()).executeTakeFirst()) {
      const run = runOf(row);
      await indexRun(transaction, run);
      return { run, replayed: false };
    }
    const first = await holderOf(transaction, row);
    if (!first) continue;
    if (!isAbandoned(first)) return { run: await withReviews(transaction, first), replayed: true };
    await endAbandoned(transaction, first);
  }
  throw new StoreError('store_failed', `The store already holds a run with the id ${row.id}: give each its own.`);
}

/** Call it in a transaction. The condition of the update is what lets only one caller through. */
export async function completeRun(
  transaction: Sql,
  id: string,
  completion: Completion,
  find?: FindSecrets,
): Promise<StoredRun | undefined> {
  const begun = await transaction
    .selectFrom('veridict_runs')
    .selectAll()
    .where('id', '=', toColumn(id))
    .executeTakeFirst();
  if (!begun || begun.outcome !== null) return undefined;
  const finished = finishedOf(begun, completion, find);
  const won = await transaction
    .updateTable('veridict_runs')
    .set(finished.columns)
    .where('id', '=', begun.id)
    .where('outcome', 'is', null)
    .returning('id')
    .executeTakeFirst();
  return won && addConsequences(transaction, { ...begun, ...finished.columns }, finished, completion);
}

async function addConsequences(
  transaction: Sql,
  row: NewRow,
  { items, actions, counts }: Finished,
  { notify }: Completion,
): Promise<StoredRun> {
  if (items.length > 0) await transaction.insertInto('veridict_reviews').values(items).execute();
  if (actions.length > 0) await transaction.insertInto('veridict_actions').values(actions).execute();
  await addTally(transaction, row.policy, row.finished_at ?? row.created_at, counts, row.version);
  const run = runOf(row);
  await indexRun(transaction, run);
  await addDelivery(transaction, run, notify);
  return run;
}

/** Ends the runs that were begun outside the job queue by a process that never came back. */
export async function endAbandonedRuns(sql: Sql): Promise<void> {
  const rows = await sql
    .selectFrom('veridict_runs')
    .select(['id', 'created_at'])
    .where('status', '=', 'RUNNING')
    .where('expires_at', '<=', Date.now())
    .execute();
  for (const row of rows) await sql.transaction().execute((transaction) => endAbandoned(transaction, row));
}

async function endAbandoned(transaction: Sql, { id, created_at }: Pick<RunRow, 'id' | 'created_at'>): Promise<void> {
  await completeRun(transaction, id, interruption(id, created_at, 'The server stopped'));
}
