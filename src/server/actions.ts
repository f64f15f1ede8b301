import type { Context } from '../core/context.js';
import type { Duration } from '../core/duration.js';
import { withoutAbsent } from '../core/record.js';
import { NO_USAGE, type Usage } from '../core/usage.js';
import { guardOf } from '../loop/guard/guard.js';
import { type Outcome, type Reason, STATUS_BY_REASON } from '../loop/outcome.js';
import { actionIdOf, describeCall, type NewAction, type StoredAction } from '../store/actions.js';
import { maskIf } from '../store/mask.js';
import { expiryOf } from './held-calls.js';
import type { ServedPolicy } from './policies.js';
import { Refusal } from './refusal.js';
import { type Repeating, repeat } from './repeat.js';
import { newRun } from './run.js';
import { findPolicy, inTurn, type Service } from './service.js';

const EXPIRY_PAUSE_MS = 5000;

export interface ActionOrder extends Omit<NewAction, 'decision' | 'expiresAt'> {
  /** The principal's `owner`. */
  readonly owner: string;
  readonly policy: ServedPolicy;
  /** The conversation and the earlier calls. */
  readonly request: Context;
  /** Shortens the policy's time for approving and running it. */
  readonly timeout?: Duration;
  readonly usage?: Usage;
  readonly durationMs?: number;
}

/** Judges a call by its policy's guard, and stores the decision. A key works as it does for holding. */
export async function checkAction(
  service: Service,
  order: Omit<ActionOrder, 'feedback'>,
  signal: AbortSignal,
): Promise<StoredAction> {
  const { owner, policy, action, request, key } = order;
  const { actions: guard, timeout } = policy.loop;
  if (!guard) {
    throw new Refusal(400, `The policy "${policy.name}" has no "actions": list each tool there, with its rules.`);
  }
  const id = key === undefined ? undefined : actionIdOf({ owner, policy: policy.name }, action, key);
  const earlier = id === undefined ? undefined : await service.store.getAction(id);
  if (earlier) return earlier;
  return inTurn(service, policy, signal, async () => {
    await service.store.writable();
    const started = performance.now();
    const check = await guardOf(guard.tools, { timeout }).check(action, request, { signal });
    const { decision, reason, feedback, judgments, usage } = check;
    const checked = { reason, feedback, judgments, usage, durationMs: Math.round(performance.now() - started) };
    // A fault must not use the key up, or a retry would only get it again.
    return storeAction(service, { ...order, ...checked, key: reason === 'judge_error' ? undefined : key }, decision);
  });
}

/** Puts a call before a person. The same owner, policy, key and call give the earlier one, as it stands now. */
export function holdAction(service: Service, order: ActionOrder): Promise<StoredAction> {
  return storeAction(service, order, 'HUMAN_REVIEW');
}

/** Stores a checked call as a run of its own. */
export async function storeAction(
  { store, observer }: Service,
  order: ActionOrder,
  decision: NewAction['decision'],
): Promise<StoredAction> {
  const { owner, policy, request, timeout, usage: _usage, durationMs: _duration, ...checked } = order;
  const id = actionIdOf({ owner, policy: policy.name }, order.action, order.key);
  const run = { ...newRun({ owner, policy, kind: 'action', request }), id, drawShare: 0 };
  const actions = [{ ...checked, decision, expiresAt: expiryOf(policy, timeout) }];
  try {
    observer.ran(await store.save(run, { outcome: outcomeOf(id, order, decision), actions }));
  } catch (thrown) {
    if (order.key === undefined || !(await store.getAction(id))) throw thrown;
  }
  const stored = await store.getAction(id);
  if (!stored) throw new Refusal(409, 'The action was deleted as soon as it was stored: send it again.');
  return stored;
}

function reasonOf({ reason }: ActionOrder, decision: NewAction['decision']): Reason {
  if (decision === 'ALLOW') return 'accepted';
  if (decision === 'DENY') return reason === 'judge_error' ? reason : 'rejected';
  return reason === 'judge_unsure' ? reason : 'review_required';
}

/** The check as a run of one attempt, whose draft is the call. */
function outcomeOf(id: string, order: ActionOrder, decision: NewAction['decision']): Outcome {
  const { action, feedback, judgments = [], usage = NO_USAGE, durationMs = 0, policy } = order;
  const reason = reasonOf(order, decision);
  const passed = decision === 'ALLOW';
  const draft = describeCall(maskIf(policy.settings.mask !== false, action).value);
  const score = reason === 'judge_error' ? null : Number(passed);
  const shown = { attempt: 1, score, evaluationIssues: [], validationIssues: [] };
  const verdict = ({ ALLOW: 'ACCEPT', DENY: 'REJECT', HUMAN_REVIEW: 'HUMAN_REVIEW' } as const)[decision];
  const evaluation = score === null ? undefined : { passed, score, decision: verdict, issues: [], feedback };
  const fields = {
    id,
    status: STATUS_BY_REASON[reason],
    reason,
    response: passed ? draft : null,
    ...(passed && { acceptedBy: 'judges' }),
    attempts: 1,
    usage,
    startedAt: new Date(Date.now() - durationMs).toISOString(),
    durationMs,
    selfJudged: false,
  };
  const history = [withoutAbsent({ ...shown, draft, evaluation, judgments })];
  return { ...fields, history, toJSON: () => ({ ...fields, history: [shown] }) } as unknown as Outcome;
}

/** Takes the calls whose time is up off the queue, and tells the application. */
export function expireActions(service: Pick<Service, 'store' | 'policies' | 'observer'>): Repeating {
  const notify = (action: StoredAction): unknown =>
    findPolicy(service, action.policy)?.webhook?.actionEvent('action.expired', action);
  return repeat(
    async () => (await service.store.expireActions({ notify })) > 0,
    EXPIRY_PAUSE_MS,
    (error) => service.observer.failed('Cannot expire held actions.', error),
  );
}
