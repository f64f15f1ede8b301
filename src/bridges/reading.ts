import type { Action, Evidence, Execution } from '../core/context.js';
import { VeridictError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import { NO_USAGE, type Usage } from '../core/usage.js';
import { readFinish } from '../models/finish.js';
import type { Call } from './calls.js';

/** How and why a run stopped short. */
export interface Stop {
  readonly status: Exclude<Execution['status'], 'SUCCESS' | 'UNKNOWN'>;
  readonly problem: string;
}

/** What a framework's result, error or callbacks tell of a run. */
export interface Reading {
  readonly output?: string;
  readonly stop?: Stop;
  /** Absent when the calls cannot be known, which differs from none. */
  readonly calls?: readonly Call[];
  readonly evidence?: readonly Evidence[];
  readonly usage?: Usage;
  /** How many of the first calls were asked for before the run, which resumed them. */
  readonly resumed?: number;
  /** The calls for which the framework has paused the run. */
  readonly paused?: readonly Action[];
}

export const failed = (problem: string): Stop => ({ status: 'FAILED', problem });
export const refused = (problem: string): Stop => ({ status: 'REFUSED', problem });

export const STILL_CALLING = failed('The run ended while the agent was still calling tools: raise its step limit.');
export const AWAITS_APPROVAL = failed('The run is paused until a person approves or answers: resume it, then read it.');
export const MODEL_REFUSED = refused('The model refused, or a content filter stopped it.');

/** The stop that a provider's word for the end of a reply implies. An unknown word is one: the text may be partial. */
export function stopOfFinish(word: unknown): Stop | undefined {
  if (word === 'tool_calls' || word === 'tool_use' || word === 'function_call') return undefined;
  try {
    const finish = readFinish({ id: 'The model' }, word === 'max_output_tokens' ? 'length' : word, NO_USAGE);
    if (finish === 'length') return failed('The answer was cut off at the token limit: raise the limit.');
    return finish === 'refusal' ? MODEL_REFUSED : undefined;
  } catch {
    return failed(`The model stopped before the end of its answer (${JSON.stringify(word)}).`);
  }
}

/** Text as it is, and a structured answer as JSON. */
export function asText(value: unknown): string | undefined {
  return value == null || typeof value === 'string' ? (value ?? undefined) : JSON.stringify(value);
}

/** The fields of a framework's object, or none. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

/** The objects in a framework's list, or none. */
export function recordsOf(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

/** A web page or file that a model cited. Providers give its title and address, not its text. */
export function citation(title: unknown, address: unknown): Evidence[] {
  const text = [title, address].filter((part) => typeof part === 'string' && part !== '').join('\n');
  if (text === '') return [];
  return [typeof address === 'string' ? { id: address, text } : { text }];
}

export function unreadable(expected: string): VeridictError {
  return new VeridictError('invalid_result', `The agent's result cannot be read: give ${expected}.`);
}
