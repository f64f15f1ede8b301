import type { ExpectedToolCall, ToolCall } from '../../core/context.js';
import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import { isGetter, UNANSWERED } from '../../text/conversation/results.js';
import { firstFew, quote } from '../../text/quoting.js';
import { fail, pass, toTexts } from '../rules/rule.js';
import { hasArguments } from '../rules/tools.js';

export const CALL_ORDERS = ['any', 'strict'] as const;

export interface ToolsMatchExpectedOptions {
  /** `strict` or `true` wants the expected calls in their order. Other calls may stand between them. Default: `any`. */
  readonly order?: boolean | (typeof CALL_ORDERS)[number];
  /**
   * The only tools that may be called beyond what is expected. Without it any tool may, with two exceptions that spare
   * look-ups such as `get_order`: an expected tool is not called more often, and an empty list expects no call.
   */
  readonly allow?: readonly string[];
}

/** Pairing is quadratic. */
const MAX_CALLS = 1000;

/**
 * Passes when each of `context.expectedToolCalls` has a call of its own, with at least those arguments. A call that
 * failed does not count. A miss ends the run, since a revision that is told of it would only copy the calls.
 *
 * @example toolsMatchExpected({ order: 'strict', allow: ['lookup_order'] })
 */
export function toolsMatchExpected(options: ToolsMatchExpectedOptions = {}): Judge {
  requireKnownOptions('toolsMatchExpected()', options, ['order', 'allow']);
  requireChoice('The order of toolsMatchExpected()', options.order ?? false, [...CALL_ORDERS, true, false]);
  const inOrder = options.order === true || options.order === 'strict';
  const allow = options.allow && toTexts('allow of toolsMatchExpected()', options.allow).sort();
  return builtInJudge(
    'tools-match-expected',
    ({ toolCalls, expectedToolCalls: expected }) => {
      if (Math.max(toolCalls.length, expected.length) > MAX_CALLS) {
        throw new ConfigError(`toolsMatchExpected() compares at most ${MAX_CALLS} calls: split the row.`);
      }
      // A test of which tool a model picks stops before the result.
      const made = toolCalls.filter(({ ok, result }) => ok || result === UNANSWERED);
      const candidates = expected.map((wanted) => made.flatMap((call, at) => (fits(call, wanted) ? at : [])));
      const partners = paired(candidates);
      const found = new Set(partners.values());
      const missing = expected.filter((_, at) => !found.has(at));
      const isUnwanted = ({ name }: ToolCall): boolean =>
        allow
          ? !allow.includes(name)
          : !isGetter(name) && (expected.length === 0 || expected.some((wanted) => wanted.name === name));
      const spare = made.filter((_, at) => !partners.has(at));
      const unwanted = spare.filter((call) => isUnwanted(call) && !missing.some(({ name }) => name === call.name));
      const problems = [
        ...missing.map((wanted) => missOf(wanted, spare, toolCalls)),
        ...unwanted.map(({ name }) => `a call to ${quote(name)} was not expected`),
      ];
      if (problems.length === 0 && inOrder && !isInOrder(candidates)) problems.push('they were made in another order');
      if (problems.length === 0) return pass('The tool calls are the expected ones.');
      const listed = firstFew([...new Set(problems)], 5).join('; ');
      return { ...fail(`The tool calls are not the expected ones: ${listed}.`), onFail: 'reject' };
    },
    {
      requires: ['toolCalls', 'expectedToolCalls'],
      cost: 'free',
      fingerprint: fingerprintOf('tools-match-expected', inOrder, allow),
    },
  );
}

function fits(call: ToolCall, wanted: ExpectedToolCall): boolean {
  return call.name === wanted.name && (wanted.arguments == null || hasArguments(call, wanted.arguments));
}

/** Each call's expectation. A loose expectation gives up a call that a stricter one needs. */
function paired(candidates: readonly (readonly number[])[]): Map<number, number> {
  const partners = new Map<number, number>();
  function place(wanted: number, tried: Set<number>): boolean {
    const own = candidates[wanted] ?? [];
    const call =
      own.find((at) => !partners.has(at)) ??
      own.find((at) => !tried.has(at) && place(partners.get(at) as number, tried.add(at)));
    if (call !== undefined) partners.set(call, wanted);
    return call !== undefined;
  }
  for (const wanted of candidates.keys()) place(wanted, new Set());
  return partners;
}

function isInOrder(candidates: readonly (readonly number[])[]): boolean {
  const last = candidates.reduce((after, own) => own.find((at) => at > after) ?? Number.POSITIVE_INFINITY, -1);
  return Number.isFinite(last);
}

function missOf(wanted: ExpectedToolCall, spare: readonly ToolCall[], all: readonly ToolCall[]): string {
  const tool = quote(wanted.name);
  if (all.some((call) => !call.ok && call.result !== UNANSWERED && fits(call, wanted)))
    return `the call to ${tool} failed`;
  const near = spare.find(({ name }) => name === wanted.name);
  if (!near) return `a call to ${tool} is missing`;
  const keys = Object.entries(isRecord(wanted.arguments) ? wanted.arguments : {})
    .filter(([key, value]) => !hasArguments(near, { [key]: value }))
    .map(([key]) => quote(key));
  return `${tool} was called with other arguments${keys.length > 0 ? ` (${firstFew(keys, 5).join(', ')})` : ''}`;
}
