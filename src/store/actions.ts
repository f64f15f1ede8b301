import { createHmac, randomUUID, scryptSync } from 'node:crypto';
import { canonicalJson, fingerprintOf } from '../core/fingerprint.js';
import type { Judgment } from '../core/judgment.js';
import { withoutAbsent } from '../core/record.js';
import { maskIf } from './mask.js';
import type { Sql } from './sql/database.js';
import { type ActionRow, fromColumn, type RunRow, toColumn, toTime } from './sql/tables.js';

export interface ProposedCall {
  readonly name: string;
  readonly arguments?: unknown;
}

export type ActionDecision = 'ALLOW' | 'DENY' | 'HUMAN_REVIEW';

/** A tool call that was checked before it ran. It is stored with a run, and deleted with it. */
export interface NewAction {
  readonly action: ProposedCall;
  readonly decision: ActionDecision;
  /** The guard's word for why. */
  readonly reason?: string;
  readonly feedback: string;
  readonly judgments?: readonly Judgment[];
  /** Any text by which `findActions` is to find it. Only a hash is stored. */
  readonly key?: string;
  /** A held call must be approved and spent before this time. */
  readonly expiresAt?: Date;
}

export interface StoredAction {
  readonly id: string;
  readonly runId: string;
  readonly owner: string;
  readonly policy: string;
  readonly action: ProposedCall;
  /** Masking changed `action`. An approval still holds only for the call as it came. */
  readonly masked: boolean;
  readonly state: ActionRow['state'];
  /** Whether it may run now. Once an approval is spent or has expired, that is `DENY`. */
  readonly decision: ActionDecision;
  readonly reason?: string;
  /** What to tell the agent. */
  readonly feedback: string;
  /** The guard's own feedback, whatever has happened since. */
  readonly heldFor: string;
  readonly judgments: readonly Judgment[];
  readonly createdAt: string;
  readonly expiresAt?: string;
  readonly spentAt?: string;
}

export interface ActionQuery {
  readonly owner: string;
  readonly policy: string;
  readonly key: string;
}

/** Makes a webhook's body of an action as it now stands. See `Notify`. */
export type NotifyAction = (action: StoredAction) => unknown;

type RunFacts = Pick<RunRow, 'owner' | 'policy' | 'created_at'>;
export type NewActionRow = Omit<ActionRow, 'seq'>;

const FIRST_STATE = { ALLOW: 'allowed', DENY: 'denied', HUMAN_REVIEW: 'held' } as const;

const STATES: Readonly<Record<ActionRow['state'], readonly [ActionDecision, string?]>> = {
  allowed: ['ALLOW'],
  denied: ['DENY'],
  held: ['HUMAN_REVIEW'],
  approved: ['ALLOW', 'A person approved this call.'],
  rejected: ['DENY', 'A person refused this call. Do not make it.'],
  expired: ['DENY', 'The time to approve and run this call has passed. Do not make it.'],
  spent: ['DENY', 'The approval of this call has been used. Do not make it again.'],
};

/** The rows for a run's actions. An action that is a run of its own has that id, and others add `.a1`, `.a2` and so on. */
export function actionRowsOf(run: Omit<RunRow, 'seq'>, actions: readonly NewAction[]): NewActionRow[] {
  const masks = run.mask === 1;
  return actions.map(({ action, decision, reason, feedback, judgments = [], key, expiresAt }, index) => {
    const id = run.kind === 'action' ? run.id : `${run.id}.a${index + 1}`;
    const stored = maskIf(masks, callOf(action));
    const state = FIRST_STATE[decision];
    return {
      id,
      run_id: run.id,
      // A shadow run's calls were handed over whatever the verdict, so there is nothing left to approve.
      state: state === 'held' && run.kind === 'shadow' ? 'denied' : state,
      reason: reason ?? null,
      key_hash: key === undefined ? null : fingerprintOf(run.owner, run.policy, key),
      digest: stored.masked ? digestOf(id, action) : null,
      expires_at: state === 'held' && expiresAt ? expiresAt.getTime() : null,
      spent_at: null,
      action: stored.json,
      feedback: maskIf(masks, feedback).json,
      judgments: maskIf(masks, judgments).json,
    };
  });
}

function callOf({ name, arguments: given = {} }: ProposedCall): ProposedCall {
  return { name, arguments: given };
}

// A slow hash, since a quick one would let a reader of the store find a masked card number by trying them all.
function digestOf(id: string, action: ProposedCall): string {
  return scryptSync(canonicalJson(callOf(action)), id, 32, { N: 2048 }).toString('hex');
}

