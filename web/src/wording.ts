import type { Review, ReviewItem, StoredCall } from './api/calls.js';
import { outline } from './claims/sources.js';

export type Tone = 'good' | 'bad' | 'unsure' | 'neutral' | 'info';

/** The statuses of runs and of judgments, and the decisions on attempts. */
export const STATUSES = {
  ACCEPTED: ['Accepted', 'good'],
  HUMAN_REVIEW: ['Held', 'unsure'],
  REJECTED: ['Rejected', 'bad'],
  FAILED: ['Failed', 'neutral'],
  TOOL_CALLS: ['Tool calls', 'info'],
  QUEUED: ['Queued', 'info'],
  RUNNING: ['Running', 'info'],
  PASS: ['Pass', 'good'],
  FAIL: ['Fail', 'bad'],
  ABSTAIN: ['Unsure', 'unsure'],
  ERROR: ['Error', 'neutral'],
  ACCEPT: ['Passed', 'good'],
  RETRY: ['Sent back', 'bad'],
  REJECT: ['Rejected', 'bad'],
} as const satisfies Record<string, readonly [string, Tone]>;

export const CALL_STATES: Readonly<Record<StoredCall['state'], readonly [string, Tone]>> = {
  allowed: ['Allowed', 'good'],
  denied: ['Denied', 'bad'],
  held: ['Held', 'unsure'],
  approved: ['Approved, not yet run', 'good'],
  spent: ['Cleared to run', 'good'],
  rejected: ['Rejected', 'bad'],
  expired: ['Expired', 'neutral'],
};

export const REASONS: Readonly<Record<ReviewItem['reason'], string>> = {
  accepted: 'Every mandatory judge passed the answer.',
  rejected: 'The answer failed a check that ends the run.',
  review_required: 'It failed a check that the policy leaves to a person.',
  judge_unsure: 'A judge was unsure of it.',
  judge_error: 'A judge could not give a verdict.',
  attempts_exhausted: 'No draft passed within the allowed attempts.',
  no_progress: 'A draft that had failed came back unchanged.',
  generator_error: 'The generator failed.',
  timeout: 'The run passed its deadline.',
  cancelled: 'The run was cancelled.',
  budget_exhausted: 'The run used up its budget.',
  tool_calls: 'The proxy handed these calls to the application, so this turn has no answer.',
};

/** What a reviewer did, to follow "It was". */
export function decidedAs({
  held,
  decision,
  response,
  expired,
}: Pick<Review, 'held' | 'decision' | 'response' | 'expired'>): string {
  if (expired) return 'refused as expired';
  if (!held) return decision === 'approve' && response === undefined ? 'labelled good' : 'labelled bad';
  if (decision === 'reject') return 'rejected';
  return response === undefined ? 'approved' : 'edited and approved';
}

export function questionOf({ input, messages }: ReviewItem['request']): string {
  return input || messages?.findLast(({ role }) => role === 'user')?.content || 'A request with no question';
}

export function subjectOf({ action }: ReviewItem): string {
  return action ? 'call' : 'answer';
}

/** What an item goes by in a list. */
export function titleOf({ action, request }: ReviewItem): string {
  if (!action) return questionOf(request).slice(0, 200);
  const { name, arguments: given } = action.action;
  return `${name} · ${outline(given ?? {}).replace(/\n\s*/g, ', ')}`.slice(0, 200);
}

export const MASKED = 'A secret in this draft, such as a card number, was masked.';
