import type { Selectable } from 'kysely';
import { addCounts, type Counts } from './counts.js';
import type { Database, Sql } from './sql/database.js';
import { preparedInsert } from './sql/insert.js';
import type { Tables } from './sql/tables.js';

// A run only appends its tally, so writers share no row. Tallies are later folded, in batches, into one sum for each
// hour, each day and each version of a policy.

export const SPANS = { hour: 3_600_000, day: 86_400_000 } as const;

const BATCH = 1000;

const insertTally = preparedInsert('veridict_tallies');

export async function addTally(
  transaction: Sql,
  policy: string,
  at: number,
  counts: Counts,
  version: string | null = null,
): Promise<void> {
  await insertTally(transaction, { policy, version, at, counts: JSON.stringify(counts) });
}

/** Moves every tally into the sums, each exactly once. */
export async function foldTallies(database: Database): Promise<void> {
  if (!(await database.sql.selectFrom('veridict_tallies').select('seq').limit(1).executeTakeFirst())) return;
  let folded: number;
  do {
    folded = await database.sql.transaction().execute(async (transaction) => {
      await database.lock(transaction, 'sums');
      return foldBatch(transaction);
    });
  } while (folded === BATCH);
}

async function foldBatch(transaction: Sql): Promise<number> {
  const oldest = transaction.selectFrom('veridict_tallies').select('seq').orderBy('seq').limit(BATCH);
  const tallies = await transaction.deleteFrom('veridict_tallies').where('seq', 'in', oldest).returningAll().execute();
  const sums = new Map<string, { span: number; start: number; policy: string; counts: Counts }>();
  for (const { policy, at, counts } of tallies) {
    const more: Counts = JSON.parse(counts);
    for (const span of Object.values(SPANS)) {
      const start = at - (at % span);
      const key = `${span} ${start} ${policy}`;
      sums.set(key, { span, start, policy, counts: addCounts(sums.get(key)?.counts ?? {}, more) });
    }
  }
  for (const { counts: more, ...key } of sums.values()) {
    const before = await transaction
      .selectFrom('veridict_sums')
      .select('counts')
      .where((where) => where.and(key))
      .executeTakeFirst();
    const counts = JSON.stringify(addCounts(more, JSON.parse(before?.counts ?? '{}')));
    await transaction
      .insertInto('veridict_sums')
      .values({ ...key, counts })
      .onConflict((conflict) => conflict.columns(['span', 'start', 'policy']).doUpdateSet({ counts }))
      .execute();
  }
  await addToVersions(transaction, tallies);
  return tallies.length;
}

async function addToVersions(
  transaction: Sql,
  tallies: readonly Selectable<Tables['veridict_tallies']>[],
): Promise<void> {
  const distinct = new Map(tallies.map(({ policy, version }) => [`${version} ${policy}`, { policy, version }]));
  for (const { policy, version } of distinct.values()) {
    if (version === null) continue;
    const own = tallies.filter((tally) => tally.policy === policy && tally.version === version);
    const before = await transaction
      .selectFrom('veridict_versions')
      .selectAll()
      .where((where) => where.and({ policy, version }))
      .executeTakeFirst();
    if (!before) continue;
    const added = own.map(({ at, counts }) => ({ at, counts: JSON.parse(counts) as Counts }));
    // A decision can come long after the version's last run.
    const ranAt = added.filter(({ counts }) => 'attempts' in counts).map(({ at }) => at);
    const times = [...ranAt, before.first_at, before.last_at].filter((at) => at !== null);
    const counts = JSON.stringify(
      added.reduce((sum: Counts, more) => addCounts(sum, more.counts), JSON.parse(before.counts)),
    );
    await transaction
      .updateTable('veridict_versions')
      .set({ counts, ...(times.length > 0 && { first_at: Math.min(...times), last_at: Math.max(...times) }) })
      .where((where) => where.and({ policy, version }))
      .execute();
  }
}
