import type { Context } from './context.js';
import { ConfigError } from './errors.js';
import { defineJudge, type Judge, type JudgeFunction, type JudgeOptions, named } from './judge.js';

const HAS_DEFAULT_NAME = Symbol('hasDefaultName');

/** `defineJudge` for the package's own judges, whose names the user did not choose and which may therefore clash. */
export function builtInJudge<Needed extends keyof Context = never>(
  name: string,
  fn: JudgeFunction<Needed>,
  options?: JudgeOptions<Needed>,
): Judge {
  // Not enumerable, so that a user's copy, which may have another name, is without it.
  return Object.defineProperty(defineJudge(name, fn, options), HAS_DEFAULT_NAME, { value: true });
}

/** The judges, in order, each under a name of its own. Default names get a suffix; a name given twice is an error. */
export function withUniqueNames(judges: readonly Judge[]): Judge[] {
  const taken = new Set<string>();
  for (const { name } of judges.filter((judge) => !(HAS_DEFAULT_NAME in judge))) {
    if (taken.has(name)) throw new ConfigError(`Two judges are named "${name}": give each its own name.`);
    taken.add(name);
  }
  return judges.map((judge) => {
    if (!(HAS_DEFAULT_NAME in judge)) return judge;
    let name = judge.name;
    for (let suffix = 2; taken.has(name); suffix++) name = `${judge.name}-${suffix}`;
    taken.add(name);
    return name === judge.name ? judge : named(judge, name);
  });
}
