import type { Context } from '../core/context.js';
import type { Judgment } from '../core/judgment.js';
import type { Reason } from '../loop/outcome.js';
import type { StoredAction } from './actions.js';

/**
 * One draft that waits for a person: it was held, or drawn at random, or both.
 *
 * The draw is among drafts, not runs. Every draft has the same chance, whatever the judges said of it, and at most
 * one of a run's drafts is drawn. So all draws are a fair sample of drafts, with no two from one run, to calibrate on;
 * and the draws that fell on an accepted draft are a fair sample of served answers, for the audit. Labelling only
 * final drafts would leave out those that the judges sent back, and only first drafts would miss the rescued answers.
 *
 * When a held draft is also drawn, one decision both settles the run and counts as a random label. When the draw
 * falls on an earlier draft of a held run, that draft is an item of its own.
 */
export interface ReviewItem {
  /** The run's id. Only the second item of a held run differs: it is the run's id, a dot and the attempt. */
  readonly id: string;
  readonly runId: string;
  readonly owner: string;
  readonly policy: string;
  /** The decision settles the run. Otherwise it is only a label. */
  readonly held: boolean;
  readonly drawn: boolean;
  readonly createdAt: string;
  /** Why the run ended. */
  readonly reason: Reason;
  readonly request: Context;
  readonly attempt: number;
  readonly draft: string;
  /** Masking changed `draft`. Approving it approves the masked text, the only one that is left. */
  readonly masked: boolean;
  /** The beginning that a stream had shown before the run was held. */
  readonly released?: string;
  readonly judgments: readonly Judgment[];
  /** A held tool call, which `draft` then spells out. It can be approved or rejected, but not edited. */
  readonly action?: StoredAction;
  /** Who has it open. */
  readonly claim?: Claim;
  /** The decision, once there is one. */
  readonly review?: Review;
}

/** Keeps colleagues from working on one item. It is no lock: the first decision still wins. */
export interface Claim {
  readonly reviewer: string;
  readonly until: string;
}

export interface Claimant {
  readonly reviewer: string;
  /** Tells apart those who share a name, such as two tabs. */
  readonly session?: string;
}

export interface NewReview {
  /** The name of the reviewer's key. */
  readonly reviewer: string;
  readonly decision: 'approve' | 'reject';
  /** With `approve`: the text to serve in place of the draft. The store masks only card numbers in it. */
  readonly response?: string;
  readonly note?: string;
  /** Lets `isRepeat` know this decision when it is sent again. */
  readonly idempotencyKey?: string;
}

export interface Review extends Omit<NewReview, 'idempotencyKey'> {
  /** The item's id. */
  readonly id: string;
  readonly attempt: number;
  readonly held: boolean;
  readonly drawn: boolean;
  /** Of the original draft: `pass` only if it was approved unchanged. `response` is present only if it differs. */
  readonly label: 'pass' | 'fail';
  /** A reviewer has since labelled the run, and `label` is that one. */
  readonly corrected?: true;
  readonly responseMasked?: true;
  /** It is about a held tool call. */
  readonly call?: true;
  /** Nobody decided on the call in time, which counts as a rejection. */
  readonly expired?: true;
  readonly decidedAt: string;
}

/** A decision as a row of a data set. */
export interface LabelledDraft extends Pick<Context, 'input' | 'evidence' | 'messages' | 'toolCalls'> {
  readonly id: string;
  readonly output: string;
  readonly label: 'pass' | 'fail';
  /** `random` rows are a fair sample of all drafts. `review` rows were chosen, by the judges' doubts or by a person. */
  readonly drawn: 'random' | 'review';
  /** The run's id. */
  readonly group: string;
  readonly metadata: {
    readonly policy: string;
    readonly fingerprint?: string;
    readonly attempt?: number;
    /** Present if the label was put on the run, and not given in the queue. */
    readonly role?: 'caller' | 'reviewer';
    readonly corrected?: true;
    /** The judges accepted this very draft. */
    readonly served: boolean;
    /** Masking changed the request or the draft, so the row is not exactly what the judges saw. */
    readonly masked: boolean;
    readonly reviewer: string;
    readonly decidedAt: string;
    readonly note?: string;
    readonly editedResponse?: string;
  };
}

/** Random draws that fell on a draft which the judges accepted. `drawn - answered` of them have no label yet. */
export interface AuditCounts {
  readonly drawn: number;
  readonly answered: number;
  readonly bad: number;
}

export interface Waiting {
  readonly held: number;
  /** Draws that are not also held. */
  readonly drawn: number;
}
