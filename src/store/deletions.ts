import { pageOf, readPageQuery } from './paging.js';
import type { Actor, Page, PageQuery, RunScope } from './run.js';
import type { Database, Sql } from './sql/database.js';
import { type DeletionRow, fromColumn, ofPolicies, toColumn, toTime } from './sql/tables.js';

/** What is left of a run that someone deleted. It holds none of the run's text. */
export interface Deletion extends Actor {
  readonly runId: string;
  readonly policy: string;
  readonly owner: string;
  readonly deletedAt: string;
  /** What a reviewer had said of the answer. */
  readonly label?: 'pass' | 'fail';
  /** The answer had been drawn for the audit, where it still counts. */
  readonly audited: boolean;
}

export interface DeletionQuery extends PageQuery, RunScope {
  readonly policy?: string;
  readonly runId?: string;
}

export async function deleteRun(
  database: Database,
  id: string,
  scope: RunScope,
  { by, role }: Actor,
): Promise<boolean> {
  const deleted = await database.sql.transaction().execute(async (transaction) => {
    // The empty update locks the run, so that no label arrives between the reading and the deleting.
    const run = await transaction
      .updateTable('veridict_runs')
      .set((row) => ({ tries: row.ref('tries') }))
      .where('id', '=', toColumn(id))
      .where(ofPolicies(scope))
      .$if(scope.owner !== undefined, (query) => query.where('owner', '=', toColumn(scope.owner ?? '')))
      .returning(['id', 'policy', 'owner', 'fingerprint', 'version'])
      .executeTakeFirst();
    if (!run) return false;
    const { id: run_id, ...origin } = run;
    const items = await transaction.selectFrom('veridict_reviews').selectAll().where('run_id', '=', run_id).execute();
    const audited = items.find(({ drawn, served }) => drawn && served);
    const said = await transaction
      .selectFrom('veridict_labels')
      .select('label')
      .where((where) => where.and({ run_id, role: 'reviewer', stands: 1 }))
      .executeTakeFirst();
    const label = (audited ?? said ?? items.find(({ held }) => held))?.label ?? null;
    const drawn_at = audited?.created_at ?? null;
    await transaction
      .insertInto('veridict_deletions')
      .values({ run_id, ...origin, name: toColumn(by), role, deleted_at: Date.now(), label, drawn_at })
      .execute();
    await transaction.deleteFrom('veridict_runs').where('id', '=', run_id).execute();
    return true;
  });
  if (deleted) await database.scrub();
  return deleted;
}

export async function listDeletions(sql: Sql, filter: DeletionQuery): Promise<Page<Deletion>> {
  const { limit, after } = readPageQuery(filter, 1);
  let query = sql.selectFrom('veridict_deletions').selectAll().where(ofPolicies(filter));
  if (filter.owner !== undefined) query = query.where('owner', '=', toColumn(filter.owner));
  if (filter.runId !== undefined) query = query.where('run_id', '=', toColumn(filter.runId));
  if (after[0] !== undefined) query = query.where('seq', '<', after[0]);
  const rows = await query
    .orderBy('seq', 'desc')
    .limit(limit + 1)
    .execute();
  const { items, ...rest } = pageOf(rows, limit, ({ seq }) => [seq]);
  return { items: items.map(deletionOf), ...rest };
}

function deletionOf({ run_id, policy, owner, name, role, deleted_at, label, drawn_at }: DeletionRow): Deletion {
  return {
    runId: run_id,
    policy: fromColumn(policy),
    owner: fromColumn(owner),
    by: fromColumn(name),
    role,
    deletedAt: toTime(deleted_at),
    ...(label !== null && { label }),
    audited: drawn_at !== null,
  };
}
