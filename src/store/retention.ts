import { setImmediate as nextTurn } from 'node:timers/promises';
import { ConfigError } from '../core/errors.js';
import type { Database, Sql } from './sql/database.js';
import { toColumn } from './sql/tables.js';

const BATCH = 200;

/** Deletes in small batches, so that requests are served in between. */
export async function prune(database: Database, before: Date, policy?: string): Promise<number> {
  if (!(before instanceof Date) || Number.isNaN(before.getTime()))
    throw new ConfigError('"before" must be a valid Date.');
  const { sql } = database;
  const oldest = sql
    .selectFrom('veridict_runs')
    .select(['seq', 'created_at'])
    .where('created_at', '<', before.getTime())
    .orderBy('created_at')
    .orderBy('seq')
    .limit(BATCH);
  let deleted = 0;
  for (let batch = await oldest.execute(); ; await nextTurn()) {
    const last = batch.at(-1);
    if (!last) break;
    deleted += await deleteSettled(
      sql,
      batch.map(({ seq }) => seq),
      policy,
    );
    batch = await oldest
      .where('created_at', '>=', last.created_at)
      .where(({ or, eb }) => or([eb('created_at', '>', last.created_at), eb('seq', '>', last.seq)]))
      .execute();
  }
  if (deleted > 0) await database.scrub();
  return deleted;
}

async function deleteSettled(sql: Sql, among: readonly number[], policy: string | undefined): Promise<number> {
  const rows = await sql
    .selectFrom('veridict_runs')
    .select(({ exists, selectFrom }) => [
      'seq',
      'policy',
      'finished_at',
      exists(
        selectFrom('veridict_deliveries')
          .select('run_id')
          .whereRef('run_id', '=', 'veridict_runs.id')
          .where('state', '=', 'pending'),
      ).as('owed'),
      exists(
        selectFrom('veridict_reviews')
          .select('run_id')
          .whereRef('run_id', '=', 'veridict_runs.id')
          .where('held', '=', 1)
          .where('label', 'is', null),
      ).as('held'),
      exists(
        selectFrom('veridict_actions')
          .select('run_id')
          .whereRef('run_id', '=', 'veridict_runs.id')
          .where('state', '=', 'approved'),
      ).as('approved'),
    ])
    .where('seq', 'in', among)
    .execute();
  const settled = rows
    .filter((row) => policy === undefined || row.policy === toColumn(policy))
    .filter(({ finished_at, owed, held, approved }) => finished_at !== null && !owed && !held && !approved)
    .map(({ seq }) => seq);
  if (settled.length === 0) return 0;
  return (await sql.deleteFrom('veridict_runs').where('seq', 'in', settled).returning('seq').execute()).length;
}
