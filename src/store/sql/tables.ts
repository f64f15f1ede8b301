import type { Generated, Selectable } from 'kysely';
import type { Reason } from '../../loop/outcome.js';
import type { RunKind, RunStatus } from '../run.js';

// Times are milliseconds since 1970. All text from outside is JSON, since the drivers cut or refuse NUL and replace
// lone surrogates.

export type Flag = 0 | 1;

interface RunsTable {
  seq: Generated<number>;
  id: string;
  owner: string;
  policy: string;
  fingerprint: string | null;
  kind: RunKind;
  status: RunStatus;
  reason: Reason | null;
  accepted_by: 'judges' | 'reviewer' | null;
  created_at: number;
  finished_at: number | null;
  /** Set only while a run is `RUNNING` outside the job queue. */
  expires_at: number | null;
  tries: Generated<number>;
  mask: Flag;
  draw_share: number;
  drawn_attempt: number | null;
  key_hash: string | null;
  request_hash: string | null;
  request_masked: Flag;
  attempts: number | null;
  duration_ms: number | null;
  input_tokens: number | null;
  output_tokens: number | null;
  preview: string;
  models: string | null;
  request: string;
  /** As the judges left it. */
  outcome: string | null;
  drafts: string | null;
}

interface ReviewsTable {
  seq: Generated<number>;
  id: string;
  run_id: string;
  policy: string;
  fingerprint: string | null;
  attempt: number;
  held: Flag;
  drawn: Flag;
  served: Flag;
  created_at: number;
  decided_at: number | null;
  label: 'pass' | 'fail' | null;
  decision: string | null;
  /** The name of the reviewer who last opened it. */
  claimed_by: string | null;
  /** Tells apart two tabs of one reviewer. */
  claim_holder: string | null;
  claimed_until: number | null;
}

interface ActionsTable {
  seq: Generated<number>;
  /** Also the id of its item in the review queue, if it was held. */
  id: string;
  run_id: string;
  state: 'allowed' | 'denied' | 'held' | 'approved' | 'rejected' | 'expired' | 'spent';
  key_hash: string | null;
  /** Set only if masking changed `action`: a hash of the call as it came. */
  digest: string | null;
  /** When the wait for a person, or else the approval, runs out. */
  expires_at: number | null;
  spent_at: number | null;
  action: string;
  feedback: string;
  judgments: string;
}

interface DeliveriesTable {
  seq: Generated<number>;
  id: string;
  run_id: string;
  policy: string;
  state: 'pending' | 'delivered' | 'abandoned';
  created_at: number;
  due_at: number;
  tries: number;
  problem: string | null;
  body: string;
}

export interface Tables {
  veridict_migrations: { version: number; applied_at: number };
  veridict_runs: RunsTable;
  veridict_reviews: ReviewsTable;
  veridict_actions: ActionsTable;
  veridict_deliveries: DeliveriesTable;
  veridict_tallies: { seq: Generated<number>; policy: string; at: number; counts: string };
  /** Empty, but for a moment while the store tries whether it can write. */
  veridict_probes: { filler: string };
  veridict_sums: { span: number; start: number; policy: string; counts: string };
}

export type RunRow = Selectable<RunsTable>;
export type ReviewRow = Selectable<ReviewsTable>;
export type ActionRow = Selectable<ActionsTable>;
export type DeliveryRow = Selectable<DeliveriesTable>;

/** A name as a column holds it: JSON without the quotes, so that an ordinary name reads as itself. */
export function toColumn(name: string): string {
  return JSON.stringify(name).slice(1, -1);
}

export function fromColumn(column: string): string {
  return JSON.parse(`"${column}"`);
}

export function toFlag(value: boolean): Flag {
  return value ? 1 : 0;
}

export function toTime(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}
