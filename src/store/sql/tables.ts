import { type Generated, type RawBuilder, type Selectable, sql } from 'kysely';
import type { Reason } from '../../loop/outcome.js';
import type { Actor, RunKind, RunStatus } from '../run.js';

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
  version: string | null;
  generator: string | null;
  /** Only those that came with a submitted answer. A policy's own stand once, with its version. */
  instructions: string | null;
}

interface ReviewsTable {
  seq: Generated<number>;
  id: string;
  run_id: string;
  policy: string;
  fingerprint: string | null;
  version: string | null;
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
  reason: string | null;
  key_hash: string | null;
  /** Set only if masking changed `action`: a hash of the call as it came. */
  digest: string | null;
  /** A held call must be approved and spent before this. */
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

interface LabelsTable {
  seq: Generated<number>;
  run_id: string;
  policy: string;
  fingerprint: string | null;
  /** When the run ended, as for a review. */
  created_at: number;
  labelled_at: number;
  attempt: number | null;
  label: 'pass' | 'fail';
  name: string;
  role: Actor['role'];
  note: string | null;
  stands: Flag;
}

interface DeletionsTable {
  seq: Generated<number>;
  run_id: string;
  owner: string;
  policy: string;
  fingerprint: string | null;
  version: string | null;
  name: string;
  role: Actor['role'];
  deleted_at: number;
  label: 'pass' | 'fail' | null;
  /** Set only if the served answer had been drawn for the audit. */
  drawn_at: number | null;
}

interface VersionsTable {
  policy: string;
  version: string;
  parts: string;
  first_at: number | null;
  last_at: number | null;
  counts: string;
}

export interface Tables {
  veridict_migrations: { version: number; applied_at: number };
  veridict_runs: RunsTable;
  veridict_reviews: ReviewsTable;
  veridict_actions: ActionsTable;
  veridict_deliveries: DeliveriesTable;
  veridict_labels: LabelsTable;
  veridict_deletions: DeletionsTable;
  veridict_versions: VersionsTable;
  veridict_search: { run_seq: number; terms: string };
  veridict_tallies: { seq: Generated<number>; policy: string; version: string | null; at: number; counts: string };
  /** Empty, but for a moment while the store tries whether it can write. */
  veridict_probes: { filler: string };
  veridict_sums: { span: number; start: number; policy: string; counts: string };
}

export type RunRow = Selectable<RunsTable>;
export type ReviewRow = Selectable<ReviewsTable>;
export type ActionRow = Selectable<ActionsTable>;
export type LabelRow = Selectable<LabelsTable>;
export type DeletionRow = Selectable<DeletionsTable>;
export type DeliveryRow = Selectable<DeliveriesTable>;

/** A name as a column holds it: JSON without the quotes, so that an ordinary name reads as itself. */
export function toColumn(name: string): string {
  return JSON.stringify(name).slice(1, -1);
}

export interface PolicyScope {
  /** The one that was asked for. */
  readonly policy?: string;
  /** Those that the asker's key is limited to. */
  readonly policies?: readonly string[];
}

/** The condition that a row's `policy` is within a scope. */
export function ofPolicies({ policy, policies }: PolicyScope): RawBuilder<boolean> {
  const names = policy === undefined ? policies : [policy].filter((name) => policies?.includes(name) ?? true);
  if (!names?.length) return sql.raw(names ? '1 = 0' : '1 = 1');
  return sql`policy in (${sql.join(names.map(toColumn))})`;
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
