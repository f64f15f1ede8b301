import { type Duration, toMilliseconds } from '../core/duration.js';
import { type Checkpoint, FORMAT } from '../loop/checkpoint.js';
import type { Approver } from '../loop/guard/approver.js';
import type { NewAction } from '../store/actions.js';
import type { StoredRun } from '../store/run.js';
import type { ServedPolicy } from './policies.js';
import { Refusal } from './refusal.js';
import type { Service } from './service.js';

const DEFAULT_APPROVAL_TIMEOUT = '72h';

/** When a call that is held now can no longer be approved or run. */
export function expiryOf({ settings }: ServedPolicy, timeout?: Duration): Date {
  const limits = [settings.approvalTimeout ?? DEFAULT_APPROVAL_TIMEOUT, ...(timeout === undefined ? [] : [timeout])];
  return new Date(Date.now() + Math.min(...limits.map((limit) => toMilliseconds(limit))));
}

/** Where a stored run goes on from, and the way to its approvals. */
export interface Resumption {
  readonly checkpoint: Checkpoint;
  readonly spend: Approver['spend'];
}

/** The approver of one run of a team's own bot. What it holds is stored with the run, in one transaction. */
export function runApprover(
  runId: string,
  policy: ServedPolicy,
  resumption?: Resumption,
): Approver & { readonly held: readonly NewAction[] } {
  const held: NewAction[] = [];
  return {
    held,
    async hold({ action, feedback, judgments }) {
      const expiresAt = expiryOf(policy);
      const count = held.push({ action, feedback, judgments, decision: 'HUMAN_REVIEW', expiresAt });
      return { id: `${runId}.a${count}`, expiresAt: expiresAt.toISOString() };
    },
    async spend(id, action, options) {
      if (id.startsWith(`${runId}.`)) return { state: 'held' };
      return resumption ? resumption.spend(id, action, options) : { state: 'rejected' };
    },
  };
}

/** Refuses with 409 unless the run paused for calls that have all been decided. */
export async function resumptionOf({ store }: Service, run: StoredRun): Promise<Resumption> {
  const pending = run.outcome?.pending?.map(({ id }) => id) ?? [];
  const calls = (await store.actionsOf(run.id)).filter(({ id }) => pending.includes(id));
  if (calls.length === 0) throw new Refusal(409, 'This run did not pause for a call, so there is nothing to resume.');
  const waiting = calls.find(({ state }) => state === 'held');
  if (waiting) throw new Refusal(409, `The call ${waiting.id} still waits for a person: resume once it is decided.`);
  if (calls.some(({ masked, state }) => masked && state === 'approved')) {
    const remedy = 'spend the approval and make the call yourself, or set service.mask to false';
    throw new Refusal(409, `A secret in the call was masked, so the store cannot give it to the bot: ${remedy}.`);
  }
  return {
    checkpoint: { format: FORMAT, request: run.request, pending },
    async spend(id, action) {
      const { state = 'rejected' } = (await store.spendAction(id, action, { owner: run.owner })) ?? {};
      return { state: state === 'allowed' || state === 'denied' ? 'rejected' : state };
    },
  };
}
