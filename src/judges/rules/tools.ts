import type { ToolCall } from '../../core/context.js';
import { ConfigError, messageOf } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import { copyJson, readJson } from '../../text/json.js';
import { firstFew, quote, quoteAll, shorten } from '../../text/quoting.js';
import { fail, pass, toTexts } from './rule.js';

export interface ToolCalledOptions {
  /** What the call's arguments must include. Objects may have more fields; lists and scalars must be equal. */
  readonly arguments?: unknown;
}

/** Passes when no tool call failed, which includes a run that made none. */
export function toolsSucceeded(): Judge {
  return builtInJudge(
    'tools-succeeded',
    ({ toolCalls }) => {
      const failed = toolCalls.filter((call) => !call.ok);
      if (failed.length === 0) return pass(toolCalls.length > 0 ? 'Every tool call succeeded.' : 'No tool was called.');
      return fail(`Every tool call must succeed, but ${firstFew(failed.map(describeFailure)).join('; ')}.`);
    },
    { requires: ['toolCalls'], cost: 'free', fingerprint: fingerprintOf('tools-succeeded') },
  );
}

/** Passes when the tool was called successfully, and with these arguments if any are given. */
export function toolCalled(name: string, options: ToolCalledOptions = {}): Judge {
  if (typeof name !== 'string' || name === '') throw new ConfigError("toolCalled() needs a tool's name.");
  requireKnownOptions('toolCalled()', options, ['arguments']);
  const wanted =
    options.arguments === undefined ? undefined : copyJson('The arguments of toolCalled()', options.arguments);
  const tool = `${quote(name)}${wanted === undefined ? '' : ` with the arguments ${JSON.stringify(wanted)}`}`;
  return builtInJudge(
    'tool-called',
    ({ toolCalls }) => {
      const calls = toolCalls.filter((call) => call.name === name);
      const fitting = calls.filter((call) => wanted === undefined || hasArguments(call, wanted));
      if (fitting.some((call) => call.ok)) return pass(`The call to ${tool} succeeded.`);
      const [failed, other] = [fitting.at(-1), calls.at(-1)];
      if (failed) return fail(`Make a successful call to ${tool}: ${describeFailure(failed)}.`);
      if (other) return fail(`Call the tool ${tool}: it was last called with ${show(other.arguments ?? {})}.`);
      return fail(`Call the tool ${tool}: it was never called.`);
    },
    { requires: ['toolCalls'], cost: 'free', fingerprint: fingerprintOf('tool-called', name, { arguments: wanted }) },
  );
}

/** Passes when every call, successful or not, went to one of these tools. An empty list allows none. */
export function onlyTools(names: readonly string[]): Judge {
  const allowed = toTexts('onlyTools()', names).sort();
  const rule = allowed.length > 0 ? `Use only ${quoteAll(allowed)}` : 'Use no tool';
  return builtInJudge(
    'only-tools',
    ({ toolCalls }) => {
      const others = [...new Set(toolCalls.map((call) => call.name))].filter((name) => !allowed.includes(name));
      return others.length === 0
        ? pass('No tool outside the allowed list was called.')
        : fail(`${rule}: calling ${firstFew(others.map(quote)).join(', ')} is not allowed.`);
    },
    { requires: ['toolCalls'], cost: 'free', fingerprint: fingerprintOf('only-tools', allowed) },
  );
}

/** Whether a call's arguments include these. */
export function hasArguments(call: ToolCall, wanted: unknown): boolean {
  if (includes(call.arguments ?? {}, wanted)) return true;
  // OpenAI's protocol carries arguments as JSON text.
  const reading = typeof call.arguments === 'string' && readJson(call.arguments, { uniqueKeys: true });
  return reading && 'value' in reading && includes(reading.value, wanted);
}

function includes(actual: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted)) {
    return Array.isArray(actual) && actual.length === wanted.length && wanted.every((w, i) => includes(actual[i], w));
  }
  if (!isRecord(wanted)) return actual === wanted;
  if (!isRecord(actual)) return false;
  return Object.entries(wanted).every(([key, field]) => Object.hasOwn(actual, key) && includes(actual[key], field));
}

function describeFailure({ name, result }: ToolCall): string {
  return `${quote(name)} failed${result == null ? '' : ` with ${show(result)}`}`;
}

function show(value: unknown): string {
  try {
    return shorten(JSON.stringify(value instanceof Error ? messageOf(value) : value));
  } catch {
    return 'a value that cannot be printed';
  }
}
