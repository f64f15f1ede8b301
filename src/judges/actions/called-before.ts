import type { ToolCall } from '../../core/context.js';
import { ConfigError } from '../../core/errors.js';
import { canonicalJson, fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import { parsedValue } from '../../text/conversation/results.js';
import { quote, shorten } from '../../text/quoting.js';
import { fail, pass, toTexts } from '../rules/rule.js';
import type { OutputSchema } from '../rules/schema.js';
import { compileStrictly } from './arguments-match.js';
import { argumentsOf, requireName, valuesAt } from './calls.js';

export interface CalledBeforeOptions {
  /** Arguments that both calls must share, such as `['order_id']`. `{ order_id: 'id' }` gives the earlier call's name for one. */
  readonly same?: string | readonly string[] | Readonly<Record<string, string>>;
  /** A schema that the result of the latest such call must fit. */
  readonly result?: OutputSchema;
}

/**
 * Passes when `tool` was called successfully before the proposed call.
 *
 * @example calledBefore('lookup_order', { same: ['order_id'], result: { properties: { status: { const: 'delivered' } }, required: ['status'] } })
 */
export function calledBefore(tool: string, options: CalledBeforeOptions = {}): Judge {
  requireName('The tool of calledBefore()', tool);
  requireKnownOptions('calledBefore()', options, ['same', 'result']);
  const pairs = pairsOf(options.same ?? []);
  const schema = options.result === undefined ? undefined : compileStrictly(options.result);
  return builtInJudge(
    'called-before',
    async ({ action, toolCalls = [] }) => {
      const wanted = pairs.map(([own, earlier]) => [earlier, valuesAt(argumentsOf(action), own)] as const);
      const missing = pairs.find((_, at) => wanted[at]?.[1].includes(undefined));
      if (missing) return fail(`The call needs the argument ${quote(missing[0])}.`);
      const earlier = latestCall(toolCalls, tool, wanted);
      if (!earlier) return fail(callFirst(tool, wanted));
      const reading = await schema?.read(JSON.stringify(parsedValue(earlier.result) ?? null));
      if (!reading || 'value' in reading) return pass(`${quote(tool)} was called before.`);
      return fail(`The result of ${quote(tool)} does not allow this call: ${reading.problems.join('; ')}.`);
    },
    {
      requires: ['action'],
      cost: 'free',
      fingerprint:
        schema && !schema.fingerprint ? undefined : fingerprintOf('called-before', tool, pairs, schema?.fingerprint),
    },
  );
}

/** Paths in a call's arguments, each with the values that must stand there. */
export type Wanted = readonly (readonly [string, readonly unknown[]])[];

/** The latest successful call of a tool with these arguments. */
export function latestCall(calls: readonly ToolCall[], tool: string, wanted: Wanted): ToolCall | undefined {
  const fits = (call: ToolCall): boolean =>
    wanted.every(([path, values]) => canonicalJson(valuesAt(argumentsOf(call), path)) === canonicalJson(values));
  return calls.findLast((call) => call.name === tool && call.ok && fits(call));
}

export function callFirst(tool: string, wanted: Wanted): string {
  const given = wanted.map(([path, values]) => `${path} ${shorten(values.map(canonicalJson).join(', '))}`);
  return `Call ${quote(tool)}${given.length > 0 ? ` with ${given.join(' and ')}` : ''} first, and wait for its result.`;
}

function pairsOf(same: NonNullable<CalledBeforeOptions['same']>): [string, string][] {
  if (!isRecord(same)) return toTexts('same of calledBefore()', same as string[]).map((path) => [path, path]);
  const pairs = Object.entries(same as Record<string, string>);
  if (pairs.every(([, earlier]) => typeof earlier === 'string' && earlier !== '')) return pairs;
  throw new ConfigError('same of calledBefore() must give, for each argument, its name in the earlier call.');
}
