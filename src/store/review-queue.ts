import { type Duration, toMilliseconds } from '../core/duration.js';
import { fingerprintOf } from '../core/fingerprint.js';
import { requireChoice } from '../core/options.js';
import { actionOf, describeCall, type StoredAction } from './actions.js';
import { pageOf, readPageQuery } from './paging.js';
import { reviewOf, runOf } from './read-runs.js';
import type { Claim, Claimant, ReviewItem, Waiting } from './review.js';
import type { Page, StoredDraft, StoredRun } from './run.js';
import type { Sql } from './sql/database.js';
import { fromColumn, ofPolicies, type PolicyScope, type ReviewRow, toColumn, toTime } from './sql/tables.js';
import type { QueueQuery } from './store.js';

export interface Subject {
  readonly row: ReviewRow;
  readonly run: StoredRun;
  readonly draft?: StoredDraft;
  readonly action?: StoredAction;
  /** The run is stored under masking. */
  readonly masks: boolean;
}

export async function reviewQueue(sql: Sql, { only, ...filter }: QueueQuery): Promise<Page<ReviewItem>> {
  const { limit, after } = readPageQuery(filter, 2);
  if (only !== undefined) requireChoice('only', only, ['held', 'drawn']);
  const [afterHeld = 1, afterSeq = 0] = after;
  const rows: ReviewRow[] = [];
  for (const held of [1, 0] as const) {
    if (held > afterHeld || rows.length > limit || only === (held ? 'drawn' : 'held')) continue;
    let query = sql.selectFrom('veridict_reviews').selectAll().where('label', 'is', null).where('held', '=', held);
    if (held === afterHeld) query = query.where('seq', '>', afterSeq);
    query = query.where(ofPolicies(filter));
    rows.push(
      ...(await query
        .orderBy('seq')
        .limit(limit + 1)
        .execute()),
    );
  }
  const { items, ...rest } = pageOf(rows, limit, ({ held, seq }) => [held, seq]);
  return { items: (await subjectsOf(sql, items)).map(itemOf), ...rest };
}

export async function countWaiting(sql: Sql, scope: PolicyScope = {}): Promise<Waiting> {
  const query = sql
    .selectFrom('veridict_reviews')
    .select(({ fn }) => ['held', fn.countAll<number>().as('count')])
    .where('label', 'is', null)
    .where(ofPolicies(scope));
  const rows = await query.groupBy('held').execute();
  return { held: rows.find(({ held }) => held)?.count ?? 0, drawn: rows.find(({ held }) => !held)?.count ?? 0 };
}

export async function getReviewItem(sql: Sql, id: string): Promise<ReviewItem | undefined> {
  const rows = await sql.selectFrom('veridict_reviews').selectAll().where('id', '=', toColumn(id)).execute();
  return (await subjectsOf(sql, rows)).map(itemOf)[0];
}

/** One statement, so that of two servers that claim an item at once only one succeeds. */
export async function claimReview(
  sql: Sql,
  id: string,
  claimant: Claimant,
  { lease, force }: { readonly lease: Duration; readonly force?: boolean },
): Promise<ReviewItem | undefined> {
  const [now, holder] = [Date.now(), holderOf(claimant)];
  let update = sql
    .updateTable('veridict_reviews')
    .set({
      claimed_by: toColumn(claimant.reviewer),
      claim_holder: holder,
      claimed_until: now + Math.ceil(toMilliseconds(lease, 'lease')),
    })
    .where('id', '=', toColumn(id))
    .where('label', 'is', null);
  if (!force) {
    update = update.where(({ or, eb }) =>
      or([eb('claimed_until', 'is', null), eb('claimed_until', '<=', now), eb('claim_holder', '=', holder)]),
    );
  }
  return (await subjectsOf(sql, await update.returningAll().execute())).map(itemOf)[0];
}

export async function releaseReview(sql: Sql, id: string, claimant: Claimant): Promise<void> {
  await sql
    .updateTable('veridict_reviews')
    .set({ claimed_by: null, claim_holder: null, claimed_until: null })
    .where('id', '=', toColumn(id))
    .where('claim_holder', '=', holderOf(claimant))
    .execute();
}

function holderOf({ reviewer, session = '' }: Claimant): string {
  return fingerprintOf(reviewer, session);
}

function claimOf({ claimed_by, claimed_until, label }: ReviewRow): Claim | undefined {
  if (label !== null || claimed_by === null || claimed_until === null || claimed_until <= Date.now()) return undefined;
  return { reviewer: fromColumn(claimed_by), until: toTime(claimed_until) };
}

/** Each row with its run and draft, less any whose run has been deleted since. */
export async function subjectsOf(sql: Sql, rows: readonly ReviewRow[]): Promise<Subject[]> {
  if (rows.length === 0) return [];
  const ids = rows.map(({ run_id }) => run_id);
  const found = await sql.selectFrom('veridict_runs').selectAll().where('id', 'in', ids).execute();
  const runs = new Map(found.map((stored) => [stored.id, stored]));
  const calls = await sql
    .selectFrom('veridict_actions')
    .selectAll()
    .where(
      'id',
      'in',
      rows.map(({ id }) => id),
    )
    .execute();
  return rows.flatMap((row) => {
    const stored = runs.get(row.run_id);
    if (!stored) return [];
    const [run, call] = [runOf(stored), calls.find(({ id }) => id === row.id)];
    const draft = run.drafts.find(({ attempt }) => attempt === row.attempt);
    return [{ row, run, draft, masks: stored.mask === 1, action: call && actionOf(call, stored) }];
  });
}

function itemOf({ row, run, draft, action }: Subject): ReviewItem {
  const [review, claim] = [reviewOf(row), claimOf(row)];
  // On a draw it would give the verdict away.
  const released = row.held === 1 && run.outcome?.released;
  return {
    id: row.id,
    runId: run.id,
    owner: run.owner,
    policy: run.policy,
    held: row.held === 1,
    drawn: row.drawn === 1,
    createdAt: toTime(row.created_at),
    reason: run.verdict?.reason ?? 'review_required',
    request: run.request,
    attempt: row.attempt,
    draft: draft?.draft ?? '',
    masked: draft?.masked ?? false,
    judgments: draft?.judgments ?? run.requestJudgments ?? [],
    ...(action && { action, draft: describeCall(action.action), masked: action.masked, judgments: action.judgments }),
    ...(released && { released }),
    ...(claim && { claim }),
    ...(review && { review }),
  };
}
