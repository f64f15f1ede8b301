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
const STOP = /[.!?…。！？]+["'”’)\]*_]*/g;
const LONGEST_LOOK = 16;

/**
 * Splits text into sentences, in linear time. Nothing is left out but white space, list marks and stretches with no
 * letter, digit or symbol. A line break ends a sentence, unless the next line plainly carries it on.
 */
export function splitSentences(source: string): Sentence[] {
  const sentences: Sentence[] = [];
  const add = (from: number, to: number): void => {
    const raw = source.slice(from, to);
    const text = raw.trim();
    const start = from + raw.length - raw.trimStart().length;
    if (/[\p{L}\p{N}\p{So}]/u.test(text)) sentences.push({ text, start, end: start + text.length });
  };
  for (const { start, end } of blocksOf(source)) {
    const block = source.slice(start, end);
    let from = 0;
    for (const stop of block.matchAll(STOP)) {
      const after = stop.index + stop[0].length;
      if (!endsSentence(block, from, stop.index, after)) continue;
      add(start + from, start + after);
      from = after;
    }
    add(start + from, end);
  }
  return sentences;
}

/** Lines without their list marks, with hard-wrapped ones joined. */
function blocksOf(source: string): { start: number; end: number }[] {
  const blocks: { start: number; end: number }[] = [];
  let wraps = false;
  for (const { 0: line, index } of source.matchAll(LINE)) {
    const mark = LIST_MARK.exec(line)?.[0] ?? '';
    const last = blocks.at(-1);
    const adjacent = last !== undefined && ['\n', '\r\n'].includes(source.slice(last.end, index));
    if (last && adjacent && wraps && !mark && /^\s*[\p{Ll}\d$€£]/u.test(line)) last.end = index + line.length;
    else blocks.push({ start: index + mark.length, end: index + line.length });
    // A short line is a heading, a greeting or a field, not a wrapped sentence.
    wraps = line.length >= 40 && /[\p{L}\d,]$/u.test(line.trimEnd().slice(-1));
  }
  return blocks;
}

function endsSentence(block: string, from: number, stop: number, after: number): boolean {
  const marks = block.slice(stop, after);
  if (/[。！？]/.test(marks)) return true;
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
