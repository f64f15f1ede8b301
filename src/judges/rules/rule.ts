import { ConfigError } from '../../core/errors.js';
import type { Verdict } from '../../core/judgment.js';

/** The verdict of a rule that held. */
export function pass(reasoning: string): Verdict {
  return { status: 'PASS', reasoning, score: { kind: 'boolean', value: true } };
}

/** The verdict of a rule that was broken. The reasoning is the generator's feedback, so it says what to fix. */
export function fail(reasoning: string): Verdict {
  return { status: 'FAIL', reasoning, score: { kind: 'boolean', value: false } };
}

/** One string or a list of them as a new list without repeats. Throws `ConfigError` for anything else. */
export function toTexts(what: string, given: string | readonly string[]): string[] {
  const texts: unknown[] = Array.isArray(given) ? Array.from(given) : [given];
  if (!texts.every((text): text is string => typeof text === 'string' && text !== '')) {
    throw new ConfigError(`${what} needs a string or a list of strings, none of them empty.`);
  }
  return [...new Set(texts)];
}
