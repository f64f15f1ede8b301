import { type Action, type Context, type ToolCall, toContext } from '../../core/context.js';
import { ConfigError } from '../../core/errors.js';
import { COSTS } from '../../core/judge.js';
import { type Judgment, usageOf } from '../../core/judgment.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import type { Usage } from '../../core/usage.js';
import { callKey, mayHaveActed } from '../../judges/actions/calls.js';
import { quote } from '../../text/quoting.js';
import { asFeedback, pointsOf } from '../decide.js';
import { type Gate, gatesOf, type Requirement } from '../gate.js';
import { type Ruling, withStatus } from '../ruling.js';
import { askInTiers } from '../tiers.js';

/** How one tool is guarded. */
export interface ToolRules {
  /** Judges that a call must pass before it runs. */
  readonly mandatory?: readonly Requirement[];
  /** The tool changes nothing, so it may be called any number of times. */
  readonly readOnly?: boolean;
  /** The tool writes, but may run again with the same arguments, and in a revision. */
  readonly repeatable?: boolean;
}

export const DECISION_BY_REASON = {
  allowed: 'ALLOW',
  approved: 'ALLOW',
  failed: 'DENY',
  unlisted: 'DENY',
  repeated: 'DENY',
  rejected: 'DENY',
  judge_error: 'DENY',
  approval_denied: 'DENY',
  approval_expired: 'DENY',
  approval_spent: 'DENY',
  review_required: 'HUMAN_REVIEW',
  judge_unsure: 'HUMAN_REVIEW',
  second_call: 'HUMAN_REVIEW',
} as const;

/** What a guard made of a proposed call. Run it only on `ALLOW`. */
export interface ActionCheck {
  readonly action: Action;
  readonly decision: 'ALLOW' | 'DENY' | 'HUMAN_REVIEW';
  /** The row of the decision table that applied. */
  readonly reason: keyof typeof DECISION_BY_REASON;
  /** Why the call may not run, in words for the agent or a reviewer. Empty on `ALLOW`. */
  readonly feedback: string;
  readonly judgments: readonly Judgment[];
  readonly usage: Usage;
  /** For the reason `repeated`, the result of the equal call that succeeded. */
  readonly result?: unknown;
  /** The approver's id for a call that was held. */
  readonly id?: string;
  /** When a held call can no longer be approved or run. */
  readonly expiresAt?: string;
}

/** One tool's rules, checked. */
export interface GuardedTool {
  readonly gates: readonly Gate[];
  readonly readOnly: boolean;
  /** It must not write twice. */
  readonly once: boolean;
}

export type GuardedTools = ReadonlyMap<string, GuardedTool>;

export function guardedTools(given: Readonly<Record<string, ToolRules>>): GuardedTools {
  if (!isRecord(given)) throw new ConfigError("actionGuard() needs an object with each tool's rules under its name.");
  return new Map(Object.entries(given).map(([name, rules]) => [name, guardedTool(`The tool ${quote(name)}`, rules)]));
}

function guardedTool(what: string, rules: ToolRules): GuardedTool {
  requireKnownOptions(what, rules, ['mandatory', 'readOnly', 'repeatable']);
  const { mandatory = [], readOnly = false, repeatable = false } = rules;
  requireChoice(`${what}'s readOnly`, readOnly, [true, false]);
  requireChoice(`${what}'s repeatable`, repeatable, [true, false]);
  const gates = gatesOf(mandatory, `mandatory of ${what.replace('The', 'the')}`);
  if (gates.length === 0 && rules.mandatory && !readOnly) {
    throw new ConfigError(
      `${what} has an empty mandatory list: give a judge, or leave the key out to allow every call.`,
    );
  }
  return { gates, readOnly, once: !readOnly && !repeatable };
}

export function checkOf(
  action: Action,
  reason: ActionCheck['reason'],
  feedback = '',
  judgments: readonly Judgment[] = [],
): ActionCheck {
  return { action, decision: DECISION_BY_REASON[reason], reason, feedback, judgments, usage: usageOf(judgments) };
}

export interface JudgingOptions {
  readonly signal: AbortSignal;
  /** In a revision, the calls that this one might be repeating in other words. */
  readonly revised?: readonly ToolCall[];
}

