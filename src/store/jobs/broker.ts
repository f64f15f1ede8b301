import type { Sql } from '../sql/database.js';

/** A worker's claim on one run. */
export interface Job {
  readonly runId: string;
  /** The run has its outcome, or is gone. */
  done(): Promise<void>;
  /** The run is `QUEUED` again, for whoever comes next. */
  handBack(): Promise<void>;
}

/** Hands runs to workers, at least once each. The runs' own rows see to it that each gets one outcome. */
export interface Broker {
  /** Makes the job in the transaction that stores its run. */
  add(transaction: Sql, runId: string): Promise<void>;
  /** Claims up to `count` runs, the oldest first. */
  take(count: number): Promise<Job[]>;
  /** Called every few seconds while this process works. */
  keepUp(): Promise<void>;
  close(): Promise<void>;
}
