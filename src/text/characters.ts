import { each, type Steps } from './steps.js';

// The braille blank is neither white space nor ignorable to Unicode, yet it prints nothing.
const VISIBLE = /[^\s\p{Cc}\p{Default_Ignorable_Code_Point}\u2800]/u;
// The longest emoji takes 15 units. Without a cap, one letter under a million accents would fit any limit.
const LONGEST_CHARACTER = 32;
// Node's segmenter takes time in proportion to its whole input for every segment, so it gets a little at a time.
const WINDOW = 256;
// Each of these is one unit and joins no neighbour: Latin letters, dashes, quotes and currency signs, but no CR.
const SINGLE_UNITS = /^[\t\n -~\u00a0-\u024f\u2010-\u2027\u20a0-\u20bf]*$/;

/** Characters that print nothing, and so can stand inside a word unseen. */
export const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;

let segmenter: Intl.Segmenter | undefined;

/** Whether a reader would see nothing at all. */
export function isBlank(text: string): boolean {
  return !VISIBLE.test(text);
}

/** The characters of a text as people count them: an accented letter, a flag or a family emoji is one. */
export function* charactersOf(text: string): Generator<string> {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'grapheme' });
  for (let start = 0; start < text.length; ) {
    const window = cutAt(text.slice(start, start + WINDOW + 1), WINDOW);
    const isLast = start + window.length === text.length;
    const segments = SINGLE_UNITS.test(window) ? [...window] : Array.from(segmenter.segment(window), (s) => s.segment);
    // The window's last character may go on in the next window.
    if (!isLast && segments.length > 1) segments.pop();
    for (let segment of segments) {
      start += segment.length;
      while (segment.length > LONGEST_CHARACTER) {
        yield segment.slice(0, LONGEST_CHARACTER);
        segment = segment.slice(LONGEST_CHARACTER);
      }
      yield segment;
    }
  }
}

/** How many characters `charactersOf` gives. */
export function* countCharacters(text: string): Steps<number> {
  if (SINGLE_UNITS.test(text)) return text.length;
  let count = 0;
  yield* each(charactersOf(text), () => count++, 1024);
  return count;
}

/** The first `units` UTF-16 units, or one fewer where that would split a surrogate pair. */
export function cutAt(text: string, units: number): string {
  return text.slice(0, (text.codePointAt(units - 1) ?? 0) > 0xffff ? units - 1 : units);
}
