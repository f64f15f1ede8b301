import { type Context, evidenceTexts } from '../../core/context.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { requireKnownOptions } from '../../core/options.js';
import { type Finding, failWith, toKinds } from '../findings.js';
import { pass, toTexts } from '../rule.js';
import { findSecrets, maskSensitive } from '../sensitive/find.js';
import { quote, quoteAll } from '../wording.js';
import { FACT_KINDS, type Fact, type FactKind, holds } from './fact.js';
import { factsIn, scanFacts } from './read.js';
import { scanValue } from './structured.js';

export interface FactsMatchOptions {
  /** What to check. Default: every kind. */
  readonly kinds?: readonly FactKind[];
  /** The kinds that may be repeated from the question and the user's messages. Default: `['identifier']`. */
  readonly fromQuestion?: readonly FactKind[];
  /** Texts whose facts are always accepted, such as your own phone number. */
  readonly allow?: readonly string[];
}

/** What the sources say about the facts of one output. */
interface Support {
  readonly given: Set<string>;
  /** The keys that only the user's own words give. */
  readonly claimed: Set<string>;
  /** The sources' first few facts of each family, to offer in place of a wrong one. */
  readonly offered: Map<string, Set<string>>;
}

const NOUNS: Readonly<Partial<Record<FactKind, string>>> = {
  date: 'date or time',
  email: 'e-mail address',
  phone: 'phone number',
};
const MOST_OFFERED = 4;

/**
 * Passes when every amount, percentage, date, identifier, link and address in the output is in the evidence or in a
 * successful tool result, in any spelling. Only identifiers may come from the question. It reads English.
 */
export function factsMatch(options: FactsMatchOptions = {}): Judge {
  requireKnownOptions('factsMatch()', options, ['kinds', 'fromQuestion', 'allow']);
  const kinds = toKinds('kinds of factsMatch()', options.kinds ?? FACT_KINDS, FACT_KINDS);
  const fromQuestion = toKinds('fromQuestion of factsMatch()', options.fromQuestion ?? ['identifier'], FACT_KINDS, 0);
  const allow = toTexts('allow of factsMatch()', options.allow ?? []).sort();
  return builtInJudge(
    'facts-match',
    (context) => {
      const facts = factsIn(context.output).filter(({ kind }) => kinds.includes(kind));
      if (facts.length === 0) return pass('The output states no amount, date, identifier, link or address to check.');
      const support = supportFor(facts, context, allow, fromQuestion);
      const unsupported = facts.filter(
        (fact) => !holds(fact, support.given) && !isRepeated(fact, support, fromQuestion),
      );
      if (unsupported.length === 0)
        return pass(`Every fact in the output is in the sources (${facts.length} checked).`);
      const secrets = findSecrets(context.output);
      return failWith(unsupported, (fact) => {
        const isSecret = secrets.some(({ start, end }) => start < fact.end && fact.start < end);
        return describe(fact, isSecret ? `at character ${fact.start + 1}` : quote(fact.text), support);
      });
    },
    { requires: ['output'], cost: 'free', fingerprint: fingerprintOf('facts-match', kinds, fromQuestion, allow) },
  );
}

function supportFor(
  facts: readonly Fact[],
  context: Context,
  allow: readonly string[],
  fromQuestion: readonly FactKind[],
): Support {
  const { evidence, toolCalls = [], input = '', messages = [] } = context;
  const wanted = new Set(facts.flatMap(({ needs }) => needs.flat()));
  const support: Support = { given: new Set(), claimed: new Set(), offered: new Map() };
  const results = toolCalls.filter(({ ok }) => ok).map(({ result }) => result);
  scanValue([...evidenceTexts(evidence), ...results, ...allow], ({ gives, family, text }) => {
    for (const key of gives) if (wanted.has(key)) support.given.add(key);
    if (family === undefined) return;
    const offered = support.offered.get(family) ?? new Set();
    if (offered.size <= MOST_OFFERED) support.offered.set(family, offered.add(text));
  });
  if (facts.every((fact) => holds(fact, support.given))) return support;
  const asked = messages.filter(({ role }) => role === 'user' || role === 'human').map(({ content }) => content);
  for (const text of [input, ...asked]) {
    scanFacts(text, ({ kind, gives }) => {
      for (const key of gives) if (wanted.has(key)) support.claimed.add(key);
      // A number that the user named as an identifier may come back without its label.
      if (kind === 'identifier' && fromQuestion.includes(kind)) support.given.add(`labelled:${gives[0]?.slice(3)}`);
    });
    // People type codes in lower case too.
    for (const [word] of text.matchAll(/[a-z]{4,}/gi)) {
      if (wanted.has(`id:${word.toUpperCase()}`)) support.claimed.add(`id:${word.toUpperCase()}`);
    }
  }
  return support;
}

/** Whether the fact comes from the user, and may. A name's number, as in "Windows 10", counts as an identifier. */
function isRepeated(fact: Fact, { claimed }: Support, fromQuestion: readonly FactKind[]): boolean {
  if (fromQuestion.includes(fact.kind)) return holds(fact, claimed);
  const names = fact.needs.flat().filter((key) => key.startsWith('id:'));
  return fact.kind === 'amount' && fromQuestion.includes('identifier') && names.some((key) => claimed.has(key));
}

function describe(fact: Fact, shown: string, { claimed, offered }: Support): Finding {
  const problem = holds(fact, claimed)
    ? 'comes only from the user, whose word is no authority'
    : 'is not in the evidence or a successful tool result';
  const others = [...(offered.get(fact.family ?? '') ?? [])];
  // A long list would only invite another guess.
  const hint =
    others.length > 0 && others.length <= MOST_OFFERED ? ` They have ${maskSensitive(quoteAll(others))}.` : '';
  return {
    name: fact.kind,
    span: { start: fact.start, end: fact.end },
    reasoning: `The ${NOUNS[fact.kind] ?? fact.kind} ${shown} ${problem}: use what the sources state, or leave it out.${hint}`,
  };
}
