import type { Context } from '../../core/context.js';
import { withDeadline } from '../../core/deadline.js';
import { type Duration, toMilliseconds } from '../../core/duration.js';
import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { COSTS, type Judge, type JudgeTraits, requireJudge } from '../../core/judge.js';
import { type Judgment, usageOf, type Verdict } from '../../core/judgment.js';
import { builtInJudge, withUniqueNames } from '../../core/names.js';
import { judgmentOfThrow } from '../../core/verdict.js';
import { askMember } from './turns.js';

export type Ask = (member: Judge) => Promise<Judgment>;

export interface Composite {
  readonly name: string;
  readonly members: readonly Judge[];
  /** All that decides the verdict, the members' fingerprints included. Absent if some of it cannot be hashed. */
  readonly structure: readonly unknown[] | undefined;
  readonly timeout?: Duration;
  /** Asks the members that have to be asked. */
  gather(ask: Ask): Promise<Judgment[]>;
  /** The verdict on what was gathered, which becomes its `checks` unless the verdict has its own. */
  conclude(checks: readonly Judgment[]): Verdict;
}

/** A judge made of judges. A missed deadline is `ERROR`, and still shows what the members had found by then. */
export function compositeJudge({ name, members, structure, timeout, gather, conclude }: Composite): Judge {
  const timeoutMs = timeout === undefined ? undefined : toMilliseconds(timeout, `The timeout of the ${name}`);

  async function evaluate(context: Context, { signal }: { readonly signal: AbortSignal }): Promise<Verdict> {
    let gathering: Promise<Judgment[]> = Promise.resolve([]);
    const start = (inner: AbortSignal): Promise<Judgment[]> => {
      gathering = gather((member) => askMember(member, context, inner));
      return gathering;
    };
    const verdict = await withDeadline(start, { what: `The ${name}`, timeoutMs, signal }).then(
      conclude,
      (thrown: unknown): Verdict => ({ ...judgmentOfThrow(name, thrown), checks: undefined }),
    );
    // After an abort this settles at once, as every member is asked under the same signal.
    const checks = await gathering;
    const usage = usageOf(checks);
    const spent = usage.inputTokens + usage.outputTokens > 0;
    return { ...verdict, checks: verdict.checks ?? checks, usage: spent ? usage : undefined };
  }
  return builtInJudge(name, evaluate, combinedTraits(members, structure));
}

/** The dearest cost, every model, and a fingerprint if the structure and all the members can be hashed. */
export function combinedTraits(members: readonly Judge[], structure: readonly unknown[] | undefined): JudgeTraits {
  const models = [...new Set(members.flatMap((member) => member.models ?? []))];
  const hashable = structure !== undefined && members.every((member) => member.fingerprint);
  return {
    cost: COSTS.findLast((cost) => members.some((member) => member.cost === cost)) ?? 'free',
    models: models.length > 0 ? models : undefined,
    fingerprint: hashable ? fingerprintOf(structure) : undefined,
  };
}

/** Checks the judges given to `call`, and gives each a name of its own. */
export function toMembers(call: string, judges: readonly unknown[]): Judge[] {
  if (judges.length === 0) throw new ConfigError(`${call} needs at least one judge.`);
  return withUniqueNames(
    Array.from(judges, (judge, index) => {
      requireJudge(judge, `Member ${index + 1} of ${call}`);
      return judge;
    }),
  );
}

/** Asks one member after another, up to the first whose judgment `ends` the round. */
export async function askInOrder(
  members: readonly Judge[],
  ask: Ask,
  ends: (judgment: Judgment, index: number) => boolean = () => false,
): Promise<Judgment[]> {
  const checks: Judgment[] = [];
  for (const [index, member] of members.entries()) {
    const judgment = await ask(member);
    checks.push(judgment);
    if (ends(judgment, index)) break;
  }
  return checks;
}
