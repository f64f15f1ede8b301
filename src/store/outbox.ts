import { randomUUID } from 'node:crypto';
import { sql as raw } from 'kysely';
import { type Duration, toMilliseconds } from '../core/duration.js';
import { requireWholeNumber } from '../core/errors.js';
import { maskJson } from './mask.js';
import type { Notify, StoredRun } from './run.js';
import type { Database, Sql } from './sql/database.js';
import { type DeliveryRow, fromColumn, toColumn, toTime } from './sql/tables.js';

/** A webhook to send. Its address and secret are not stored: they come from the policy when it is sent. */
export interface Delivery {
  /** The same on every try, so that the receiver can drop repeats. */
  readonly id: string;
  readonly runId: string;
  readonly policy: string;
  /** JSON, the same on every try. */
  readonly body: string;
  readonly state: DeliveryRow['state'];
  /** Claims so far, the present one included. */
  readonly tries: number;
  readonly createdAt: string;
  readonly dueAt: string;
  /** What went wrong on the last try. */
  readonly problem?: string;
}

/** A failure without `retryAt` abandons the webhook. */
export type DeliveryResult =
  { readonly delivered: true } | { readonly delivered: false; readonly problem: string; readonly retryAt?: Date };

export interface ClaimOptions {
  readonly limit?: number;
  readonly lease?: Duration;
  readonly policy?: string;
}

// A literal, since SQLite uses a partial index only if it can see the value.
const PENDING = raw.lit('pending' as const);

export async function addDelivery(transaction: Sql, run: StoredRun, notify: Notify | undefined): Promise<void> {
  const body = notify?.(run);
  if (body === undefined) return;
  const now = Date.now();
  await transaction
    .insertInto('veridict_deliveries')
    .values({
      id: randomUUID(),
      run_id: run.id,
      policy: toColumn(run.policy),
      state: 'pending',
      created_at: now,
      due_at: now,
      tries: 0,
      body: JSON.stringify(body),
    })
    .execute();
}

export async function claimDeliveries(
  database: Database,
  { limit = 10, lease = '1m', policy }: ClaimOptions,
): Promise<Delivery[]> {
  requireWholeNumber('limit', limit, 1);
  const leaseMs = toMilliseconds(lease, 'lease');
  const due = database.sql
    .selectFrom('veridict_deliveries')
    .select('seq')
    .where('state', '=', PENDING)
    .where('due_at', '<=', Date.now())
    .$if(policy !== undefined, (query) => query.where('policy', '=', toColumn(policy ?? '')))
    .orderBy('due_at')
    .limit(limit);
  // Most polls find nothing, and need no lock to learn it.
  if (!(await due.executeTakeFirst())) return [];
  const rows = await database.sql.transaction().execute(async (transaction) => {
    await database.lock(transaction, 'deliveries');
    return transaction
      .updateTable('veridict_deliveries')
      .set((row) => ({ due_at: Date.now() + leaseMs, tries: row('tries', '+', 1) }))
      .where('seq', 'in', due)
      .where('state', '=', 'pending')
      .returningAll()
      .execute();
  });
  return rows.sort((a, b) => a.seq - b.seq).map(deliveryOf);
}

export async function settleDelivery(sql: Sql, { id, tries }: Delivery, result: DeliveryResult): Promise<boolean> {
  const retryAt = result.delivered ? undefined : result.retryAt;
  const settled = await sql
    .updateTable('veridict_deliveries')
    .set({
      state: result.delivered ? 'delivered' : retryAt ? 'pending' : 'abandoned',
      due_at: retryAt?.getTime() ?? Date.now(),
      problem: result.delivered ? null : toColumn(maskJson(result.problem).value),
    })
    .where((where) => where.and({ id: toColumn(id), tries, state: 'pending' }))
    .returning('id')
    .executeTakeFirst();
  return settled !== undefined;
}

export async function deliveriesOf(sql: Sql, runId: string): Promise<Delivery[]> {
  const query = sql.selectFrom('veridict_deliveries').selectAll().where('run_id', '=', toColumn(runId));
  return (await query.orderBy('seq').execute()).map(deliveryOf);
}

function deliveryOf({ id, run_id, policy, body, state, tries, created_at, due_at, problem }: DeliveryRow): Delivery {
  return {
    id,
    runId: run_id,
    policy: fromColumn(policy),
    body,
    state,
    tries,
    createdAt: toTime(created_at),
    dueAt: toTime(due_at),
    ...(problem !== null && { problem: fromColumn(problem) }),
  };
}
