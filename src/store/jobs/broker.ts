import type { Sql } from '../sql/database.js';

/** Hands runs to workers, by id, at least once each. The runs' own rows see to it that each gets one outcome. */
export interface Broker {
  /** Makes the job in the transaction that stores its run. */
  add(transaction: Sql, runId: string): Promise<void>;
  /** Claims up to `count` runs, the oldest first. After an outage, one that is in hand can be among them. */
  take(count: number, inHand: readonly string[]): Promise<string[]>;
  /** The run has its outcome, or is gone. */
  finish(runId: string): Promise<void>;
  /** The run is for whoever comes next. */
  handBack(runId: string): Promise<void>;
  /** Called every few seconds while this process works. */
  keepUp(inHand: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

/** The oldest runs of the job queue that have this status. */
export async function oldestRuns(sql: Sql, status: 'QUEUED' | 'RUNNING', count: number): Promise<string[]> {
  const query = sql
    .selectFrom('veridict_runs')
    .select('id')
    .where('status', '=', status)
    .where('expires_at', 'is', null);
  return (await query.orderBy('seq').limit(count).execute()).map(({ id }) => id);
}
