import { ConfigError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import { requireChoice } from '../core/options.js';
import { withoutAbsent } from '../core/record.js';
import { findSecrets, maskSensitive } from '../judges/rules/sensitive/find.js';
import { StoreError } from './errors.js';
import { maskIf } from './mask.js';
import { addDelivery } from './outbox.js';
import { withReviews } from './read-runs.js';
import type { NewReview } from './review.js';
import type { Notify, StoredDraft, StoredRun } from './run.js';
import { indexRun } from './search.js';
import type { Sql } from './sql/database.js';
import { toColumn } from './sql/tables.js';
import { addTally } from './sums.js';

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

/** Call it in a transaction. */
export async function decide(transaction: Sql, id: string, review: NewReview, notify?: Notify): Promise<StoredRun> {
  checkReview(review);
  const item = await transaction
    .selectFrom('veridict_reviews')
    .selectAll()
    .where('id', '=', toColumn(id))
    .executeTakeFirst();
  // The empty update locks the run first, as deleting it does, so that the two cannot deadlock.
  const row =
    item &&
    (await transaction
      .updateTable('veridict_runs')
      .set((run) => ({ tries: run.ref('tries') }))
      .where('id', '=', item.run_id)
      .returningAll()
      .executeTakeFirst());
  if (!item || !row) throw new StoreError('not_found', 'Nothing with this id was held or drawn for review.');

  const drafts: StoredDraft[] = JSON.parse(row.drafts ?? '[]');
  const draft = drafts.find(({ attempt }) => attempt === item.attempt)?.draft;
  const { reviewer, decision } = review;
  const edit = review.response === draft ? undefined : review.response;
  if (decision === 'approve' && (edit ?? draft) === undefined) {
    throw new ConfigError('This run has no draft to approve: give a response, or reject it.');
  }
  const response = edit && asServed(edit, row.mask === 1);
  const { note } = maskIf(row.mask === 1, { note: review.note }).value;
  const responseMasked = response !== edit || undefined;
  const label = decision === 'approve' && edit === undefined ? 'pass' : 'fail';
  const now = Date.now();
  const won = await transaction
    .updateTable('veridict_reviews')
    .set({
      label,
      decided_at: now,
      decision: JSON.stringify(
        withoutAbsent({ reviewer, decision, response, note, responseMasked, keyHash: keyHashOf(review) }),
      ),
    })
    .where('id', '=', item.id)
    .where('label', 'is', null)
    .returning('id')
    .executeTakeFirst();
  if (!won)
    throw new StoreError('already_decided', 'Someone has already decided on this, and the first decision stands.');
  if (!item.held) return withReviews(transaction, row);

  const settled = decision === 'approve' ? APPROVED : REJECTED;
  await transaction.updateTable('veridict_runs').set(settled).where('id', '=', row.id).execute();
  const counted = decision === 'reject' ? 'rejected' : label === 'pass' ? 'approved' : 'edited';
  await addTally(transaction, row.policy, now, { [counted]: 1 }, row.version);
  const run = await withReviews(transaction, { ...row, ...settled });
  await indexRun(transaction, run);
  await addDelivery(transaction, run, notify);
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
