export type { JobHandler } from './jobs/queue.js';
export { openStore } from './open.js';
export type { Delivery } from './outbox.js';
export type { NewRun, RunQuery, StoredRun } from './run.js';
export type { QueueQuery, Store } from './store.js';
