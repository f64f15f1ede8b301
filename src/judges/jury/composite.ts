import type { Context } from '../../core/context.js';
import { withDeadline } from '../../core/deadline.js';
import { type Duration, toMilliseconds } from '../../core/duration.js';
import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { streamJudgesOf } from '../../core/incremental.js';
import {
  COSTS,
  type Judge,
  type JudgeTraits,
  lineageOf,
  named,
  requireJudge,
  type StreamJudges,
} from '../../core/judge.js';
import { type Judgment, usageOf, type Verdict } from '../../core/judgment.js';
import { builtInJudge, withUniqueNames } from '../../core/names.js';
import { judgmentOfThrow } from '../../core/verdict.js';
import { plainVerdict } from './explain.js';
import { askMember } from './turns.js';

export type Ask = (member: Judge) => Promise<Judgment>;

export interface Composite {
  readonly name: string;
  readonly members: readonly Judge[];
  /** All that decides the verdict, the members' fingerprints included. Absent if some of it cannot be hashed. */
  readonly structure: readonly unknown[] | undefined;
  readonly timeout?: Duration;
  /** The members whose failure no other can outweigh. A stream asks these early, even if others must wait for the end. */
  readonly necessary?: readonly Judge[];
  /** Where the members' traits do not decide it. */
  readonly incremental?: boolean;
  /** The same judge, with what `first` gives in the place of each member. */
  remake?(first: (member: Judge) => Judge): Judge;
  /** Asks the members that have to be asked. */
  gather(ask: Ask): Promise<Judgment[]>;
  /** The verdict on what was gathered, which becomes its `checks` unless the verdict has its own. */
  conclude(checks: readonly Judgment[]): Verdict;
}

/** A judge made of judges. A missed deadline is `ERROR`, and still shows what the members had found by then. */
export function compositeJudge(composite: Composite): Judge {
  const { name, members, structure, timeout, gather, conclude } = composite;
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
  const incremental = composite.incremental ?? incrementalOf(composite);
  return builtInJudge(name, evaluate, {
    ...combinedTraits(members, structure),
    incremental: incremental || undefined,
    lineage: composite.remake && lineageOf(members, composite.remake),
  });
}

/** A composite judges a beginning by its own rule if all its members can, and otherwise by the necessary ones that can. */
function incrementalOf(composite: Composite): JudgeTraits['incremental'] {
  const { members, necessary = [] } = composite;
  if (members.every((member) => member.incremental === true)) return true;
  const byOwnRule = members.every((member) => member.incremental);
  const early = necessary.filter((member) => member.incremental);
  if (!byOwnRule && early.length === 0) return false;
  return () => {
    const parts = new Map(members.map((member) => [member, streamJudgesOf(member)]));
    const withParts = (base: Composite, pick: (made: StreamJudges) => Judge): Judge => {
      const standIn = (member: Judge): Judge => {
        const made = parts.get(member);
        return made ? named(pick(made), member.name) : member;
      };
      return compositeJudge({
        ...base,
        incremental: false,
        gather: (ask) => base.gather((member) => ask(standIn(member))),
      });
    };
    const isComplete = byOwnRule && [...parts.values()].every((made) => !made?.whole);
    return {
      beginning: withParts(byOwnRule ? composite : conjunction(composite.name, early), (made) => made.beginning),
      whole: isComplete ? undefined : withParts(composite, (made) => made.whole ?? made.beginning),
    };
  };
}

/** Asks in order, up to the first member that does not pass, and takes that one's status. */
export function conjunction(name: string, members: readonly Judge[]): Composite {
  return {
    name,
    members,
    necessary: members,
    structure: ['all-of', members.map((member) => member.fingerprint)],
    remake: (first) => compositeJudge(conjunction(name, members.map(first))),
    gather: (ask) => askInOrder(members, ask, ({ status }) => status !== 'PASS'),
    conclude(checks) {
      const stop = checks.find(({ status }) => status !== 'PASS');
      return stop ? plainVerdict(stop.status, stop.reasoning, stop.code) : plainVerdict('PASS', 'Every check passed.');
    },
  };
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
