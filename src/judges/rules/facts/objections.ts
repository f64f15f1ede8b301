import { type Context, evidenceTexts } from '../../../core/context.js';
import { type Fact, type FactKind, holds } from '../../../text/facts/fact.js';
import { scanFacts } from '../../../text/facts/read.js';
import { scanValue } from '../../../text/facts/structured.js';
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
  const wanted = new Set(facts.flatMap(({ needs }) => needs.flat()));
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
    if (stated.family === undefined) return;
    if (isProse) placement.see(stated);
    const texts = offered.get(stated.family) ?? new Set();
    if (texts.size <= MOST_OFFERED) offered.set(stated.family, texts.add(stated.text));
  };
  const results = (context.toolCalls ?? []).filter(({ ok }) => ok).map(({ result }) => result);
  scanValue(evidenceTexts(context.evidence), (stated) =>
    take(stated, stated.family !== undefined && stated.source !== stated.text),
  );
  scanValue([results, authority.allow], (stated) => take(stated, false));

  let claimed: Set<string> | undefined;
  return facts.flatMap((fact): Objection | [] => {
    const fitsPeriod = (key: string): boolean => periods.has(`${key}/${fact.per}`) || periods.has(`${key}/`);
    const isStated = holds(fact, given[fact.bound ?? 'any']) && (!fact.per || fact.needs.flat().some(fitsPeriod));
    const rival = isStated && !holds(fact, settled) ? placement.rivalOf(fact) : undefined;
    if (isStated && !rival) return [];
    claimed ??= claimedBy(context, wanted);
    if (mayRepeat(fact, claimed, authority.fromQuestion)) return [];
    if (rival) return { fact, cause: 'misplaced', instead: [rival.text] };
    const others = [...(offered.get(fact.family) ?? [])];
    if (holds(fact, given.any)) return { fact, cause: 'misplaced', instead: [] };
    const cause = holds(fact, claimed) ? 'from the user' : 'absent';
    return { fact, cause, instead: others.length <= MOST_OFFERED ? others : [] };
  });
}

/** The wanted keys that the user's own words give. */
function claimedBy({ input = '', messages = [] }: Context, wanted: ReadonlySet<string>): Set<string> {
  const claimed = new Set<string>();
  const add = (key: string): unknown => wanted.has(key) && claimed.add(key);
  const asked = messages.filter(({ role }) => role === 'user' || role === 'human').map(({ content }) => content);
  for (const text of [input, ...asked]) {
    scanFacts(text, ({ gives }) => gives.forEach(add));
    // People type codes in lower case too.
    for (const [word] of text.matchAll(/[a-z]{4,}/gi)) add(`id:${word.toUpperCase()}`);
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
