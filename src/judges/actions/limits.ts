import type { Action, ToolCall } from '../../core/context.js';
import { ConfigError, requireWholeNumber } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { requireKnownOptions } from '../../core/options.js';
import { quote } from '../../text/quoting.js';
import { fail, pass, toTexts } from '../rules/rule.js';
import { argumentsOf, mayHaveActed, requireName, valuesAt } from './calls.js';

export interface LimitOptions {
  /** Other tools whose calls count towards the same limit. */
  readonly tools?: readonly string[];
}

/** Passes while the proposed call is at most the `max`th of its tool in the run. Calls that failed do not count. */
export function maxCalls(max: number, options: LimitOptions = {}): Judge {
  requireWholeNumber('The limit of maxCalls()', max, 0);
  const tools = toolsOf('maxCalls()', options);
  return builtInJudge(
    'max-calls',
    ({ action, toolCalls = [] }) => {
      const made = counted(action, toolCalls, tools).length;
      if (made < max) return pass(`This is call ${made + 1} of at most ${max}.`);
      return fail(`The limit of ${max} such ${max === 1 ? 'call' : 'calls'} in a run is reached.`);
    },
    { requires: ['action'], cost: 'free', fingerprint: fingerprintOf('max-calls', max, tools) },
  );
}

/**
 * Passes while an argument, summed over the proposed call and its tool's earlier ones, is at most `max`. The argument
 * may be a dotted path, which also leads through lists.
 *
 * @example maxTotal('amount', 200)
 */
export function maxTotal(argument: string, max: number, options: LimitOptions = {}): Judge {
  requireName('The argument of maxTotal()', argument);
  if (!(Number.isFinite(max) && max >= 0))
    throw new ConfigError('The limit of maxTotal() must be a number of at least 0.');
  const tools = toolsOf('maxTotal()', options);
  const sumOf = (call: Action): number =>
    valuesAt(argumentsOf(call), argument)
      .flat()
      .reduce<number>((sum, value) => sum + amountOf(value), 0);
  return builtInJudge(
    'max-total',
    ({ action, toolCalls = [] }) => {
      const own = sumOf(action);
      if (Number.isNaN(own)) return fail(`The argument ${quote(argument)} must be a number of at least 0.`);
      const before = counted(action, toolCalls, tools).reduce((sum, call) => sum + sumOf(call), 0);
      if (Number.isNaN(before)) {
        return {
          status: 'ABSTAIN',
          reasoning: `An earlier call has no ${quote(argument)}, so the total is not known.`,
        };
      }
      // Else 0.1 + 0.2 would exceed 0.3.
      const total = Number((before + own).toPrecision(15));
      if (total <= max) return pass(`The total of ${quote(argument)} comes to ${total}, of at most ${max}.`);
      return fail(
        `This call would bring the total of ${quote(argument)} in the run to ${total}, above the limit of ${max}.`,
      );
    },
    { requires: ['action'], cost: 'free', fingerprint: fingerprintOf('max-total', argument, max, tools) },
  );
}

function toolsOf(what: string, options: LimitOptions): string[] {
  requireKnownOptions(what, options, ['tools']);
  return toTexts(`tools of ${what}`, options.tools ?? []).sort();
}

function counted(action: Action, calls: readonly ToolCall[], tools: readonly string[]): ToolCall[] {
  return calls.filter((call) => (call.name === action.name || tools.includes(call.name)) && mayHaveActed(call));
}

/** A negative amount is none, since it would make room under the limit. */
function amountOf(value: unknown): number {
  if (typeof value === 'string' && /^\d+(?:\.\d+)?$/.test(value)) return Number(value);
  return typeof value === 'number' && value >= 0 ? value : Number.NaN;
}
