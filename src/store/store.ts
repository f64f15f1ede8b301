import type { Duration } from '../core/duration.js';
import type { ActionQuery, NotifyAction, ProposedCall, StoredAction } from './actions.js';
import type { Dashboard, DashboardQuery } from './dashboard.js';
import type { Deletion, DeletionQuery } from './deletions.js';
import type { JobOptions, JobQueue } from './jobs/queue.js';
import type { ClaimOptions, Delivery, DeliveryResult } from './outbox.js';
import type { AuditCounts, Claimant, LabelledDraft, NewReview, ReviewItem, Waiting } from './review.js';
import type { DecisionHooks } from './review-decisions.js';
import type {
  Actor,
  BeginOptions,
  Begun,
  Completion,
  NewRun,
  Page,
  PageQuery,
  PendingRun,
  PolicyVersion,
  RunQuery,
  RunScope,
  RunSummary,
  StoredRun,
} from './run.js';
import type { NewLabel, RunLabel } from './run-labels.js';
import type { PolicyScope } from './sql/tables.js';
import type { VersionFigures } from './versions.js';

export interface QueueQuery extends PageQuery, PolicyScope {
  /** Only held runs, or only the draws that are not held. */
  readonly only?: 'held' | 'drawn';
}

export interface LabelQuery extends PolicyScope {
  readonly fingerprint?: string;
  /** Only runs that ended at or after this time. */
  readonly since?: Date;
}

export interface AuditQuery extends LabelQuery {
  readonly version?: string;
}

/**
 * Runs, reviews and webhooks that are due. Each write is one transaction, committed when its promise resolves.
 * Calls reject with `StoreError`, or with `ConfigError` for a bad argument, such as a malformed cursor.
 */
export interface Store {
  readonly kind: 'sqlite' | 'postgres';
  /** The file, or the URL without its password. */
  readonly location: string;

  /** Stores a run that has already ended, in one write. */
  save(run: NewRun, completion: Completion): Promise<StoredRun>;
  /** Stores a run that this process is about to run, as `RUNNING`. Needed only to claim an idempotency key. */
  begin(run: PendingRun, options?: BeginOptions): Promise<Begun>;
  /** The run that `begin` would replay, found without a write and without masking the request. */
  earlier(run: PendingRun): Promise<StoredRun | undefined>;
  /** Gives a run its outcome. Exactly one call succeeds; for any other, or a deleted run, the result is `undefined`. */
  complete(id: string, completion: Completion): Promise<StoredRun | undefined>;
  /** With `owner`, another's run is `undefined` too. */
  getRun(id: string, scope?: RunScope): Promise<StoredRun | undefined>;
  /** The newest first. */
  listRuns(query?: RunQuery): Promise<Page<RunSummary>>;

  /** What waits for a person: held runs before draws, and the oldest first. */
  reviewQueue(query?: QueueQuery): Promise<Page<ReviewItem>>;
  waiting(query?: PolicyScope): Promise<Waiting>;
  /** An item, decided or not. */
  getReviewItem(id: string): Promise<ReviewItem | undefined>;
  /**
   * Takes or renews a claim on an undecided item, atomically. `undefined` if it is gone, decided, or another's claim
   * still runs and `force` is not set.
   */
  claimReview(
    id: string,
    claimant: Claimant,
    options: { readonly lease: Duration; readonly force?: boolean },
  ): Promise<ReviewItem | undefined>;
  /** Ends this claimant's claim. Another's is left alone. */
  releaseReview(id: string, claimant: Claimant): Promise<void>;
  /**
   * Appends a decision. The first wins; a later one is `already_decided`, and an unknown item `not_found`. A held run
   * becomes `ACCEPTED` or `REJECTED`, and `notify`'s webhook enters the outbox. A mere draw changes no outcome and
   * notifies nobody.
   */
  decide(id: string, review: NewReview, hooks?: DecisionHooks): Promise<StoredRun>;
  /** Whether this very decision, with its idempotency key, is the one that the item has. */
  isRepeat(id: string, review: NewReview): Promise<boolean>;
  /** The exact text that approving this edit of a run's draft would serve. */
  previewEdit(runId: string, edit: string): Promise<string>;
  /** Appends a label to a run that has ended. A reviewer's also corrects a decision's label on the same draft. */
  label(id: string, label: NewLabel, scope?: RunScope): Promise<RunLabel>;
  /** The oldest first. */
  labelsOf(runId: string): Promise<RunLabel[]>;
  /** Every decision and every label that stands, read a batch at a time. */
  exportLabels(query?: LabelQuery & { readonly drawn?: LabelledDraft['drawn'] }): AsyncIterable<LabelledDraft>;
  audit(query?: AuditQuery): Promise<AuditCounts>;
  dashboard(query?: DashboardQuery): Promise<Dashboard>;
  getVersion(policy: string, version: string): Promise<PolicyVersion | undefined>;
  /** The 50 that ran last, in that order. */
  listVersions(scope?: PolicyScope): Promise<VersionFigures[]>;

  /** A checked tool call as it stands now. With `owner`, another's is `undefined` too. */
  getAction(id: string, scope?: { readonly owner?: string }): Promise<StoredAction | undefined>;
  /** A run's checked calls, in order. */
  actionsOf(runId: string): Promise<StoredAction[]>;
  /** The calls that were stored with this key, the oldest first. */
  findActions(query: ActionQuery): Promise<StoredAction[]>;
  /** Uses up an approval. Exactly one caller gets the decision `ALLOW`, and only for the very call that was checked. */
  spendAction(id: string, action: ProposedCall, scope?: { readonly owner?: string }): Promise<StoredAction | undefined>;
  /** Ends a batch of the calls whose time is up, and gives their number. */
  expireActions(options?: { readonly notify?: NotifyAction }): Promise<number>;

  /** Takes webhooks that are due. No other process gets them until `lease` (default: 1m) passes unsettled. */
  claimDeliveries(options?: ClaimOptions): Promise<Delivery[]>;
  /** Records how a try went. False if the claim had passed to another process. */
  settleDelivery(delivery: Delivery, result: DeliveryResult): Promise<boolean>;
  /** A run's webhooks, the oldest first. */
  deliveriesOf(runId: string): Promise<Delivery[]>;

  /** Deletes a run with its drafts, reviews, webhooks and idempotency key, and notes who did. False if there is none. */
  deleteRun(id: string, scope?: RunScope, actor?: Actor): Promise<boolean>;
  /** The newest first. */
  listDeletions(query?: DeletionQuery): Promise<Page<Deletion>>;
  /** Deletes the runs made before a time, except those unfinished, held or owed a webhook. Gives their number. */
  prune(query: { readonly before: Date; readonly policy?: string }): Promise<number>;
  /** Ends begun runs whose time is up, and updates the dashboard's sums. An open job queue calls it regularly. */
  tidy(): Promise<void>;

  /** Opens the queue of asynchronous runs. */
  openJobs(options?: JobOptions): Promise<JobQueue>;
  /** Rejects while the database takes no writes, as on a full disk. Call it before paying for a model. */
  writable(): Promise<void>;
  /** Resolves if the database answers, and is `writable`. */
  ping(): Promise<void>;
  /** A queue that was not drained first hands its runs back at once. */
  close(): Promise<void>;
}
