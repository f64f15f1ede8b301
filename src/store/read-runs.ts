import { requireChoice } from '../core/options.js';
import { withoutAbsent } from '../core/record.js';
import { pageOf, readPageQuery } from './paging.js';
import type { Review } from './review.js';
import { type Page, RUN_STATUSES, type RunQuery, type RunSummary, type StoredOutcome, type StoredRun } from './run.js';
import type { Sql } from './sql/database.js';
import { fromColumn, type ReviewRow, type RunRow, toColumn, toTime } from './sql/tables.js';

const SUMMARY_COLUMNS = [
  'seq',
  'id',
  'owner',
  'policy',
  'fingerprint',
  'kind',
  'status',
  'reason',
  'accepted_by',
  'preview',
  'created_at',
  'finished_at',
  'attempts',
  'duration_ms',
  'input_tokens',
  'output_tokens',
  'drawn_attempt',
] as const;

export async function getRun(sql: Sql, id: string, owner?: string): Promise<StoredRun | undefined> {
  let query = sql.selectFrom('veridict_runs').selectAll().where('id', '=', toColumn(id));
  if (owner !== undefined) query = query.where('owner', '=', toColumn(owner));
  const row = await query.executeTakeFirst();
  return row && withReviews(sql, row);
}

export async function withReviews(sql: Sql, row: RunRow): Promise<StoredRun> {
  // A decision that lands between the two reads must not show beside a status that is still held.
  const settled = row.status !== 'HUMAN_REVIEW';
  const reviews = await sql.selectFrom('veridict_reviews').selectAll().where('run_id', '=', row.id).execute();
  return runOf(
    row,
    reviews.filter(({ held }) => settled || !held),
  );
}

export async function listRuns(sql: Sql, { owner, status, policy, ...page }: RunQuery): Promise<Page<RunSummary>> {
  const { limit, after } = readPageQuery(page, 1);
  if (status !== undefined) requireChoice('status', status, RUN_STATUSES);
  let query = sql.selectFrom('veridict_runs').select(SUMMARY_COLUMNS);
  if (owner !== undefined) query = query.where('owner', '=', toColumn(owner));
  if (status !== undefined) query = query.where('status', '=', status);
  if (policy !== undefined) query = query.where('policy', '=', toColumn(policy));
  if (after[0] !== undefined) query = query.where('seq', '<', after[0]);
  const rows = await query
    .orderBy('seq', 'desc')
    .limit(limit + 1)
    .execute();
  const { items, ...rest } = pageOf(rows, limit, ({ seq }) => [seq]);
  return { items: items.map(summaryOf), ...rest };
}

function summaryOf(row: Pick<RunRow, (typeof SUMMARY_COLUMNS)[number]>): RunSummary {
  const finished = row.finished_at !== null;
  return withoutAbsent({
    id: row.id,
    owner: fromColumn(row.owner),
    policy: fromColumn(row.policy),
    fingerprint: row.fingerprint === null ? undefined : fromColumn(row.fingerprint),
    kind: row.kind,
    status: row.status,
    reason: row.reason ?? undefined,
    acceptedBy: row.accepted_by ?? undefined,
    preview: fromColumn(row.preview),
    createdAt: toTime(row.created_at),
    finishedAt: row.finished_at === null ? undefined : toTime(row.finished_at),
    attempts: row.attempts ?? undefined,
    durationMs: row.duration_ms ?? undefined,
    usage: finished ? { inputTokens: row.input_tokens ?? 0, outputTokens: row.output_tokens ?? 0 } : undefined,
    drawnAttempt: row.drawn_attempt ?? undefined,
  });
}

export function runOf(row: Omit<RunRow, 'seq'>, reviewRows: readonly ReviewRow[] = []): StoredRun {
  const run: StoredRun = {
    ...summaryOf({ ...row, seq: 0 }),
    request: JSON.parse(row.request),
    requestMasked: row.request_masked === 1,
    drafts: JSON.parse(row.drafts ?? '[]'),
    models: JSON.parse(row.models ?? '[]'),
    reviews: reviewRows
      .flatMap((review) => reviewOf(review) ?? [])
      .sort((a, b) => a.decidedAt.localeCompare(b.decidedAt)),
    tries: row.tries,
  };
  if (row.outcome === null) return run;
  const judged: StoredOutcome = JSON.parse(row.outcome);
  const { status, reason, message } = judged;
  return { ...run, verdict: withoutAbsent({ status, reason, message }), outcome: afterReview(judged, run) };
}

export function reviewOf({ id, attempt, held, drawn, label, decision, decided_at }: ReviewRow): Review | undefined {
  if (decision === null || decided_at === null) return undefined;
  return {
    id,
    attempt,
    held: held === 1,
    drawn: drawn === 1,
    label,
    ...JSON.parse(decision),
    decidedAt: toTime(decided_at),
  };
}

function afterReview(judged: StoredOutcome, { reviews, drafts }: StoredRun): StoredOutcome {
  const review = reviews.find(({ held }) => held);
  if (!review) return judged;
  const { message: _doubt, code: _code, acceptedBy: _by, value: _value, ...account } = judged;
  const draft = drafts.find(({ attempt }) => attempt === review.attempt);
  const response = review.response ?? draft?.draft;
  if (review.decision === 'reject' || response === undefined) {
    return { ...account, status: 'REJECTED', reason: 'rejected', response: null };
  }
  const masked = review.response === undefined ? draft?.masked : review.responseMasked;
  const accepted = { status: 'ACCEPTED', reason: 'accepted', acceptedBy: 'reviewer', response } as const;
  return { ...account, ...accepted, ...(masked && { responseMasked: true }) } as StoredOutcome;
}
