import type { Review } from './review.js';
import type { RunScope, RunSummary, Served, StoredOutcome, StoredRun } from './run.js';
import type { Sql } from './sql/database.js';
import { fromColumn, ofPolicies, type ReviewRow, type RunRow, toColumn, toTime } from './sql/tables.js';

export const SUMMARY_COLUMNS = [
  'seq',
  'id',
  'owner',
  'policy',
  'fingerprint',
  'version',
  'generator',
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

export async function getRun(sql: Sql, id: string, { owner, policies }: RunScope = {}): Promise<StoredRun | undefined> {
  let query = sql.selectFrom('veridict_runs').selectAll().where('id', '=', toColumn(id));
  if (owner !== undefined) query = query.where('owner', '=', toColumn(owner));
  if (policies) query = query.where(ofPolicies({ policies }));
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

type Writable<T> = { -readonly [Key in keyof T]: T[Key] };

// Every stored run passes through these two, and assigning fields costs a fraction of copying objects.
export function summaryOf(row: Pick<RunRow, Exclude<(typeof SUMMARY_COLUMNS)[number], 'seq'>>): RunSummary {
  const summary: Writable<RunSummary> = {
    id: row.id,
    owner: fromColumn(row.owner),
    policy: fromColumn(row.policy),
    kind: row.kind,
    status: row.status,
    preview: fromColumn(row.preview),
    createdAt: toTime(row.created_at),
  };
  if (row.fingerprint !== null) summary.fingerprint = fromColumn(row.fingerprint);
  if (row.version !== null) summary.version = row.version;
  if (row.generator !== null) summary.generator = fromColumn(row.generator);
  if (row.reason !== null) summary.reason = row.reason;
  if (row.accepted_by !== null) summary.acceptedBy = row.accepted_by;
  if (row.attempts !== null) summary.attempts = row.attempts;
  if (row.duration_ms !== null) summary.durationMs = row.duration_ms;
  if (row.drawn_attempt !== null) summary.drawnAttempt = row.drawn_attempt;
  if (row.finished_at !== null) {
    summary.finishedAt = toTime(row.finished_at);
    summary.usage = { inputTokens: row.input_tokens ?? 0, outputTokens: row.output_tokens ?? 0 };
  }
  return summary;
}

export function runOf(row: Omit<RunRow, 'seq'>, reviewRows: readonly ReviewRow[] = []): StoredRun {
  const run = summaryOf(row) as Writable<StoredRun>;
  run.request = JSON.parse(row.request);
  run.requestMasked = row.request_masked === 1;
  run.drafts = JSON.parse(row.drafts ?? '[]');
  run.models = JSON.parse(row.models ?? '[]');
  run.reviews = reviewRows
    .flatMap((review) => reviewOf(review) ?? [])
    // A decision on one of a run's calls says nothing of its answer.
    .filter(({ call }) => !call || row.kind === 'action')
    .sort((a, b) => a.decidedAt.localeCompare(b.decidedAt));
  run.tries = row.tries;
  if (row.instructions !== null) run.instructions = fromColumn(row.instructions);
  if (row.outcome === null) return run;
  const { requestJudgments, ...judged }: StoredOutcome & Pick<StoredRun, 'requestJudgments'> = JSON.parse(row.outcome);
  if (requestJudgments) run.requestJudgments = requestJudgments;
  const { status, reason, message } = judged;
  run.verdict = message === undefined ? { status, reason } : { status, reason, message };
  run.outcome = afterReview(judged, run);
  const served = servedOf(run.outcome, run);
  if (served) run.served = served;
  return run;
}

function servedOf(
  { response, acceptedBy, reason }: StoredOutcome,
  { kind, drafts, reviews }: StoredRun,
): Served | undefined {
  const [first] = drafts;
  if (kind === 'shadow')
    return first && reason !== 'cancelled' ? { text: first.draft, attempt: first.attempt, by: 'shadow' } : undefined;
  if (kind === 'action' || response === null || acceptedBy === undefined) return undefined;
  const review = reviews.find(({ held }) => held);
  if (review?.response !== undefined) return { text: response, by: acceptedBy };
  const { attempt } =
    review ?? drafts.find(({ draft, evaluation }) => draft === response && evaluation?.passed) ?? drafts.at(-1) ?? {};
  return { text: response, attempt, by: acceptedBy };
}

export function reviewOf({ id, attempt, held, drawn, label, decision, decided_at }: ReviewRow): Review | undefined {
  if (decision === null || decided_at === null) return undefined;
  const { keyHash: _, ...decided } = JSON.parse(decision);
  return {
    id,
    attempt,
    held: held === 1,
    drawn: drawn === 1,
    label,
    ...decided,
    ...(label !== (decided.decision === 'approve' && decided.response === undefined ? 'pass' : 'fail') && {
      corrected: true,
    }),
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
