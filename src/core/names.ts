import type { Context } from './context.js';
import { ConfigError } from './errors.js';
import { defineJudge, type Judge, type JudgeFunction, type JudgeOptions, named } from './judge.js';

const withDefaultName = new WeakSet<Judge>();

/** `defineJudge` for the package's own judges, whose names the user did not choose and which may therefore clash. */
export function builtInJudge<Needed extends keyof Context = never>(
  name: string,
  fn: JudgeFunction<Needed>,
  options?: JudgeOptions<Needed>,
): Judge {
  const judge = defineJudge(name, fn, options);
  withDefaultName.add(judge);
  return judge;
}

/** The judges, in order, each under a name of its own. Default names get a suffix; a name given twice is an error. */
export function withUniqueNames(judges: readonly Judge[]): Judge[] {
  const taken = new Set<string>();
  for (const { name } of judges.filter((judge) => !withDefaultName.has(judge))) {
    if (taken.has(name)) throw new ConfigError(`Two judges are named "${name}": give each its own name.`);
    taken.add(name);
  }
  return judges.map((judge) => {
    if (!withDefaultName.has(judge)) return judge;
    let name = judge.name;
    for (let suffix = 2; taken.has(name); suffix++) name = `${judge.name}-${suffix}`;
    taken.add(name);
    return name === judge.name ? judge : named(judge, name);
  });
}
