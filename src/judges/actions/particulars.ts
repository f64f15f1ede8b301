// Whether the sums and identifiers in a claim of action are those of the calls. This is form, so no model is asked.
import type { Context, ToolCall } from '../../core/context.js';
import { type Fact, holds } from '../../text/facts/fact.js';
import { canonical } from '../../text/facts/numerals.js';
import { factsInSteps } from '../../text/facts/read.js';
import { scanValueInSteps } from '../../text/facts/structured.js';
import type { Steps } from '../../text/steps.js';
import { objectionsInSteps } from '../rules/facts/objections.js';
import { argumentsOf } from './calls.js';

/** The facts of a call's arguments or its result. What it has none of, it cannot contradict. */
interface Particulars {
  readonly keys: Set<string>;
  readonly kinds: Set<string>;
}

interface ReadCall {
  readonly asked: Particulars;
  readonly answered: Particulars;
}

const ANY_SOURCE = { fromQuestion: ['identifier', 'amount', 'email'], allow: [], placement: false } as const;

/** The sum, identifier or recipient in a claim that none of these calls was made for, or that stands nowhere at all. */
export function* unmatchedFact(claim: string, calls: readonly ToolCall[], context: Context): Steps<Fact | undefined> {
  const facts = (yield* factsInSteps(claim)).filter(({ needs }) => needs.length > 0);
  const sums = facts.filter((fact) => kindOf(fact) === 'money');
  // A card's last digits say where the money went, which calls seldom state.
  const names = facts.filter(
    ({ kind, needs }) => kind === 'email' || (kind === 'identifier' && !needs[0]?.[0]?.startsWith('tail:')),
  );
  if (sums.length + names.length === 0) return undefined;
  const read: ReadCall[] = [];
  for (const call of calls) {
    read.push({ asked: yield* particularsOf(argumentsOf(call)), answered: yield* particularsOf(call.result) });
  }
  const stranger = names.find((name) => read.length > 0 && !read.some((call) => couldBeFor(call, name, names)));
  if (stranger) return stranger;

  const fitting = read.filter((call) => names.length === 0 || names.some((name) => couldBeFor(call, name, names)));
  // A result may also hold a balance or the first price, so the arguments decide where they name a sum.
  const moved = fitting.map(({ asked, answered }) => (asked.kinds.has('money') ? asked : answered));
  const given = [...moved.map(({ keys }) => keys), totalsOf(moved)];
  const isMoved = (sum: Fact): boolean => given.some((keys) => holds(sum, keys));
  if (sums.length > 0 && moved.some(({ kinds }) => kinds.has('money')) && !sums.some(isMoved)) return sums[0];
  const others = [...sums, ...names].filter((fact) => !isMoved(fact) && !read.some((call) => has(call, fact)));
  return (yield* objectionsInSteps(others, context, ANY_SOURCE))[0]?.fact;
}

function kindOf({ family, kind }: Fact): string {
  return family === 'money' ? family : kind;
}

function* particularsOf(value: unknown): Steps<Particulars> {
  const particulars: Particulars = { keys: new Set(), kinds: new Set() };
  yield* scanValueInSteps(value, (fact) => {
    for (const key of fact.gives) particulars.keys.add(key);
    if (fact.needs.length > 0) particulars.kinds.add(kindOf(fact));
  });
  return particulars;
}

function has({ asked, answered }: ReadCall, fact: Fact): boolean {
  return holds(fact, asked.keys) || holds(fact, answered.keys);
}

/** A call was for another thing if it has a name of the very same shape, or its arguments name only others. */
function couldBeFor(call: ReadCall, name: Fact, names: readonly Fact[]): boolean {
  if (has(call, name)) return true;
  const key = name.needs[0]?.[0] ?? '';
  const isAlike = (other: string): boolean => other.length === key.length && other.startsWith(key.slice(0, 3));
  if ([...call.asked.keys, ...call.answered.keys].some(isAlike)) return false;
  return !call.asked.kinds.has(name.kind) || (name.kind === 'identifier' && names.some((other) => has(call, other)));
}

/** The keys of the total of several calls that each moved one sum. */
function totalsOf(moved: readonly Particulars[]): Set<string> {
  const totals = new Map<string, number>();
  for (const { keys } of moved) {
    const sums = [...keys].map((key) => key.split(':')).filter(([unit = '']) => /^(?:money|\$|[A-Z]{3})$/.test(unit));
    if (new Set(sums.map(([, value]) => value)).size !== 1) continue;
    for (const [unit = '', value] of sums) totals.set(unit, (totals.get(unit) ?? 0) + Number(value));
  }
  return new Set([...totals].map(([unit, total]) => `${unit}:${canonical(total)}`));
}
