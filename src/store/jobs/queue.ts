import type { Duration } from '../../core/duration.js';
import type { Begun, Completion, Notify, PendingRun, StoredRun } from '../run.js';

export interface JobOptions {
  /** How many runs may wait for a worker, across all processes. Default: 10,000. */
  readonly maxDepth?: number;
  /** How often a run is started before it is blamed for its workers' deaths and ends as `FAILED`. Default: 4. */
  readonly maxTries?: number;
  /** Hears of faults that the queue outlives, such as a lost database. */
  readonly onError?: (error: Error) => void;
}

/**
 * Runs `run.request`, and leaves the storing to the queue. It can be called again for a run whose worker died, but only
 * one outcome is ever stored. A throw ends the run as `FAILED`. Once `signal` aborts, the result is dropped.
 */
export type JobHandler = (run: StoredRun, options: { readonly signal: AbortSignal }) => Promise<Completion>;

export interface WorkOptions {
  /** How many runs this process works on at once. Default: 8. */
  readonly concurrency?: number;
  /** The policies that this worker has just now. A run of any other waits for a worker that has it. Default: all. */
  readonly policies?: () => readonly string[];
  /** For every run that this worker ends, those that it gives up on included, unless the completion has its own. */
  readonly notify?: Notify;
  /** Hears once of each run that this worker ends, after its outcome is stored. */
  readonly onEnded?: (run: StoredRun) => void;
}

/** Asynchronous runs: through pg-boss on PostgreSQL, and in this process on SQLite. */
export interface JobQueue {
  /** Stores the run as `QUEUED`, and its job, in one transaction. Rejects with `queue_full` at the limit. */
  enqueue(run: PendingRun): Promise<Begun>;
  /** Starts working in the background, on runs from before a restart too. Call it at most once. */
  work(handler: JobHandler, options?: WorkOptions): void;
  /** How many runs wait for a worker. */
  depth(): Promise<number>;
  /** The same, for each policy that has any. */
  depths(): Promise<Map<string, number>>;
  /**
   * Takes no more jobs, waits for those in hand and closes the queue. After `timeout` (default: 30s) it aborts them
   * and hands them back, for another worker or the next start.
   */
  drain(options?: { readonly timeout?: Duration }): Promise<void>;
}
