import type { Context } from '../../../core/context.js';
import { factsInSteps } from '../../../text/facts/read.js';
import { gathered, mapped, type Steps, type Turns } from '../../../text/steps.js';
import { sourcesOf } from '../../grounding/sources.js';
import { objectionsInSteps } from '../../rules/facts/objections.js';
import { figuresIn } from '../english/figures.js';
import { evidenceTextOf, type Passage, passagesOf, rankerOf } from '../english/passages.js';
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

interface Clause {
  readonly text: string;
  readonly words: ReadonlySet<string>;
  /** How many of its words are neither in the evidence nor in the request. */
  readonly novel: number;
}

/** The claims in order. Each is made when it is asked for, since each ranks all of the evidence. */
export async function* claimsIn(
  statements: readonly Statement[],
  context: Context,
  inTurns: Turns,
): AsyncGenerator<Claim> {
  const { input: request = '' } = context;
  const { ranker, given, asked, falseFacts, clauses, ofAnswer } = await inTurns(readAnswer(statements, context));

  function* claimOf(
    { text, words, novel }: Clause,
    sentence: number,
    hint: readonly string[],
    isFalse: (text: string) => boolean,
  ): Steps<Claim> {
    const all = yield* gathered(text, contentWords);
    const ranked = ranker.rank(all, hint);
    yield;
    const premise = premiseFor(all, ranked);
    const figures = yield* gathered(text, figuresIn);
    const newNames = Math.min(lacking(namesIn(text), given, asked, GLUE).length, 2);
    yield;
    const isDenied = dropsNot(text, all, premise);
    yield;
    const signs = {
      ...ofAnswer,
      length: Math.log1p(Math.max(words.size, SHORTEST)),
      // "We have a sauna" repeats the question, and owes nothing to the evidence.
      echoesRequest: Number(shareIn(words, given) === 0 && shareIn(words, asked) > 0),
      mostlyNew: Number(novel >= 2 && novel >= MOSTLY * words.size),
      newNames,
      swapsFigure: Number(swapsFigure(figures, all, premise)),
      dropsNot: Number(isDenied),
      firstPerson: Number(/\b(?:i|my|me)\b(?!\.e)/.test(plain(text))),
    };
    return { text, sentence, ranked, premise, hasFalseFact: isFalse(plain(text)), signs };
  }

  for (const [sentence, { text, start, end }] of statements.entries()) {
    const around = [request.slice(-LONGEST_HINT), statements[sentence - 1]?.text, text].join(' ');
    const hint = [...(await inTurns(gathered(around, contentWords)))].filter((word) => given.has(word));
    const own = falseFacts.filter(({ fact }) => fact.start < end && fact.end > start);
    const isFalse = finderOf(new Set(await inTurns(mapped(own, ({ fact }) => plain(fact.text)))));
    for (const clause of clauses[sentence] ?? []) yield await inTurns(claimOf(clause, sentence, hint, isFalse));
  }
}

/** What the claims of one answer have in common. */
function* readAnswer(statements: readonly Statement[], context: Context) {
  const { input: request = '', output = '' } = context;
  const ranker = yield* rankerOf(yield* passagesOf(sourcesOf(context)));
  const given = new Set(ranker.holders.keys());
  const asked = yield* gathered(request, contentWords);
  const objections = yield* objectionsInSteps(yield* factsInSteps(output, 1), context, AUTHORITY, 1);
  // An answer may repeat the customer's own amount or date. Whether it asserts it is for the model to say.
  const falseFacts = objections.filter(({ cause }) => cause !== 'from the user');

  const clauses: Clause[][] = statements.map(() => []);
  let [length, newWords] = [0, 0];
  for (const [sentence, statement] of statements.entries()) {
    for (const text of clausesOf(statement, statements, request)) {
      const words = new Set(lacking(yield* gathered(text, contentWords), GLUE));
      const novel = lacking(words, given, asked).length;
      clauses[sentence]?.push({ text, words, novel });
      length += words.size;
      newWords += novel;
    }
  }
  const ofAnswer = {
    answerNewWords: Math.log1p(newWords),
    answerCopied: shareIn(yield* wordPairs(output), yield* wordPairs(evidenceTextOf(context))),
    answerLength: Math.log1p(Math.min(length, LONGEST)),
    evidenceLength: Math.log1p(Math.min(given.size, LONGEST)),
  };
  return { ranker, given, asked, falseFacts, clauses, ofAnswer };
}

/** Whether a text holds any of these parts. It looks once for each of their lengths, and not once for each part. */
function finderOf(parts: ReadonlySet<string>): (text: string) => boolean {
  const lengths = [...new Set(Array.from(parts, ({ length }) => length))];
  return (text) =>
    lengths.some((length) => {
      for (let at = 0; at + length <= text.length; at++) if (parts.has(text.slice(at, at + length))) return true;
      return false;
    });
}

/** A yes or a no that nothing explains is itself the claim. */
function clausesOf({ claims, reply }: Statement, all: readonly Statement[], request: string): readonly string[] {
  if (reply === undefined || all.some((statement) => statement.claims.length > 0)) return claims;
  return [`The answer to "${request}" is ${reply ? 'yes' : 'no'}.`];
}
