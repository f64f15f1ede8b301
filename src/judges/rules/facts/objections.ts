import { type Context, evidenceTexts } from '../../../core/context.js';
import { watchRelativeDays } from '../../../text/facts/dates.js';
import { type Fact, type FactKind, holds, type Revision } from '../../../text/facts/fact.js';
import { scanText } from '../../../text/facts/read.js';
import { watchRoundings } from '../../../text/facts/rounding.js';
import { scanValueInSteps } from '../../../text/facts/structured.js';
import { atOnce, each, mapped, matchesOf, type Steps } from '../../../text/steps.js';
import { watchPlacement } from './placement.js';

export interface Authority {
  readonly fromQuestion: readonly FactKind[];
  readonly allow: readonly string[];
  readonly placement: boolean;
}

/** A fact that the sources do not bear out. */
export interface Objection {
  readonly fact: Fact;
  readonly cause: 'absent' | 'from the user' | 'misplaced';
  /** What the sources have in its place. */
  readonly instead: readonly string[];
}

/** A longer list would only invite another guess. */
const MOST_OFFERED = 4;

/** Reads the sources once, keeping only the keys that these facts need. */
export function objectionsTo(facts: readonly Fact[], context: Context, authority: Authority): Objection[] {
  return atOnce(objectionsInSteps(facts, context, authority));
}

/** `objectionsTo`, for sources that may be long. */
export function* objectionsInSteps(
  facts: readonly Fact[],
  context: Context,
  authority: Authority,
  revision: Revision = 2,
): Steps<Objection[]> {
  if (facts.length === 0) return [];
  const wanted = new Set<string>();
  yield* each(facts, ({ needs }) => {
    for (const keys of needs) for (const key of keys) wanted.add(key);
  });
  const roundings = watchRoundings(facts);
  const relativeDays = watchRelativeDays(facts);
  const given = { any: new Set<string>(), low: new Set<string>(), high: new Set<string>() };
  const periods = new Set<string>();
  const offered = new Map<string | undefined, Set<string>>();
  // A tool result or a field has no sentence around it, so what it gives is never misplaced.
  const settled = new Set<string>();
  const placement = watchPlacement(authority.placement ? facts : []);
  const take = (stated: Fact, isProse: boolean): void => {
    for (const key of stated.gives) {
      if (!wanted.has(key)) continue;
      given.any.add(key);
      periods.add(`${key}/${stated.per ?? ''}`);
      if (stated.bound !== 'high') given.low.add(key);
      if (stated.bound !== 'low') given.high.add(key);
      if (!isProse) settled.add(key);
    }
    roundings.see(stated);
    relativeDays.see(stated);
    if (stated.family === undefined) return;
    if (isProse) placement.see(stated);
    const texts = offered.get(stated.family) ?? new Set();
    if (texts.size <= MOST_OFFERED) offered.set(stated.family, texts.add(stated.text));
  };
  const results = (context.toolCalls ?? []).filter(({ ok }) => ok).map(({ result }) => result);
  const takeEvidence = (stated: Fact): void =>
    take(stated, stated.family !== undefined && stated.source !== stated.text);
  yield* scanValueInSteps(evidenceTexts(context.evidence), takeEvidence, revision);
  yield* scanValueInSteps([results, authority.allow], (stated) => take(stated, false), revision);
  // An answer may cite a piece of evidence by its id.
  const ids =
    revision === 1
      ? []
      : (context.evidence ?? []).flatMap((piece) => (typeof piece === 'string' ? [] : (piece.id ?? [])));
  yield* scanValueInSteps({ id: ids }, (stated) => {
    if (stated.kind === 'identifier' || stated.kind === 'link')
      take({ ...stated, gives: stated.gives.filter((key) => /^(?:id|link|host):/.test(key)) }, false);
  });

  const doubts: { fact: Fact; rival?: Fact }[] = [];
  yield* each(facts, (fact) => {
    const fitsPeriod = (key: string): boolean => periods.has(`${key}/${fact.per}`) || periods.has(`${key}/`);
    const isStated = holds(fact, given[fact.bound ?? 'any']) && (!fact.per || fact.needs.flat().some(fitsPeriod));
    const rival = isStated && !holds(fact, settled) ? placement.rivalOf(fact) : undefined;
    if (rival || !(isStated || roundings.bearsOut(fact)) || relativeDays.contradicts(fact))
      doubts.push({ fact, rival });
  });
  if (doubts.length === 0) return [];
  const claimed = yield* claimedBy(context, wanted, revision);
  const objections = yield* mapped(doubts, ({ fact, rival }): Objection | undefined => {
    if (relativeDays.contradicts(fact)) return { fact, cause: 'absent', instead: [] };
    if (mayRepeat(fact, claimed, authority.fromQuestion)) return undefined;
    if (rival) return { fact, cause: 'misplaced', instead: [rival.text] };
    const others = [...(offered.get(fact.family) ?? [])];
    if (holds(fact, given.any)) return { fact, cause: 'misplaced', instead: [] };
    const cause = holds(fact, claimed) ? 'from the user' : 'absent';
    return { fact, cause, instead: others.length <= MOST_OFFERED ? others : [] };
  });
  return objections.filter((objection) => objection !== undefined);
}

/** The wanted keys that the user's own words give. */
function* claimedBy(
  { input = '', messages = [] }: Context,
  wanted: ReadonlySet<string>,
  revision: Revision,
): Steps<Set<string>> {
  const claimed = new Set<string>();
  const add = (key: string): unknown => wanted.has(key) && claimed.add(key);
  const asked = messages.filter(({ role }) => role === 'user' || role === 'human').map(({ content }) => content);
  for (const text of [input, ...asked]) {
    yield* scanText(text, ({ gives }) => gives.forEach(add), { revision });
    // People type codes in lower case too.
    yield* each(matchesOf(text, /[a-z]{4,}/gi), ([word]) => add(`id:${word.toUpperCase()}`), 512);
    yield;
  }
  return claimed;
}

/** Whether the fact comes from the user, and may. A number or a domain that serves as a name counts as an identifier. */
function mayRepeat(fact: Fact, claimed: ReadonlySet<string>, fromQuestion: readonly FactKind[]): boolean {
  if (fromQuestion.includes(fact.kind)) return holds(fact, claimed);
  return (
    fromQuestion.includes('identifier') && fact.needs.flat().some((key) => key.startsWith('name:') && claimed.has(key))
  );
}
