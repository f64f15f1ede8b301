import type { Action, Context } from '../../core/context.js';
import { ConfigError } from '../../core/errors.js';
import type { EvaluateOptions } from '../../core/judge.js';
import type { Judgment } from '../../core/judgment.js';
import { isRecord } from '../../core/record.js';

/** A call that needs a person's decision, with all that they need to take it. */
export interface ApprovalRequest {
  readonly action: Action;
  /** The conversation and the earlier calls. */
  readonly context: Context;
  /** Why it needs a person. */
  readonly feedback: string;
  readonly judgments: readonly Judgment[];
  /** The loop's run, if the call was made in one. */
  readonly runId?: string;
}

/** Where a held call stands. `spent` means that its approval has already been used. */
export type ApprovalState = 'approved' | 'held' | 'rejected' | 'expired' | 'spent';

/** Keeps held calls until a person decides them. */
export interface Approver {
  /** Stores the call for a person. It must be safe from a crash once this resolves. */
  hold(
    request: ApprovalRequest,
    options: EvaluateOptions,
  ): Promise<{ readonly id: string; readonly expiresAt?: string }>;
  /**
   * Uses the approval up, if there is one. Exactly one call may get `approved`, and only for the very action that was
   * held. `feedback` is the person's note.
   */
  spend(
    id: string,
    action: Action,
    options: EvaluateOptions,
  ): Promise<{ readonly state: ApprovalState; readonly feedback?: string }>;
}

/** Asks a person while the call waits, as at a terminal. Only `true` approves. */
export type AskApproval = (request: ApprovalRequest, options: EvaluateOptions) => boolean | PromiseLike<boolean>;

/** A call that waits for a person. */
export interface PendingAction extends Action {
  /** The approver's id for it. */
  readonly id: string;
  /** When it can no longer be approved or run. */
  readonly expiresAt?: string;
}

export function requireApprover(value: unknown): void {
  if (value === undefined || typeof value === 'function') return;
  if (isRecord(value) && typeof value.hold === 'function' && typeof value.spend === 'function') return;
  throw new ConfigError(
    'approver must be a function, or an object with hold() and spend() such as serviceApprover() gives.',
  );
}
