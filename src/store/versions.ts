import { type Dashboard, type Figures, figuresOf, topFailures } from './dashboard.js';
import type { PolicyVersion } from './run.js';
import type { Database, Sql } from './sql/database.js';
import { fromColumn, ofPolicies, type PolicyScope, toColumn, toTime } from './sql/tables.js';
import { foldTallies } from './sums.js';

/** A version of a policy, with the figures of all its runs. */
export interface VersionFigures extends PolicyVersion, Figures, Pick<Dashboard, 'failures'> {
  readonly firstRunAt: string;
  readonly lastRunAt: string;
}

const LISTED = 50;
const REMEMBERED = 1000;

/** Gives a function that sees to it that a version is stored. It writes only the first time that it meets one. */
export function versionKeeper(database: Database): (version: PolicyVersion | undefined) => Promise<void> {
  const stored = new Set<string>();
  return async (given) => {
    if (!given) return;
    const { policy, version, ...parts } = given;
    const key = `${version} ${policy}`;
    if (stored.has(key)) return;
    const row = { policy: toColumn(policy), version, parts: JSON.stringify(parts), counts: '{}' };
    await database.write((transaction) =>
      transaction
        .insertInto('veridict_versions')
        .values(row)
        .onConflict((conflict) => conflict.doNothing())
        .execute(),
    );
    if (stored.size >= REMEMBERED) stored.clear();
    stored.add(key);
  };
}

export async function getVersion(sql: Sql, policy: string, version: string): Promise<PolicyVersion | undefined> {
  const row = await sql
    .selectFrom('veridict_versions')
    .select('parts')
    .where((where) => where.and({ policy: toColumn(policy), version }))
    .executeTakeFirst();
  return row && { policy, version, ...JSON.parse(row.parts) };
}

export async function listVersions(database: Database, scope: PolicyScope): Promise<VersionFigures[]> {
  await foldTallies(database);
  const rows = await database.sql
    .selectFrom('veridict_versions')
    .selectAll()
    .where(ofPolicies(scope))
    .where('last_at', 'is not', null)
    .orderBy('last_at', 'desc')
    .limit(LISTED)
    .execute();
  return rows.map(({ policy, version, parts, counts, first_at, last_at }) => ({
    policy: fromColumn(policy),
    version,
    ...JSON.parse(parts),
    firstRunAt: toTime(first_at ?? 0),
    lastRunAt: toTime(last_at ?? 0),
    ...figuresOf(JSON.parse(counts)),
    failures: topFailures(JSON.parse(counts)),
  }));
}
