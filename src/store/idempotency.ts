import { createHmac } from 'node:crypto';
import { toContext } from '../core/context.js';
import { canonicalJson, fingerprintOf } from '../core/fingerprint.js';
import { StoreError } from './errors.js';
import { withReviews } from './read-runs.js';
import type { PendingRun, StoredRun } from './run.js';
import type { Sql } from './sql/database.js';
import type { RunRow } from './sql/tables.js';

type Hashes = Pick<RunRow, 'key_hash' | 'request_hash'>;

export function hashesOf({ owner, policy, kind = 'run', request, idempotencyKey: key }: PendingRun): Hashes {
  if (key === undefined) return { key_hash: null, request_hash: null };
  const asked = canonicalJson([policy, kind, toContext(request)]);
  // Keyed, since a plain hash would let a reader of the store guess a masked card number and check the guess.
  return { key_hash: fingerprintOf(owner, key), request_hash: createHmac('sha256', key).update(asked).digest('hex') };
}

/** The row that holds this key. Rejects with `key_reused` if it was made for another request. */
export async function holderOf(sql: Sql, { key_hash, request_hash }: Hashes): Promise<RunRow | undefined> {
  const holder = await sql
    .selectFrom('veridict_runs')
    .selectAll()
    .where('key_hash', '=', key_hash ?? '')
    .executeTakeFirst();
  if (!holder || holder.request_hash === request_hash) return holder;
  throw new StoreError('key_reused', 'This idempotency key was used for another request: send a new key.');
}

/** Its process never came back to end it. */
export function isAbandoned({ expires_at }: RunRow): boolean {
  return expires_at !== null && expires_at <= Date.now();
}

export async function earlierRun(sql: Sql, run: PendingRun): Promise<StoredRun | undefined> {
  const holder = await holderOf(sql, hashesOf(run));
  return holder && !isAbandoned(holder) ? withReviews(sql, holder) : undefined;
}