/** Decides a call by the tool's judges and the earlier calls. No person is asked here. */
export async function judgeAction(
  tools: GuardedTools,
  action: Action,
  context: Context,
  { signal, revised = [] }: JudgingOptions,
): Promise<ActionCheck> {
  const tool = tools.get(action.name);
  if (!tool) return checkOf(action, 'unlisted', `The tool ${quote(action.name)} is not allowed here: do without it.`);
  const calls = context.toolCalls ?? [];
  const key = callKey(action);
  const equal = tool.once ? calls.filter((call) => call.name === action.name && callKey(call) === key) : [];
  const done = equal.find(({ ok }) => ok);
  if (done) {
    const feedback = 'This very call has already succeeded, and is not made twice: go on from its result.';
    return { ...checkOf(action, 'repeated', feedback), result: done.result };
  }

  const judged = await askJudges(tool, action, { ...context, toolCalls: madeOnce(tools, calls) }, signal);
  if (judged.decision === 'DENY' || !tool.once) return judged;
  const doubt = equal.some(mayHaveActed)
    ? 'An equal call was made before, and it is not known whether it took effect.'
    : revised.some((call) => call.name === action.name && mayHaveActed(call)) &&
      `${quote(action.name)} has already run in this run, and a revision calls it again with other arguments.`;
  if (!doubt) return judged;
  const reason = judged.decision === 'ALLOW' ? 'second_call' : judged.reason;
  return checkOf(action, reason, `${judged.feedback}\n${asFeedback([doubt])}`.trim(), judged.judgments);
}

/** A conversation lists a write again when it was answered with the earlier result. A limit must count it once. */
function madeOnce(tools: GuardedTools, calls: readonly ToolCall[]): ToolCall[] {
  const seen = new Set<string>();
  return calls.filter((call) => {
    if (!call.ok || !tools.get(call.name)?.once) return true;
    return seen.size < seen.add(callKey(call)).size;
  });
}

async function askJudges(tool: GuardedTool, action: Action, given: Context, signal: AbortSignal): Promise<ActionCheck> {
  // The call is the text under judgment. The request's criteria and the run's end concern the answer.
  const { criteria: _, execution: __, ...rest } = given;
  const context = toContext({ ...rest, action, output: JSON.stringify(action) });
  const rulings: Ruling[] = [];
  const denying: Ruling[] = [];
  for (const cost of COSTS) {
    // A failure that only calls a person spares no judge: an approval must not let past what another would deny.
    if (denying.length > 0 || withStatus(rulings, 'ERROR').length > 0) break;
    const gates = tool.gates.filter((gate) => gate.cost === cost);
    if (gates.length === 0) continue;
    const asked = (await askInTiers(gates, context, { signal, shortCircuit: false })).rulings;
    rulings.push(...asked);
    denying.push(...asked.filter((ruling, at) => denies(ruling, gates[at]?.onFail === 'review')));
  }
  const judgments = rulings.map(({ judgment }) => judgment);
  const isRejected = denying.some(({ onFail }) => onFail === 'reject');
  const [erred] = withStatus(rulings, 'ERROR');
  if (erred && !isRejected) {
    return checkOf(
      action,
      'judge_error',
      `The judge ${quote(erred.judgment.name)} could not check this call.`,
      judgments,
    );
  }
  if (denying.length > 0)
    return checkOf(action, isRejected ? 'rejected' : 'failed', asFeedback(pointsOf(denying)), judgments);
  const doubts = asFeedback(rulings.flatMap(({ issues }) => issues.map(({ message }) => message)));
  if (withStatus(rulings, 'FAIL').length > 0) return checkOf(action, 'review_required', doubts, judgments);
  return checkOf(action, withStatus(rulings, 'ABSTAIN').length > 0 ? 'judge_unsure' : 'allowed', doubts, judgments);
}

function denies({ judgment, onFail }: Ruling, isReviewed: boolean): boolean {
  if (judgment.status !== 'FAIL') return false;
  if (onFail !== 'review') return true;
  // One judge may answer several criteria, of which only some are a person's to overrule.
  return !isReviewed && judgment.checks.length > 0 && hasUnmarkedFailure(judgment);
}

function hasUnmarkedFailure({ onFail, checks }: Judgment): boolean {
  const failed = checks.filter(({ status }) => status === 'FAIL');
  return onFail !== 'review' && (failed.length === 0 || failed.some(hasUnmarkedFailure));
}
