import { sql as raw } from 'kysely';
import { ConfigError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import { requireChoice } from '../core/options.js';
import { withoutAbsent } from '../core/record.js';
import { findSecrets, maskSensitive } from '../judges/rules/sensitive/find.js';
import { getAction, type NotifyAction } from './actions.js';
import { StoreError } from './errors.js';
import { maskIf } from './mask.js';
import { addDelivery } from './outbox.js';
import { withReviews } from './read-runs.js';
import type { NewReview, Review } from './review.js';
import type { Notify, StoredDraft, StoredRun } from './run.js';
import { indexRun } from './search.js';
import type { Sql } from './sql/database.js';
import { type RunRow, toColumn } from './sql/tables.js';
import { addTally } from './sums.js';

export const UNEDITABLE_CALL =
  'A call cannot be edited, since an approval holds for exactly its arguments: approve or reject it.';
export const EXPIRED_CALL = 'The time to approve this call has passed: the application must ask again.';

const EXPIRY_BATCH = 100;
const APPROVED = { status: 'ACCEPTED', reason: 'accepted', accepted_by: 'reviewer' } as const;
const REJECTED = { status: 'REJECTED', reason: 'rejected' } as const;

/**
 * The text that an edit is stored and served as. The store is its only way to the customer, so what a person chose to
 * send is kept, such as the shop's own IBAN. Only a card number may never be stored.
 */
function asServed(edit: string, masks: boolean): string {
  return masks ? maskSensitive(edit, findSecrets(edit, ['card'])) : edit;
}

/** What approving this edit of a run's draft would serve. */
export async function previewEdit(sql: Sql, runId: string, edit: string): Promise<string> {
  const run = await sql.selectFrom('veridict_runs').select('mask').where('id', '=', toColumn(runId)).executeTakeFirst();
  return asServed(edit, run?.mask !== 0);
}

/** Whether the item was decided by this very request, whose reply must have been lost. */
export async function isRepeat(sql: Sql, id: string, review: NewReview): Promise<boolean> {
  const keyHash = keyHashOf(review);
  if (keyHash === undefined) return false;
  const item = await sql
    .selectFrom('veridict_reviews')
    .select('decision')
    .where('id', '=', toColumn(id))
    .executeTakeFirst();
  return JSON.parse(item?.decision ?? '{}').keyHash === keyHash;
}

function keyHashOf({ idempotencyKey, reviewer, decision, response, note }: NewReview): string | undefined {
  return idempotencyKey === undefined ? undefined : fingerprintOf(idempotencyKey, reviewer, decision, response, note);
}

export interface DecisionHooks {
  readonly notify?: Notify;
  /** In place of `notify`, for a held call. */
  readonly notifyAction?: NotifyAction;
}

/** Call it in a transaction. */
export async function decide(
  transaction: Sql,
  id: string,
  review: NewReview,
  hooks: DecisionHooks,
): Promise<StoredRun> {
  checkReview(review);
  const item = await transaction
    .selectFrom('veridict_reviews')
    .selectAll()
    .where('id', '=', toColumn(id))
    .executeTakeFirst();
  const row = item && (await lockRun(transaction, item.run_id));
  if (!item || !row) throw new StoreError('not_found', 'Nothing with this id was held or drawn for review.');
  const { reviewer, decision } = review;
  const { note } = maskIf(row.mask === 1, { note: review.note }).value;
  const said = { reviewer, decision, note, keyHash: keyHashOf(review) };

  const action = await getAction(transaction, id);
  if (action) {
    if (review.response !== undefined) throw new ConfigError(UNEDITABLE_CALL);
    if (action.state === 'expired') throw new StoreError('already_decided', EXPIRED_CALL);
    await append(transaction, item.id, { ...said, call: true });
    return settleCall(transaction, row, id, decision === 'approve' ? 'approved' : 'rejected', hooks.notifyAction);
  }

  const drafts: StoredDraft[] = JSON.parse(row.drafts ?? '[]');
  const draft = drafts.find(({ attempt }) => attempt === item.attempt)?.draft;
  const edit = review.response === draft ? undefined : review.response;
  if (decision === 'approve' && (edit ?? draft) === undefined) {
    throw new ConfigError('This run has no draft to approve: give a response, or reject it.');
  }
  const response = edit && asServed(edit, row.mask === 1);
  await append(transaction, item.id, { ...said, response, responseMasked: response !== edit || undefined });
  if (!item.held) return withReviews(transaction, row);

  const counted = decision === 'reject' ? 'rejected' : edit === undefined ? 'approved' : 'edited';
  await addTally(transaction, row.policy, Date.now(), { [counted]: 1 }, row.version);
  const run = await settle(transaction, row, decision === 'approve');
  await addDelivery(transaction, run, hooks.notify);
  return run;
}

/** Ends a batch of the calls that were not approved and spent in time. Gives their number. */
export async function expireActions(sql: Sql, notify?: NotifyAction): Promise<number> {
  const due = sql
    .selectFrom('veridict_actions')
    .select(['id', 'run_id', 'state'])
    // Literals, since SQLite uses a partial index only if it can see the values.
    .where(raw<boolean>`state in ('held', 'approved')`)
    .where('expires_at', '<=', Date.now());
  const batch = await due.limit(EXPIRY_BATCH).execute();
  for (const { id, run_id } of batch) {
    await sql.transaction().execute(async (transaction) => {
      const row = await lockRun(transaction, run_id);
      // Another server may have got there first.
      const { rows } = await transaction.executeQuery(due.where('id', '=', id));
      if (!row || !rows[0]) return;
      if (rows[0].state === 'held') {
        await append(transaction, id, { reviewer: '', decision: 'reject', call: true, expired: true });
      }
      await settleCall(transaction, row, id, 'expired', notify);
    });
  }
  return batch.length;
}

/** The empty update locks the run first, as deleting it does, so that the two cannot deadlock. */
function lockRun(transaction: Sql, id: string): Promise<RunRow | undefined> {
  return transaction
    .updateTable('veridict_runs')
    .set((run) => ({ tries: run.ref('tries') }))
    .where('id', '=', id)
    .returningAll()
    .executeTakeFirst();
}

async function append(transaction: Sql, id: string, decided: Partial<Review> & { keyHash?: string }): Promise<void> {
  const label = decided.decision === 'approve' && decided.response === undefined ? 'pass' : 'fail';
  const won = await transaction
    .updateTable('veridict_reviews')
    .set({ label, decided_at: Date.now(), decision: JSON.stringify(withoutAbsent(decided)) })
    .where('id', '=', id)
    .where('label', 'is', null)
    .returning('id')
    .executeTakeFirst();
  if (won) return;
  throw new StoreError('already_decided', 'Someone has already decided on this, and the first decision stands.');
}

async function settle(transaction: Sql, row: RunRow, approved: boolean): Promise<StoredRun> {
  const settled = approved ? APPROVED : REJECTED;
  await transaction.updateTable('veridict_runs').set(settled).where('id', '=', row.id).execute();
  const run = await withReviews(transaction, { ...row, ...settled });
  await indexRun(transaction, run);
  return run;
}

/** A run that only paused at the call stays as it ended: approving a call approves no answer. */
async function settleCall(
  transaction: Sql,
  row: RunRow,
  id: string,
  state: 'approved' | 'rejected' | 'expired',
  notify?: NotifyAction,
): Promise<StoredRun> {
  const moved = await transaction
    .updateTable('veridict_actions')
    .set({ state })
    .where('id', '=', id)
    .where('state', 'in', ['held', 'approved'])
    .returning('id')
    .executeTakeFirst();
  if (state !== 'expired') await addTally(transaction, row.policy, Date.now(), { [state]: 1 }, row.version);
  const settles = row.kind === 'action' && row.status === 'HUMAN_REVIEW';
  const run = await (settles ? settle(transaction, row, state === 'approved') : withReviews(transaction, row));
  const action = moved && (await getAction(transaction, id));
  if (action) await addDelivery(transaction, run, () => notify?.(action));
  return run;
}

function checkReview({ reviewer, decision, response, note }: NewReview): void {
  requireChoice('decision', decision, ['approve', 'reject']);
  if (typeof reviewer !== 'string') throw new ConfigError("A decision needs the reviewer's name.");
  if (note !== undefined && typeof note !== 'string') throw new ConfigError('A note must be text.');
  if (response === undefined) return;
  if (decision === 'reject') throw new ConfigError('A rejection takes no response: approve to serve an edited answer.');
  if (typeof response !== 'string' || response.trim() === '') {
    throw new ConfigError('An edited response must be text that is not blank.');
  }
}
