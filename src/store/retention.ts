import { setImmediate as nextTurn } from 'node:timers/promises';
import { ConfigError } from '../core/errors.js';
import type { Database } from './sql/database.js';
import { toColumn } from './sql/tables.js';

const BATCH = 200;

export async function deleteRun(database: Database, id: string, owner?: string): Promise<boolean> {
  let query = database.sql.deleteFrom('veridict_runs').where('id', '=', toColumn(id));
  if (owner !== undefined) query = query.where('owner', '=', toColumn(owner));
  if (!(await query.returning('id').executeTakeFirst())) return false;
  await database.scrub();
  return true;
}

/** Deletes in small batches, so that requests are served in between. */
export async function prune(database: Database, before: Date, policy?: string): Promise<number> {
  if (!(before instanceof Date) || Number.isNaN(before.getTime()))
    throw new ConfigError('"before" must be a valid Date.');
  const { sql } = database;
  let old = sql
    .selectFrom('veridict_runs as run')
    .select('run.seq')
    .where('run.created_at', '<', before.getTime())
    .where('run.finished_at', 'is not', null)
    .where(({ or, eb }) => or([eb('run.status', '!=', 'HUMAN_REVIEW'), eb('run.kind', '=', 'shadow')]))
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom('veridict_deliveries')
            .select('run_id')
            .whereRef('run_id', '=', 'run.id')
            .where('state', '=', 'pending'),
        ),
      ),
    )
    .orderBy('run.created_at')
    .limit(BATCH);
  // Joined to nothing, so that the planner walks the index of age, and not all the runs of the policy.
  if (policy !== undefined) old = old.where((run) => run(run('run.policy', '||', ''), '=', toColumn(policy)));
  let deleted = 0;
  for (;;) {
    const batch = await sql.deleteFrom('veridict_runs').where('seq', 'in', old).returning('seq').execute();
    deleted += batch.length;
    if (batch.length < BATCH) break;
    await nextTurn();
  }
  if (deleted > 0) await database.scrub();
  return deleted;
}
