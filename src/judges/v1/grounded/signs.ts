import type { Context } from '../../../core/context.js';
import { factsIn } from '../../../text/facts/read.js';
import { objectionsTo } from '../../rules/facts/objections.js';
import { closestFirst, evidenceTextOf, type Passage, passagesOf, sourcesOf } from '../english/passages.js';
import type { Statement } from '../english/statements.js';
import { contentWords, lacking, plain, shareIn } from '../english/words.js';
import { GLUE } from './glue.js';
import { premiseFor } from './premise.js';
import { dropsNot, namesIn, swapsFigure, wordPairs } from './wording.js';

const LONGEST_HINT = 1000;
const MOSTLY = 0.6;
/** A small model is hard on short clauses, but one of a word or two must not be excused without limit. */
const SHORTEST = 3;
/** Lengths in words count up to here, about the most in the rows that the weights were fitted to. */
const LONGEST = 400;
const AUTHORITY = { fromQuestion: ['identifier'], allow: [], placement: true } as const;

/** What code can see of a claim, as numbers to weigh. */
export type Signs = Readonly<Record<string, number>>;

/** A clause of the output, ready to be put to a model. */
export interface Claim {
  readonly text: string;
  /** The index of its sentence in the output. */
  readonly sentence: number;
  /** All passages, the closest first. */
  readonly ranked: readonly Passage[];
  readonly premise: readonly Passage[];
  /** It has an amount, date, identifier or link that `factsMatch` finds in no source, or given for something else. */
  readonly hasFalseFact: boolean;
  readonly signs: Signs;
}

export function claimsIn(statements: readonly Statement[], context: Context): Claim[] {
  const { input: request = '', output = '' } = context;
  const evidence = evidenceTextOf(context);
  const passages = passagesOf(sourcesOf(context));
  const given = new Set(passages.flatMap(({ words }) => [...words]));
  const asked = contentWords(request);
  const pairs = wordPairs(evidence);
  // An answer may repeat the customer's own amount or date. Whether it asserts it is for the model to say.
  const falseFacts = objectionsTo(factsIn(output), context, AUTHORITY).filter(({ cause }) => cause !== 'from the user');

  const clauses = statements.flatMap((statement, sentence) =>
    clausesOf(statement, statements, request).map((text) => {
      const words = new Set(lacking(contentWords(text), GLUE));
      return { text, sentence, statement, words, novel: lacking(words, given, asked).length };
    }),
  );
  const total = (of: (clause: (typeof clauses)[number]) => number): number =>
    clauses.reduce((sum, clause) => sum + of(clause), 0);
  const length = total(({ words }) => words.size);
  const ofAnswer = {
    answerNewWords: Math.log1p(total(({ novel }) => novel)),
    answerCopied: shareIn(wordPairs(output), pairs),
    answerLength: Math.log1p(Math.min(length, LONGEST)),
    evidenceLength: Math.log1p(Math.min(given.size, LONGEST)),
  };

  return clauses.map(({ text, sentence, statement, words, novel }) => {
    const hint = [request.slice(-LONGEST_HINT), statements[sentence - 1]?.text, statement.text].join(' ');
    const ranked = closestFirst(passages, contentWords(text), hint);
    const premise = premiseFor(text, ranked);
    const signs = {
      ...ofAnswer,
      length: Math.log1p(Math.max(words.size, SHORTEST)),
      // "We have a sauna" repeats the question, and owes nothing to the evidence.
      echoesRequest: Number(shareIn(words, given) === 0 && shareIn(words, asked) > 0),
      mostlyNew: Number(novel >= 2 && novel >= MOSTLY * words.size),
      newNames: Math.min(lacking(namesIn(text), given, asked, GLUE).length, 2),
      swapsFigure: Number(swapsFigure(text, premise)),
      dropsNot: Number(dropsNot(text, premise)),
      firstPerson: Number(/\b(?:i|my|me)\b(?!\.e)/.test(plain(text))),
    };
    const hasFalseFact = falseFacts.some(
      ({ fact }) => fact.start < statement.end && fact.end > statement.start && plain(text).includes(plain(fact.text)),
    );
    return { text, sentence, ranked, premise, hasFalseFact, signs };
  });
}

/** A yes or a no that nothing explains is itself the claim. */
function clausesOf({ claims, reply }: Statement, all: readonly Statement[], request: string): readonly string[] {
  if (reply === undefined || all.some((statement) => statement.claims.length > 0)) return claims;
  return [`The answer to "${request}" is ${reply ? 'yes' : 'no'}.`];
}
