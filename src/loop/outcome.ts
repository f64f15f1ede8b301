import type { Context } from '../core/context.js';
import type { Judgment } from '../core/judgment.js';
import type { Usage } from '../core/usage.js';
import type { Checkpoint } from './checkpoint.js';
import type { PendingAction } from './guard/approver.js';
import type { HistoryEntry, PublicHistoryEntry } from './history.js';

export type OutcomeStatus = 'ACCEPTED' | 'REJECTED' | 'HUMAN_REVIEW' | 'FAILED';

export const STATUS_BY_REASON = {
  accepted: 'ACCEPTED',
  rejected: 'REJECTED',
  review_required: 'HUMAN_REVIEW',
  judge_unsure: 'HUMAN_REVIEW',
  judge_error: 'FAILED',
  attempts_exhausted: 'FAILED',
  no_progress: 'FAILED',
  generator_error: 'FAILED',
  timeout: 'FAILED',
  cancelled: 'FAILED',
  budget_exhausted: 'FAILED',
} as const satisfies Record<string, OutcomeStatus>;

export type Reason = keyof typeof STATUS_BY_REASON;

export type Result<Value> =
  | {
      readonly status: 'ACCEPTED';
      /** Exactly the text that was judged. */
      readonly response: string;
      readonly acceptedBy: 'judges' | 'reviewer';
      /** The response, parsed by the loop's `schema`. */
      readonly value: Value;
    }
  | {
      readonly status: Exclude<OutcomeStatus, 'ACCEPTED'>;
      readonly response: null;
      readonly acceptedBy?: undefined;
      readonly value?: undefined;
    };

// An alias, which a consumer's compiler can spell out for a narrowed outcome. An interface would need a public name.
type Account<Entry> = {
  readonly id: string;
  readonly reason: Reason;
  /** How often the generator was asked. */
  readonly attempts: number;
  readonly history: readonly Entry[];
  /** The cause and the remedy, when a fault, a limit or a judge's doubt ended the run. */
  readonly message?: string;
  /** What a stream had shown when it ended without acceptance. Only the incremental judges have passed it. */
  readonly released?: string;
  /** The loop's `fallback`, to show in place of an answer that was not accepted. No judge has seen it. */
  readonly fallback?: string;
  /** A stable word for the fault, such as `timeout`. */
  readonly code?: string;
  /** The calls that wait for a person, when the run ended for them. */
  readonly pending?: readonly PendingAction[];
  /** Tokens of the generator and all judges. */
  readonly usage: Usage;
  readonly startedAt: string;
  readonly durationMs: number;
  /** The generator was also a judge, and so is apt to overlook its own mistakes. */
  readonly selfJudged: boolean;
};

/** An outcome as JSON: fit to send to the person who asked, since it holds no refused draft. */
export type PublicOutcome<Value = unknown> = Result<Value> & Account<PublicHistoryEntry>;

/** How a run ended. Narrow it by `status`. */
export type Outcome<Value = undefined> = Result<Value> &
  Account<HistoryEntry> & {
    /** The request, with all the evidence and calls that the run gathered. JSON of the outcome leaves it out. */
    readonly request?: Context;
    /** For `resume`, when calls are pending. JSON of the outcome leaves it out. */
    readonly checkpoint?: Checkpoint;
    /** What the `request` judges found. JSON of the outcome leaves it out. */
    readonly requestJudgments?: readonly Judgment[];
    toJSON(): PublicOutcome<Value>;
  };

const FAULTS: readonly Reason[] = ['judge_error', 'generator_error', 'timeout', 'cancelled'];

/** Whether the run failed because a draft could not be made or judged, as opposed to being found wanting. */
export function endedInFault({ status, reason }: { readonly status: OutcomeStatus; readonly reason: Reason }): boolean {
  return status === 'FAILED' && FAULTS.includes(reason);
}
