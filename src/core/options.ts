import { ConfigError } from './errors.js';
import { isRecord } from './record.js';

/** Throws `ConfigError` unless `options` is an object with only these keys: a misspelt one must not weaken a check. */
export function requireKnownOptions(what: string, options: unknown, known: readonly string[]): void {
  if (!isRecord(options)) throw new ConfigError(`${what} takes its options as an object: { ${known.join(', ')} }.`);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new ConfigError(`${what} has no option "${unknown}": use ${known.join(', ')}.`);
}

/** Throws `ConfigError` unless `value` is one of `choices`. */
export function requireChoice(what: string, value: unknown, choices: readonly (string | boolean)[]): void {
  if (!choices.includes(value as string | boolean)) {
    throw new ConfigError(`${what} must be one of ${choices.map((choice) => JSON.stringify(choice)).join(', ')}.`);
  }
}
