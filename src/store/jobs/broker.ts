import type { Sql } from '../sql/database.js';
import { toColumn } from '../sql/tables.js';

/** Hands runs to workers, by id, at least once each. The runs' own rows see to it that each gets one outcome. */
export interface Broker {
  /** Makes the job in the transaction that stores its run. */
  add(transaction: Sql, runId: string): Promise<void>;
  /** Claims up to `count` runs, the oldest first. After an outage, one that is in hand can be among them. */
  take(count: number, inHand: readonly string[], policies?: readonly string[]): Promise<string[]>;
  /** The run has its outcome, is gone, or is not for this worker. One that has its policy will find it in `keepUp`. */
  finish(runId: string): Promise<void>;
  /** The run is for whoever comes next. */
  handBack(runId: string): Promise<void>;
  /** Called every few seconds while this process works. */
  keepUp(inHand: readonly string[], policies?: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

/** The oldest runs of the job queue that have this status. */
export async function oldestRuns(
  sql: Sql,
  status: 'QUEUED' | 'RUNNING',
  count: number,
  policies?: readonly string[],
): Promise<string[]> {
  let query = sql.selectFrom('veridict_runs').select('id').where('status', '=', status).where('expires_at', 'is', null);
  if (policies) query = query.where('policy', 'in', policies.map(toColumn));
  return (await query.orderBy('seq').limit(count).execute()).map(({ id }) => id);
}
