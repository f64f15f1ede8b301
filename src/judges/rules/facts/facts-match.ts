import type { Context } from '../../../core/context.js';
import { fingerprintOf } from '../../../core/fingerprint.js';
import type { Judge } from '../../../core/judge.js';
import type { Verdict } from '../../../core/judgment.js';
import { builtInJudge } from '../../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../../core/options.js';
import { FACT_KINDS, type FactKind } from '../../../text/facts/fact.js';
import { factsInSteps } from '../../../text/facts/read.js';
import { quote, quoteAll } from '../../../text/quoting.js';
import { inTurns, type Steps } from '../../../text/steps.js';
import { type Finding, failWith, toKinds } from '../findings.js';
import { pass, toTexts } from '../rule.js';
import { maskSensitive, type Secret, secretsInSteps } from '../sensitive/find.js';
import { type Authority, type Objection, objectionsInSteps } from './objections.js';

export interface FactsMatchOptions {
  /** What to check. Default: every kind. */
  readonly kinds?: readonly FactKind[];
  /** The kinds that may be repeated from the question and the user's messages. Default: `['identifier']`. */
  readonly fromQuestion?: readonly FactKind[];
  /** Texts whose facts are always accepted, such as your own phone number. */
  readonly allow?: readonly string[];
  /** Whether to object to a figure that the evidence has, but plainly for something else. Default: `true`. */
  readonly placement?: boolean;
}

const NOUNS: Readonly<Partial<Record<FactKind, string>>> = {
  date: 'date or time',
  email: 'e-mail address',
  phone: 'phone number',
};
const PROBLEMS: Readonly<Record<Objection['cause'], string>> = {
  absent: 'is not in the evidence or a successful tool result',
  'from the user': 'comes only from the user, whose word is no authority',
  misplaced: 'is given for something else in the evidence',
};

/**
 * Passes when every amount, percentage, date, identifier, link and address in the output is in the evidence or in a
 * successful tool result, in any spelling. Only identifiers may come from the question. It reads English.
 */
export function factsMatch(options: FactsMatchOptions = {}): Judge {
  requireKnownOptions('factsMatch()', options, ['kinds', 'fromQuestion', 'allow', 'placement']);
  const kinds = toKinds('kinds of factsMatch()', options.kinds ?? FACT_KINDS, FACT_KINDS);
  const authority: Authority = {
    fromQuestion: toKinds('fromQuestion of factsMatch()', options.fromQuestion ?? ['identifier'], FACT_KINDS, 0),
    allow: toTexts('allow of factsMatch()', options.allow ?? []).sort(),
    placement: options.placement ?? true,
  };
  requireChoice('placement of factsMatch()', authority.placement, [true, false]);
  return builtInJudge(
    'facts-match',
    (context, bounded) => inTurns(check(context.output, context, kinds, authority), bounded),
    {
      requires: ['output'],
      cost: 'free',
      incremental: true,
      fingerprint: fingerprintOf('facts-match', kinds, authority),
    },
  );
}

function* check(output: string, context: Context, kinds: readonly FactKind[], authority: Authority): Steps<Verdict> {
  const facts = (yield* factsInSteps(output)).filter(({ kind }) => kinds.includes(kind));
  if (facts.length === 0) return pass('The output states no amount, date, identifier, link or address to check.');
  const objections = yield* objectionsInSteps(facts, context, authority);
  if (objections.length === 0) return pass(`Every fact in the output is in the sources (${facts.length} checked).`);
  const secrets = yield* secretsInSteps(output);
  return failWith(objections, (objection) => describe(objection, secrets));
}

function describe(
  { fact: { kind, text, start, end }, cause, instead }: Objection,
  secrets: readonly Secret[],
): Finding {
  const isSecret = secrets.some((secret) => secret.start < end && start < secret.end);
  const subject = `The ${NOUNS[kind] ?? kind} ${isSecret ? `at character ${start + 1}` : quote(text)}`;
  const hint = instead.length > 0 ? ` They have ${maskSensitive(quoteAll(instead))}.` : '';
  return {
    name: kind,
    span: { start, end },
    reasoning: `${subject} ${PROBLEMS[cause]}: use what the sources state, or leave it out.${hint}`,
  };
}
