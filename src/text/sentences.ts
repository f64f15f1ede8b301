import { citationMarks } from './markdown.js';
import { atOnce, each, matchesOf, type Steps } from './steps.js';

/** A sentence and its place: `text` is `source.slice(start, end)`. */
export interface Sentence {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** These stand before a name or an example, so a capital after them starts no sentence. */
const NEVER_ENDS = new Set('mr mrs ms mx dr prof st mt vs cf e.g i.e approx incl excl attn'.split(' '));
/** These end a sentence unless a number follows. */
const BEFORE_NUMBER = new Set(
  'no nos ref ext tel art sec fig vol p pp apt ste rm min max est jan feb mar apr jun jul aug sep sept oct nov dec'.split(
    ' ',
  ),
);
/** These end a sentence only before a word that commonly opens one. */
const SELDOM_ENDS =
  /^(?:\p{L}|(?:\p{L}{1,2}\.)+\p{L}|inc|ltd|co|corp|jr|sr|etc|ave|rd|dept|mon|tues?|thurs?|fri|oz|lbs?)$/u;
const OPENER =
  /^(?:A|An|The|This|That|These|Those|There|It|I|We|You|They|He|She|Our|Your|If|For|In|On|At|To|And|But|However|Also|Please|After|When|What|How|Can|Do|Is|No|Yes|All)\b/;

const LINE = /[^\n\r\u2028\u2029]+/g;
const LIST_MARK = /^\s*(?:[-*+•‣◦>]|#{1,6}|\(?\d{1,3}[.)]|\(?[a-z]\))\s+/;
/** Version 1 of the model judges cuts sentences as revision 1 did, so that it sends the same requests. */
type Revision = 1 | 2;

/** What may end a sentence, and those of the marks that end one wherever they stand. */
const STOPS: Readonly<Record<Revision, { readonly any: RegExp; readonly certain: RegExp }>> = {
  1: { any: /[.!?…。！？]+["'”’)\]*_]*/g, certain: /[。！？]/ },
  // Unicode's list lacks the stops of Greek, Khmer and Tibetan.
  2: {
    any: /[\p{Sentence_Terminal}…\u037e។៕།]+["'”’»)\]*_」』）》]*/gu,
    certain: /(?![.!?．․﹒‼⁉])[\p{Sentence_Terminal}\u037e។៕།]/u,
  },
};
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;
const LONGEST_LOOK = 16;

/**
 * Splits text into sentences, in linear time. Nothing is left out but white space, list marks and stretches with no
 * letter, digit or symbol. A line break ends a sentence, unless the next line plainly carries it on.
 */
export function splitSentences(source: string, revision?: Revision): Sentence[] {
  return atOnce(sentencesInSteps(source, revision));
}

/** `splitSentences`, for a text that may be long. */
export function* sentencesInSteps(source: string, revision: Revision = 2): Steps<Sentence[]> {
  const sentences: Sentence[] = [];
  const add = (from: number, to: number): void => {
    const raw = source.slice(from, to);
    const text = raw.trim();
    const start = from + raw.length - raw.trimStart().length;
    if (/[\p{L}\p{N}\p{So}]/u.test(text)) sentences.push({ text, start, end: start + text.length });
  };
  let count = 0;
  for (const { start, end } of yield* linesOf(source)) {
    const block = source.slice(start, end);
    let from = 0;
    for (const stop of matchesOf(block, STOPS[revision].any)) {
      if (++count % 128 === 0) yield;
      if (stop.index < from) continue;
      const marksEnd = stop.index + stop[0].length;
      const after = revision === 1 ? marksEnd : afterCitations(block, marksEnd);
      if (!endsSentence(block, from, stop, after, revision)) continue;
      add(start + from, start + after);
      from = after;
    }
    add(start + from, end);
    if (++count % 128 === 0) yield;
  }
  return sentences;
}

/** In "It is free.[1] Ask us.", the mark belongs to the first sentence. */
function afterCitations(block: string, from: number): number {
  if (!/[[【<]/.test(block.charAt(from))) return from;
  const marks = citationMarks(block.slice(from, from + 120));
  return from + marks.reduce((reached, { start, end }) => (start === reached ? end : reached), 0);
}

/** Lines without their list marks, with hard-wrapped ones joined. */
function* linesOf(source: string): Steps<{ start: number; end: number }[]> {
  const blocks: { start: number; end: number }[] = [];
  let wraps = false;
  yield* each(matchesOf(source, LINE), ({ 0: line, index }) => {
    const mark = LIST_MARK.exec(line)?.[0] ?? '';
    const last = blocks.at(-1);
    const adjacent = last !== undefined && ['\n', '\r\n'].includes(source.slice(last.end, index));
    if (last && adjacent && wraps && !mark && /^\s*[\p{Ll}\d$€£]/u.test(line)) last.end = index + line.length;
    else blocks.push({ start: index + mark.length, end: index + line.length });
    // A short line is a heading, a greeting or a field, not a wrapped sentence.
    wraps = line.length >= 40 && /[\p{L}\d,]$/u.test(line.trimEnd().slice(-1));
  });
  return blocks;
}

function endsSentence(
  block: string,
  from: number,
  { 0: marks, index: stop }: RegExpExecArray,
  after: number,
  revision: Revision,
): boolean {
  // Japanese carries on after a quotation: 「はい。」と言った.
  if (STOPS[revision].certain.test(marks)) return !/[」』][とっ]/.test(block.slice(after - 1, after + 1));
  if (revision > 1 && UNSPACED.test(block.charAt(stop - 1)) && UNSPACED.test(block.charAt(after)))
    return /^[.!?．]/.test(marks);
  const ahead = block.slice(after, after + LONGEST_LOOK);
  if (ahead === '') return true;
  const before = block.slice(Math.max(from, stop - LONGEST_LOOK), stop);
  // With no space this is a decimal, an address or a file's name, unless someone forgot the space: "free.You".
  if (!/^\s/.test(ahead))
    return /(?:^|\s)\p{Ll}{2,}$/u.test(before) && /^\p{Lu}\p{Ll}*\s/u.test(ahead) && OPENER.test(ahead);
  const next = ahead.trimStart();
  const lowerCase = /^\p{Ll}/u.test(next);
  if (marks !== '.') return !(lowerCase && /\.\.|…|["'”’)\]]/.test(marks));
  const word = (/[\p{L}\d.'’]*$/u.exec(before)?.[0] ?? '').toLowerCase();
  if (NEVER_ENDS.has(word)) return false;
  if (BEFORE_NUMBER.has(word)) return !lowerCase && !/^[\d#$€£]/.test(next);
  return !SELDOM_ENDS.test(word) || OPENER.test(next);
}
