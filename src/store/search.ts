import { sql as raw } from 'kysely';
import { ConfigError } from '../core/errors.js';
import { requireChoice } from '../core/options.js';
import { pageOf, readPageQuery } from './paging.js';
import { runOf, SUMMARY_COLUMNS, summaryOf } from './read-runs.js';
import { type Page, RUN_STATUSES, type RunQuery, type RunSummary, type StoredRun } from './run.js';
import { termsOf, wantedBy } from './search-terms.js';
import type { Database, Sql } from './sql/database.js';
import { ofPolicies, type RunRow, toColumn } from './sql/tables.js';
import { newestWith } from './sql/term-index.js';

const BATCH = 200;

/** Makes a run findable as it now stands. Call it in the transaction that wrote it. */
export async function indexRun(transaction: Sql, run: StoredRun): Promise<void> {
  await raw`insert into veridict_search (run_seq, terms)
    select seq, ${termsOf(run).join(' ')} from veridict_runs where id = ${run.id}
    on conflict (run_seq) do update set terms = excluded.terms`.execute(transaction);
}

/** Indexes a store that had no index. */
export async function indexAllRuns(transaction: Sql): Promise<void> {
  const batch = transaction.selectFrom('veridict_runs').selectAll().orderBy('seq').limit(BATCH);
  for (let rows = await batch.execute(); rows.length > 0; ) {
    const ids = rows.map(({ id }) => id);
    const reviews = await transaction.selectFrom('veridict_reviews').selectAll().where('run_id', 'in', ids).execute();
    const entries = rows.map((row) => {
      const run = runOf(
        row,
        reviews.filter(({ run_id }) => run_id === row.id),
      );
      return { run_seq: row.seq, terms: termsOf(run).join(' ') };
    });
    await transaction.insertInto('veridict_search').values(entries).execute();
    rows = await batch.where('seq', '>', rows.at(-1)?.seq ?? 0).execute();
  }
}

export async function listRuns(database: Database, filter: RunQuery): Promise<Page<RunSummary>> {
  const { owner, status, since, until, q = '', metadata = {}, version } = filter;
  const { limit, after } = readPageQuery(filter, 1);
  if (status !== undefined) requireChoice('status', status, RUN_STATUSES);
  if (since && until && since > until) throw new ConfigError('"since" is later than "until": swap them.');
  let query = database.sql
    .selectFrom('veridict_runs')
    .select(SUMMARY_COLUMNS)
    .where(ofPolicies(filter))
    .orderBy('seq', 'desc');
  if (owner !== undefined) query = query.where('owner', '=', toColumn(owner));
  if (status !== undefined) query = query.where('status', '=', status);
  // "+ 0" keeps the database from reading the whole period by its index, only to sort it.
  if (since) query = query.where(raw`created_at + 0`, '>=', since.getTime());
  if (until) query = query.where(raw`created_at + 0`, '<=', until.getTime());

  const isSearch = q.trim() !== '' || Object.keys(metadata).length > 0 || version !== undefined;
  const newest = await newestRun(database.sql);
  // Finding a long period's numbers takes time. If it lasts until now, a search seldom needs to know where it begins.
  let isBounded = (until !== undefined && until.getTime() < newest.at) || (since !== undefined && !isSearch);
  let { first, last } = isBounded ? await numbersBetween(database.sql, filter) : { first: 1, last: newest.seq };
  if (after[0] !== undefined) last = Math.min(last, after[0] - 1);
  const rows: Pick<RunRow, (typeof SUMMARY_COLUMNS)[number]>[] = [];
  if (!isSearch) {
    // Bounds that exclude nothing would only tempt the planner from the index that fits the other filters.
    if (since) query = query.where('seq', '>=', first);
    if (until || after.length > 0) query = query.where('seq', '<=', last);
    rows.push(...(await query.limit(limit + 1).execute()));
  } else {
    const wanted = wantedBy(filter);
    if (wanted.some((terms) => terms.length === 0)) return { items: [] };
    // The index knows every filter but the time, so one round is nearly always enough.
    for (const count = limit + 1; rows.length < count && first <= last; ) {
      const found = await newestWith(database, wanted, { first, last, count });
      if (found.length > 0) rows.push(...(await query.where('seq', 'in', found).execute()));
      last = (found[count - 1] ?? 0) - 1;
      if (isBounded || !since || rows.length >= count || last < first) continue;
      ({ first } = await numbersBetween(database.sql, filter));
      isBounded = true;
    }
  }
  const { items, ...rest } = pageOf(rows, limit, ({ seq }) => [seq]);
  return { items: items.map(summaryOf), ...rest };
}

async function newestRun(sql: Sql): Promise<{ seq: number; at: number }> {
  const { rows } = await raw<{ seq: number | null; at: number | null }>`select
    (select max(seq) from veridict_runs) as seq, (select max(created_at) from veridict_runs) as at`.execute(sql);
  return { seq: rows[0]?.seq ?? 0, at: rows[0]?.at ?? 0 };
}

/** The lowest and highest number of a run in this period. Runs are numbered as they are stored, not as they began. */
async function numbersBetween(sql: Sql, { since, until }: RunQuery): Promise<{ first: number; last: number }> {
  const { rows } = await raw<{ first: number | null; last: number | null }>`
    select min(seq + 0) as first, max(seq + 0) as last from veridict_runs
    where created_at between ${since?.getTime() ?? 0} and ${until?.getTime() ?? Number.MAX_SAFE_INTEGER}`.execute(sql);
  return { first: rows[0]?.first ?? Number.MAX_SAFE_INTEGER, last: rows[0]?.last ?? 0 };
}
