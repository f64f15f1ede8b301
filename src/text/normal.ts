import { INVISIBLE } from './characters.js';

const BEYOND_ASCII = /[\u0080-\uffff]/;
const WIDE_OFFSET = 0xfee0;
const LOOK_ALIKES: readonly (readonly [RegExp, string])[] = [
  [/[‘’‚‛ʼ´′‹›]/g, "'"],
  [/[“”„‟«»「」『』]/g, '"'],
  [/[\u2010-\u2012\u2212\ufe58\ufe63]/g, '-'],
  [/[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]/g, ' '],
  [/[\u0085\u2028\u2029]/g, '\n'],
];

/** The text with the keyboard's quotes, dashes, spaces, letters and digits, one for one, so that places stay true. */
export function plainCharacters(text: string, { keepLongDashes = false } = {}): string {
  if (!BEYOND_ASCII.test(text)) return text;
  const narrow = text.replace(/[\uff01-\uff5e]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - WIDE_OFFSET));
  return LOOK_ALIKES.reduce(
    (plain, [pattern, character]) => plain.replace(pattern, character),
    keepLongDashes ? narrow : narrow.replace(/[–—―]/g, '-'),
  );
}

/**
 * The one spelling of texts that read alike: plain characters, none that is invisible, no ligatures, and one kind of
 * line break. Case, the amount of white space and Markdown stay.
 */
export function normalForm(text: string): string {
  const lines = text.replace(/\r\n?/g, '\n');
  if (!BEYOND_ASCII.test(text)) return lines;
  // Powers and fractions keep their form: 10² is not 102.
  return plainCharacters(lines.replace(INVISIBLE, '')).replace(/\P{No}{1,10000}/gu, (run) => run.normalize('NFKC'));
}

/** The text with each run of white space as one space. */
export function onOneLine(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ');
}

/** The text without its invisible characters, and where each remaining character stands in the original. */
export function withoutInvisible(text: string): { visible: string; placeOf: (index: number) => number } {
  const visible = BEYOND_ASCII.test(text) ? text.replace(INVISIBLE, '') : text;
  if (visible.length === text.length) return { visible, placeOf: (index) => index };
  const marked = text.replace(INVISIBLE, (hidden) => '\u200b'.repeat(hidden.length));
  const places = new Uint32Array(visible.length);
  for (let from = 0, to = 0; from < marked.length; from++) if (marked[from] !== '\u200b') places[to++] = from;
  return { visible, placeOf: (index) => places[index] ?? text.length };
}
