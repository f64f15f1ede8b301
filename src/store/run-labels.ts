import { StoreError } from './errors.js';
import { maskIf } from './mask.js';
import { withReviews } from './read-runs.js';
import type { Actor, RunScope } from './run.js';
import type { Sql } from './sql/database.js';
import { fromColumn, type LabelRow, ofPolicies, toColumn, toFlag, toTime } from './sql/tables.js';

export interface NewLabel extends Actor {
  readonly label: 'pass' | 'fail';
  readonly note?: string;
}

/** What someone said of a run that they chose themselves, as after a complaint. It is no random sample. */
export interface RunLabel extends NewLabel {
  readonly runId: string;
  /** The draft that it is about: the one that was served, else the last. Absent for a reviewer's edit, or no draft. */
  readonly attempt?: number;
  readonly createdAt: string;
  readonly drawn: false;
  /** It is the latest, except that a caller's label never takes the place of a reviewer's. */
  readonly stands: boolean;
}

const MAX_BY_CALLERS = 50;

/** Call it in a transaction. */
export async function addLabel(transaction: Sql, id: string, given: NewLabel, scope: RunScope = {}): Promise<RunLabel> {
  // The empty update locks the run, so that labels, decisions and a deletion take turns.
  const row = await transaction
    .updateTable('veridict_runs')
    .set((run) => ({ tries: run.ref('tries') }))
    .where('id', '=', toColumn(id))
    .where(ofPolicies(scope))
    .$if(scope.owner !== undefined, (query) => query.where('owner', '=', toColumn(scope.owner ?? '')))
    .returningAll()
    .executeTakeFirst();
  if (!row) throw new StoreError('not_found', 'There is no run with this id: see GET /v1/runs.');
  if (row.finished_at === null) throw new StoreError('not_now', 'This run has not ended yet: label it when it has.');
  const { by, role, label } = given;
  const earlier = await labelsOf(transaction, id);
  if (role === 'caller' && earlier.filter((each) => each.role === role).length >= MAX_BY_CALLERS) {
    throw new StoreError('not_now', `This run already has ${MAX_BY_CALLERS} labels from its caller: ask a reviewer.`);
  }
  const { served, drafts, reviews } = await withReviews(transaction, row);
  const attempt = (served ?? drafts.at(-1))?.attempt;
  const stands = role === 'reviewer' || earlier.every((each) => each.role === 'caller');
  if (stands)
    await transaction.updateTable('veridict_labels').set({ stands: 0 }).where('run_id', '=', row.id).execute();
  const decided = reviews.find((review) => review.attempt === attempt);
  // A reviewer's slip in the queue would otherwise stay in the audit and in every export. The outcome is not changed.
  if (role === 'reviewer' && decided) {
    await transaction.updateTable('veridict_reviews').set({ label }).where('id', '=', decided.id).execute();
  }
  const { note } = maskIf(row.mask === 1, { note: given.note }).value;
  const added = await transaction
    .insertInto('veridict_labels')
    .values({
      run_id: row.id,
      policy: row.policy,
      fingerprint: row.fingerprint,
      created_at: row.finished_at,
      labelled_at: Date.now(),
      attempt: attempt ?? null,
      label,
      name: toColumn(by),
      role,
      note: note === undefined ? null : toColumn(note),
      stands: toFlag(stands),
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  return labelOf(added);
}

export async function labelsOf(sql: Sql, runId: string): Promise<RunLabel[]> {
  const query = sql.selectFrom('veridict_labels').selectAll().where('run_id', '=', toColumn(runId));
  return (await query.orderBy('seq').execute()).map(labelOf);
}

export function labelOf({ run_id, attempt, label, note, name, role, labelled_at, stands }: LabelRow): RunLabel {
  return {
    runId: run_id,
    ...(attempt !== null && { attempt }),
    label,
    ...(note !== null && { note: fromColumn(note) }),
    by: fromColumn(name),
    role,
    createdAt: toTime(labelled_at),
    drawn: false,
    stands: stands === 1,
  };
}