function isSameCall(row: ActionRow, action: ProposedCall): boolean {
  if (row.digest !== null) return row.digest === digestOf(row.id, action);
  return canonicalJson(JSON.parse(row.action)) === canonicalJson(callOf(action));
}

/** An id for an action's own run. With a key it is always the same, so that the store refuses a second copy. */
export function actionIdOf({ owner, policy }: Omit<ActionQuery, 'key'>, action: ProposedCall, key?: string): string {
  if (key === undefined) return randomUUID();
  return createHmac('sha256', key)
    .update(canonicalJson([owner, policy, callOf(action)]))
    .digest('hex')
    .slice(0, 32);
}

export function actionOf(row: NewActionRow, run: RunFacts): StoredAction {
  const lapsed = row.expires_at !== null && row.expires_at <= Date.now();
  const state = lapsed && (row.state === 'held' || row.state === 'approved') ? 'expired' : row.state;
  const heldFor: string = JSON.parse(row.feedback);
  const [decision, feedback = heldFor] = STATES[state];
  return withoutAbsent({
    id: row.id,
    runId: row.run_id,
    owner: fromColumn(run.owner),
    policy: fromColumn(run.policy),
    action: JSON.parse(row.action),
    masked: row.digest !== null,
    state,
    decision,
    reason: row.reason ?? undefined,
    feedback,
    heldFor,
    judgments: JSON.parse(row.judgments),
    createdAt: toTime(run.created_at),
    expiresAt: row.expires_at === null ? undefined : toTime(row.expires_at),
    spentAt: row.spent_at === null ? undefined : toTime(row.spent_at),
  });
}

function rowsWhere(sql: Sql, column: 'id' | 'run_id' | 'key_hash', value: string): Promise<(ActionRow & RunFacts)[]> {
  return sql
    .selectFrom('veridict_actions as actions')
    .innerJoin('veridict_runs as runs', 'runs.id', 'actions.run_id')
    .selectAll('actions')
    .select(['runs.owner', 'runs.policy', 'runs.created_at'])
    .where(`actions.${column}`, '=', toColumn(value))
    .orderBy('actions.seq')
    .execute();
}

async function rowOf(sql: Sql, id: string, owner?: string): Promise<(ActionRow & RunFacts) | undefined> {
  const [row] = await rowsWhere(sql, 'id', id);
  return owner === undefined || row?.owner === toColumn(owner) ? row : undefined;
}

export async function getAction(sql: Sql, id: string, owner?: string): Promise<StoredAction | undefined> {
  const row = await rowOf(sql, id, owner);
  return row && actionOf(row, row);
}

export async function actionsOf(sql: Sql, runId: string): Promise<StoredAction[]> {
  return (await rowsWhere(sql, 'run_id', runId)).map((row) => actionOf(row, row));
}

export async function findActions(sql: Sql, { owner, policy, key }: ActionQuery): Promise<StoredAction[]> {
  const keyHash = fingerprintOf(toColumn(owner), toColumn(policy), key);
  return (await rowsWhere(sql, 'key_hash', keyHash)).map((row) => actionOf(row, row));
}

/** The condition of the update is what gives `ALLOW` to only one caller, in any process. */
export async function spendAction(
  sql: Sql,
  id: string,
  action: ProposedCall,
  owner?: string,
): Promise<StoredAction | undefined> {
  const row = await rowOf(sql, id, owner);
  if (!row) return undefined;
  const found = actionOf(row, row);
  if (!isSameCall(row, action)) {
    const feedback = 'This is not the call that was checked: an approval holds only for exactly its arguments.';
    return { ...found, state: 'denied', decision: 'DENY', reason: 'other_arguments', feedback };
  }
  if (found.state !== 'approved' && found.state !== 'allowed') return found;
  const now = Date.now();
  const won = await sql
    .updateTable('veridict_actions')
    .set({ state: 'spent', spent_at: now })
    .where('id', '=', row.id)
    .where('state', '=', row.state)
    .where(({ or, eb }) => or([eb('expires_at', 'is', null), eb('expires_at', '>', now)]))
    .returning('id')
    .executeTakeFirst();
  return won ? { ...found, spentAt: toTime(now) } : getAction(sql, id, owner);
}

/** A call as text, which stands for it where a run has a draft. */
export function describeCall({ name, arguments: given = {} }: ProposedCall): string {
  return `${name}(${JSON.stringify(given)})`;
}
