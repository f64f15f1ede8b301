import { type Fact, holds } from '../../../text/facts/fact.js';
import { factsIn } from '../../../text/facts/read.js';
import { scanValueInSteps } from '../../../text/facts/structured.js';
import type { Steps } from '../../../text/steps.js';
import type { Claim } from './claims.js';

/** The amounts and identifiers that a call or a record is about. */
export interface Particulars {
  readonly keys: Set<string>;
  /** Which of `money`, `identifier` and `email` it has at all: what it does not name, it cannot contradict. */
  readonly sorts: Set<string>;
}

export function sortOf({ family, kind }: Fact): string {
  return family === 'money' ? family : kind;
}

export function noParticulars(): Particulars {
  return { keys: new Set(), sorts: new Set() };
}

export function note(particulars: Particulars, fact: Fact): void {
  for (const key of fact.gives) particulars.keys.add(key);
  if (fact.needs.length > 0) particulars.sorts.add(sortOf(fact));
}

export function* particularsOf(value: unknown): Steps<Particulars> {
  const particulars = noParticulars();
  yield* scanValueInSteps(value, (fact) => note(particulars, fact), 1);
  return particulars;
}

/** What a claim pins itself to: its sum of money, and each identifier or recipient. */
export function namedBy(claim: Claim): { amount?: Fact; names: Fact[] } {
  const facts = factsIn(claim.text, 1);
  const amounts = facts.filter((fact) => sortOf(fact) === 'money');
  // A card's last digits say where the money went, which calls seldom state.
  const isName = ({ kind, needs }: Fact): boolean =>
    kind === 'email' || (kind === 'identifier' && !needs[0]?.[0]?.startsWith('tail:'));
  const movesMoney = ['refund', 'credit', 'charge', 'waive'].includes(claim.action);
  return { amount: movesMoney ? amounts[0] : undefined, names: facts.filter(isName) };
}

/** Whether these have the fact, or nothing of its sort. */
export function allows(all: readonly Particulars[], fact: Fact): boolean {
  return all.some(({ keys }) => holds(fact, keys)) || all.every(({ sorts }) => !sorts.has(sortOf(fact)));
}
