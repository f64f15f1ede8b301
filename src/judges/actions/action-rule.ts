import type { Action, Context, ToolCall } from '../../core/context.js';
import { ConfigError } from '../../core/errors.js';
import { defineJudge, type Judge } from '../../core/judge.js';
import { parsedValue } from '../../text/conversation/results.js';
import { fail, pass } from '../rules/rule.js';
import { callFirst, latestCall } from './called-before.js';
import { argumentsOf } from './calls.js';

/** What a rule sees beside the arguments: the context, and a short way to earlier results. */
export interface ActionRuleContext extends Context {
  readonly action: Action;
  readonly toolCalls: readonly ToolCall[];
  /**
   * The result of the latest successful call of `tool` that had these arguments. If there is none, the rule fails and
   * the agent is told to make that call first.
   */
  resultOf<Result = Record<string, unknown>>(tool: string, args?: Readonly<Record<string, unknown>>): Result;
}

class NotCalled extends Error {}

/**
 * A rule of your own for a proposed call. It returns `true` to pass, or the words that tell the agent why not.
 *
 * @example
 * actionRule('fare', ({ id }, { resultOf }) => resultOf('get_booking', { id }).fare !== 'basic' || 'A basic fare allows no change.')
 */
export function actionRule<Args = Record<string, unknown>>(
  name: string,
  rule: (args: Args, context: ActionRuleContext) => boolean | string | PromiseLike<boolean | string>,
): Judge {
  if (typeof rule !== 'function') throw new ConfigError('actionRule() needs a name and a function.');
  return defineJudge(
    name,
    async (context) => {
      const { action, toolCalls = [] } = context;
      const resultOf = <Result>(tool: string, args: Readonly<Record<string, unknown>> = {}): Result => {
        const wanted = Object.entries(args).map(([path, value]) => [path, [value]] as const);
        const call = latestCall(toolCalls, tool, wanted);
        if (!call) throw new NotCalled(callFirst(tool, wanted));
        return parsedValue(call.result) as Result;
      };
      try {
        const verdict = await rule(argumentsOf(action) as Args, { ...context, toolCalls, resultOf });
        if (verdict === true) return pass('The rule holds.');
        if (verdict === false || typeof verdict === 'string') return fail(verdict || 'The call breaks this rule.');
        return { status: 'ERROR', code: 'invalid_verdict', reasoning: 'The rule must return true, false or a reason.' };
      } catch (thrown) {
        if (thrown instanceof NotCalled) return fail(thrown.message);
        throw thrown;
      }
    },
    { requires: ['action'] },
  );
}
