import { ConfigError } from '../../core/errors.js';
import type { Verdict } from '../../core/judgment.js';
import { requireChoice } from '../../core/options.js';
import { firstFew } from '../../text/quoting.js';
import { fail, toTexts } from './rule.js';

/** A fault at one place in the output. */
export interface Finding {
  readonly name: string;
  readonly reasoning: string;
  readonly span: { readonly start: number; readonly end: number };
}

const MOST_CHECKS = 100;

/** A failure with one check for each fault, up to a limit, since the judged output decides how many there are. */
export function failWith<Fault>(faults: readonly Fault[], describe: (fault: Fault) => Finding): Verdict {
  const findings = faults.slice(0, MOST_CHECKS).map(describe);
  const reasons = firstFew([...new Set(findings.map(({ reasoning }) => reasoning))]);
  if (faults.length > MOST_CHECKS) reasons.push(`(${faults.length} findings in all.)`);
  return {
    ...fail(reasons.join(' ')),
    checks: findings.map(({ name, reasoning, span }) => ({ ...fail(reasoning), name, span })),
  };
}

/** The chosen kinds, in the order of `known`. Throws `ConfigError` for an unknown one, or for fewer than `least`. */
export function toKinds<Kind extends string>(
  what: string,
  given: readonly Kind[],
  known: readonly Kind[],
  least: 0 | 1 = 1,
): Kind[] {
  const chosen = toTexts(what, given);
  for (const kind of chosen) requireChoice(`Each of ${what}`, kind, known);
  if (chosen.length < least) throw new ConfigError(`${what} needs at least one kind: leave it out to check them all.`);
  return known.filter((kind) => chosen.includes(kind));
}
