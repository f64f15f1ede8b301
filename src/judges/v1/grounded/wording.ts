import { piecesOf, type Steps } from '../../../text/steps.js';
import { figuresIn } from '../english/figures.js';
import type { Passage } from '../english/passages.js';
import { contentWords, lacking, plain, shareIn, stem } from '../english/words.js';

const NEGATION = /\b(?:no|not|cannot|never|without|unable|nor|neither)\b|n't\b/;
/** A claim that shares this much with one passage is about the same thing. */
export const SAME_SUBJECT = 0.5;

/** Each word with the one after it, so that copied phrases can be told from scattered words. */
export function* wordPairs(text: string): Steps<Set<string>> {
  const pairs = new Set<string>();
  let last: string | undefined;
  for (const piece of piecesOf(text)) {
    for (const word of (plain(piece).match(/[\p{L}\p{N}]+/gu) ?? []).map(stem)) {
      if (last !== undefined) pairs.add(`${last} ${word}`);
      last = word;
    }
    yield;
  }
  return pairs;
}

/** The capitalised words that open no sentence, quotation or list item. */
export function namesIn(claim: string): Set<string> {
  return contentWords(
    claim
      .slice(1)
      .match(/(?<![:*"] ?)\b[A-Z][a-zA-Z]+/g)
      ?.join(' ') ?? '',
  );
}

/** Whether the claim says "can be returned" where a passage on its subject says only "cannot be returned". */
export function dropsNot(claim: string, words: ReadonlySet<string>, premise: readonly Passage[]): boolean {
  if (NEGATION.test(plain(claim)) || /\b(?:free|only|exclud\w+|non\w*)\b/.test(plain(claim))) return false;
  const denial = /(?:\bnot|\bcannot|\bnever|n't) (?:be )?\w+/g;
  return premise.some((passage, at) => {
    if (at > 0 && shareIn(passage.words, words) <= SAME_SUBJECT) return false;
    const text = plain(passage.text);
    const denied = lacking(contentWords(text.match(denial)?.join(' ') ?? ''), contentWords(text.replace(denial, '')));
    return denied.some((word) => words.has(word));
  });
}

/** Whether the claim's one figure belongs elsewhere: "The large box is $5" against "Small is $5 and large is $9". */
export function swapsFigure(
  figures: ReadonlySet<string>,
  all: ReadonlySet<string>,
  premise: readonly Passage[],
): boolean {
  const [figure, ...others] = figures;
  if (figure === undefined || others.length > 0) return false;
  const words = new Set([...all].filter((word) => !/\d/.test(word)));
  const clauses = premise.flatMap(({ text }) => text.split(/,? (?:and|but|or|while) |[;,] /));
  const fit = (holds: boolean): number[] =>
    clauses
      .filter((clause) => figuresIn(clause).size > 0 && figuresIn(clause).has(figure) === holds)
      .map((clause) => shareIn(words, contentWords(clause)));
  return fit(true).length > 0 && Math.max(...fit(false)) > Math.max(...fit(true), SAME_SUBJECT);
}
