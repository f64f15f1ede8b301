export type { Dashboard, DashboardQuery, Figures } from './dashboard.js';
export { StoreError, type StoreErrorCode } from './errors.js';
export type { JobHandler, JobOptions, JobQueue, WorkOptions } from './jobs/queue.js';
export { DEFAULT_STORE, openStore } from './open.js';
export type { Delivery, DeliveryResult } from './outbox.js';
export type { AuditCounts, LabelledDraft, NewReview, Review, ReviewItem, Waiting } from './review.js';
export {
  type Begun,
  type Completion,
  type NewRun,
  type Notify,
  type Page,
  type PendingRun,
  RUN_STATUSES,
  type RunKind,
  type RunQuery,
  type RunStatus,
  type RunSummary,
  type StoredDraft,
  type StoredOutcome,
  type StoredRun,
} from './run.js';
export type { LabelQuery, QueueQuery, Store } from './store.js';
