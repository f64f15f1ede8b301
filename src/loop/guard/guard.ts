import type { Action, ToolCall } from '../../core/context.js';
import { withDeadline } from '../../core/deadline.js';
import { type Duration, toMilliseconds } from '../../core/duration.js';
import { ConfigError, messageOf } from '../../core/errors.js';
import type { EvaluateOptions, Judge } from '../../core/judge.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import { judgmentOfThrow } from '../../core/verdict.js';
import { denialIn } from '../../judges/actions/calls.js';
import type { GivenContext } from '../../text/conversation/context.js';
import { readConversation } from '../../text/conversation/read.js';
import { reportsError } from '../../text/conversation/results.js';
import { toRequest } from '../request.js';
import { toAction } from './action.js';
import { withApproval } from './approval.js';
import { type Approver, type AskApproval, requireApprover } from './approver.js';
import { type ActionCheck, checkOf, type GuardedTools, guardedTools, judgeAction, type ToolRules } from './check.js';
import { leadUpTo } from './lead-up.js';
import { replayCalls, trajectoryJudge } from './replay.js';
import { type Checker, Session } from './session.js';
import { type Wrapped, wrapTools } from './wrap.js';

export interface ActionGuardOptions {
  /** Who decides held calls. Without one, a held call never runs. */
  readonly approver?: Approver | AskApproval;
  /** For judging one call. A call that misses it is denied. Default: only the judges' own. */
  readonly timeout?: Duration;
  /** Whether a call that did not throw failed all the same. It replaces the test for `{ error }` and its like. */
  readonly toolFailed?: (call: ToolCall) => boolean;
  /** Told of each check, for your logs. */
  readonly onCheck?: (check: ActionCheck) => unknown;
}

export interface CheckOptions extends EvaluateOptions {
  /** The agent is revising its answer, so a second call of a tool that writes goes to a person. */
  readonly revision?: boolean;
  /** The `id` under which this call was held. If a person has approved it, the approval is used up. */
  readonly approval?: string;
}

/** Judges tool calls before they run. One guard serves any number of runs at once. */
export interface ActionGuard {
  /**
   * Decides one call, which you then run only on `ALLOW`. Its `id` tells it from an equal one in the context's last
   * turn. Rejects only for a malformed action or context.
   */
  check(
    action: Action & { readonly id?: string },
    context?: GivenContext,
    options?: CheckOptions,
  ): Promise<ActionCheck>;
  /** Guarded copies of plain functions, or of the tools of the AI SDK, LangChain.js or the OpenAI Agents SDK. */
  wrap<const Tools extends object>(tools: Tools): Wrapped<Tools>;
  /** Makes all wrapped tools that `work` calls one run with this context. The loop does that by itself. */
  run<Result>(context: GivenContext, work: () => Result): Result;
  /** What the guard would have made of each call in a log of messages, or in a context. Nothing runs. */
  replay(log: readonly unknown[] | GivenContext, options?: EvaluateOptions): Promise<ActionCheck[]>;
  /** The same as a judge, which fails a trajectory in which the guard would have stopped a call. */
  readonly judge: Judge;
  /** @internal */
  readonly tools: GuardedTools;
  /** @internal */
  readonly approver?: Approver | AskApproval;
}

/**
 * A guard for an agent's tools. A tool that is not listed is denied, and a write that succeeded is not run twice.
 *
 * @example
 * const guard = actionGuard({ lookup_order: { readOnly: true }, issue_refund: { mandatory: [argumentsGrounded()] } });
 * const agent = new ToolLoopAgent({ model, tools: guard.wrap(tools) });
 */
export function actionGuard(rules: Readonly<Record<string, ToolRules>>, options: ActionGuardOptions = {}): ActionGuard {
  return guardOf(guardedTools(rules), options);
}

/** A guard of rules that are already checked. */
export function guardOf(tools: GuardedTools, options: ActionGuardOptions): ActionGuard {
  requireKnownOptions('actionGuard()', options, ['approver', 'timeout', 'toolFailed', 'onCheck']);
  requireApprover(options.approver);
  for (const key of ['toolFailed', 'onCheck'] as const) {
    if (options[key] !== undefined && typeof options[key] !== 'function') {
      throw new ConfigError(`${key} of actionGuard() must be a function.`);
    }
  }
  const { approver, toolFailed, onCheck } = options;
  const timeoutMs = options.timeout === undefined ? undefined : toMilliseconds(options.timeout);
  const checker: Checker = {
    tools,
    async check(action, context, { signal = new AbortController().signal, revised, ...terms }) {
      const judged = await withDeadline((inner) => judgeAction(tools, action, context, { signal: inner, revised }), {
        what: 'The guard',
        timeoutMs,
        signal,
      }).catch((thrown: unknown) =>
        checkOf(action, 'judge_error', 'This call could not be checked.', [judgmentOfThrow('guard', thrown)]),
      );
      const check = await withApproval(judged, context, { ...terms, approver: approver ?? terms.approver, signal });
      (async () => onCheck?.(check))().catch((thrown: unknown) =>
        process.emitWarning(`An onCheck listener threw: ${messageOf(thrown)}`, 'VeridictWarning'),
      );
      return check;
    },
    failed(call) {
      if (denialIn(call.result)) return true;
      try {
        return toolFailed ? Boolean(toolFailed(call)) : reportsError(call, tools.get(call.name)?.readOnly);
      } catch {
        // A write that counted as failed could run again, and a look-up that counted as good would bear things out.
        return tools.get(call.name)?.readOnly === true;
      }
    },
  };
  const runs = new WeakMap<object, Session>();
  return {
    tools,
    approver,
    judge: trajectoryJudge(tools),
    async check(action, context = {}, checkOptions = {}) {
      requireKnownOptions('check()', checkOptions, ['signal', 'revision', 'approval']);
      const { revision = false, ...rest } = checkOptions;
      requireChoice('revision of check()', revision, [true, false]);
      const proposed = toAction(action);
      const checked = leadUpTo({ ...proposed, id: action.id }, context, checker.failed);
      return checker.check(proposed, checked, { ...rest, revised: revision ? checked.toolCalls : [] });
    },
    wrap: <Tools extends object>(given: Tools) => wrapTools(checker, given, runs) as Wrapped<Tools>,
    run: (context, work) => new Session(toRequest(context, 'guard.run()')).enter(work),
    async replay(log, { signal = new AbortController().signal } = {}) {
      if (!Array.isArray(log)) return replayCalls(tools, toRequest(log as GivenContext, 'replay()'), signal);
      return replayCalls(tools, { conversation: readConversation(log, { toolFailed: checker.failed }) }, signal);
    },
  };
}

export function requireGuard(value: unknown): asserts value is ActionGuard | undefined {
  if (value === undefined || (isRecord(value) && value.tools instanceof Map)) return;
  throw new ConfigError('actions must be a guard: pass what actionGuard() gives.');
}
