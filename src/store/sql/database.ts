import type { Kysely } from 'kysely';
import type { Tables } from './tables.js';

/** The database, or a transaction on it. */
export type Sql = Kysely<Tables>;

export const LOCKS = { migrations: 1, sums: 2, depth: 3, deliveries: 4 } as const;

/** All that differs between SQLite and PostgreSQL. */
export interface Database {
  readonly kind: 'sqlite' | 'postgres';
  /** Fit for a message: it holds no password. */
  readonly location: string;
  readonly sql: Sql;
  /** The type of a primary key that counts up and never repeats. */
  readonly serial: string;
  /** Runs `work` in a transaction, and resolves once that is committed. It may be shared, rolled back and run again. */
  write<Result>(work: (transaction: Sql) => Promise<Result>): Promise<Result>;
  /** Waits until no other transaction, in any process, holds this lock, and keeps it to the transaction's end. */
  lock(transaction: Sql, name: keyof typeof LOCKS): Promise<void>;
  /** Lifts the time limit of statements while `work` runs. Nothing else may use the database meanwhile. */
  unhurried(work: () => Promise<void>): Promise<void>;
  /** How many statements and connections have failed so far. */
  faults(): number;
  /** Clears deleted text out of the database's own files, where that can be done. */
  scrub(): Promise<void>;
  /** Later calls reject with `StoreError`. */
  close(): Promise<void>;
}
