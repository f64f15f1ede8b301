import { type Action, type Context, type ToolCall, toContext } from '../../core/context.js';
import { messageOf, VeridictError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { COSTS, type Judge } from '../../core/judge.js';
import { overallStatus, usageOf, type Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { denialIn } from '../../judges/actions/calls.js';
import { type Conversation, conversationBefore, requestOf } from '../../text/conversation/read.js';
import { toAction } from './action.js';
import { type ActionCheck, checkOf, type GuardedTools, judgeAction } from './check.js';

/** A context that came from a log, which tells what had been said when each call was made. */
export interface LoggedContext extends Context {
  readonly conversation?: Conversation;
}

/** What the guard would have made of each call, knowing only what came before it. Nothing runs, and no one is asked. */
export async function replayCalls(
  tools: GuardedTools,
  logged: LoggedContext,
  signal: AbortSignal,
  isJudged: (call: ToolCall) => boolean = () => true,
): Promise<ActionCheck[]> {
  const { conversation, ...context } = logged;
  const checks: ActionCheck[] = [];
  const calls = conversation?.calls.length ? conversation.calls : (context.toolCalls ?? []);
  for (const [at, call] of calls.entries()) {
    if (denialIn(call.result) || !isJudged(call)) continue;
    const before = calls.slice(0, at);
    let action: Action;
    try {
      action = toAction({ name: call.name, arguments: call.arguments });
    } catch (thrown) {
      checks.push(checkOf({ name: call.name, arguments: call.arguments }, 'failed', messageOf(thrown)));
      continue;
    }
    const then = conversation?.calls.length
      ? contextAt(tools, context, conversation, at)
      : { ...context, toolCalls: before };
    checks.push(await judgeAction(tools, action, toContext(then), { signal }));
  }
  return checks;
}

function contextAt(tools: GuardedTools, whole: Context, conversation: Conversation, at: number): Context {
  const before = conversationBefore(conversation, conversation.calls[at]?.position ?? 0);
  // A guard runs the writes of one step in turn, so each knows the ones before it.
  const calls = conversation.calls
    .slice(0, at)
    .filter((call) => before.calls.includes(call) || !tools.get(call.name)?.readOnly);
  const then = requestOf({ ...before, calls });
  const fromLog = new Set(conversation.sources.map(({ text }) => text));
  const given = (whole.evidence ?? []).filter((piece) => !fromLog.has(typeof piece === 'string' ? piece : piece.text));
  return { ...then, evidence: [...given, ...(then.evidence ?? [])], metadata: whole.metadata };
}

/** Fails a trajectory in which the guard would have stopped a call. Each call is a check, named for its tool. */
export function trajectoryJudge(tools: GuardedTools): Judge {
  const judges = [...tools.values()].flatMap(({ gates }) => gates.flatMap(({ judge }) => judge ?? []));
  const rules = [...tools].map(([name, { gates, readOnly, once }]) => {
    return [name, gates.map(({ judge, onFail }) => [judge?.fingerprint, onFail]), readOnly, once];
  });
  return builtInJudge(
    'actions',
    async (context: LoggedContext, { signal }) => {
      if (!context.toolCalls && !context.conversation) {
        throw new VeridictError('missing_context', 'The judge "actions" needs context.toolCalls: supply it.');
      }
      return trajectoryVerdict(await replayCalls(tools, context, signal));
    },
    {
      cost: COSTS.findLast((cost) => judges.some((judge) => judge.cost === cost)) ?? 'free',
      models: [...new Set(judges.flatMap(({ models = [] }) => models))],
      fingerprint: judges.every(({ fingerprint }) => fingerprint) ? fingerprintOf('actions', rules) : undefined,
    },
  );
}

export function trajectoryVerdict(replayed: readonly ActionCheck[]): Verdict {
  const checks = replayed.map(({ action, decision, reason, feedback, judgments, usage }) => {
    const common = { name: action.name, code: reason, checks: judgments, usage, durationMs: 0 };
    if (decision === 'ALLOW') return { ...common, status: 'PASS', reasoning: 'The guard allows this call.' } as const;
    const reasoning = feedback.replace(/^- /gm, '').replaceAll('\n', ' ');
    if (reason === 'judge_error') return { ...common, status: 'ERROR', code: undefined, reasoning } as const;
    if (reason === 'judge_unsure') return { ...common, status: 'ABSTAIN', reasoning } as const;
    // The call has been made, so no revision can mend it.
    return { ...common, status: 'FAIL', onFail: decision === 'DENY' ? 'reject' : 'review', reasoning } as const;
  });
  const status = checks.length === 0 ? 'PASS' : overallStatus(checks);
  const stopped = checks
    .filter((check) => check.status === status)
    .map(({ name, reasoning }) => `${name}: ${reasoning}`);
  return {
    status,
    reasoning: status === 'PASS' ? 'The guard allows every call.' : stopped.join('\n'),
    checks,
    usage: usageOf(replayed.flatMap(({ judgments }) => judgments)),
  };
}
