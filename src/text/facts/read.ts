import { citationMarks, type Span } from '../markdown.js';
import { plainCharacters, withoutInvisible } from '../normal.js';
import { atOnce, each, matchesOf, type Steps } from '../steps.js';
import { readAmounts, takeDurations } from './amounts.js';
import { takeAddresses } from './contacts.js';
import { takeDates } from './dates.js';
import { blank, type Fact, factAt, type Revision, type Scan, take, textBefore } from './fact.js';
import { takeIdentifiers } from './identifiers.js';
import { takeLinks } from './links.js';
import { readFirstTables, type TakeField, takeRecords } from './tables.js';
import { startsWithUnit } from './units.js';

export interface ScanOptions {
  /** Default: the latest. */
  readonly revision?: Revision;
  /** The name of the field that holds the text. */
  readonly name?: string;
  /** Given for a source: it gets the values and the figures of the text's records, in place of `found`. */
  readonly takeField?: TakeField;
}

/** A citation mark in revision 1. */
const FIRST_CITATION = /\[\^?\d{1,3}(?:(?:, ?|[-–])\d{1,3}){0,9}\]|【[^【】]{1,40}】/g;
const POINTER =
  /\b(?:passage|source|document|doc|paragraph|step|question|option|method|tip|turn)s? ?#?\d\d?(?![\w%]|[.,]\d)(?:(?:, ?|,? (?:and|or|&|to) |[-–])\d(?![\w%]|[.,]\d)){0,9}/gi;
const NUMBERING = /(?<![^\s*(])(\d{1,3})[.)](?=\*{0,2}[ \t]{1,8}\S|[A-Z][a-z])/g;
/** Lists copied from web pages keep a wide gap in place of the full stop. */
const SPACED_NUMBERING = /(?<=[.:!] |^)\d\d?(?= {2}\S)/gm;
/** These forms are as often figures, so they number a list only where they count up from 1 at the start of lines. */
const OTHER_NUMBERING =
  /(?<=^[ \t>#*]{0,8})(?:#(\d\d?)\b|(\d\d?)(?=\*{0,2}(?: [-–—] |: |、))|\d\d?\.(\d\d?)\.?(?= ))(?=[^\d\n$€£]{0,6}\p{L})/gmu;
const LINE_START = /(?:^|\n)[ \t>#*(-]*$/;
/** An en dash inside a code, a phone number or a date. Elsewhere it marks a range or a break. */
const DASH_AS_HYPHEN = /(?<=[A-Z]{2})–(?=\d{3})|(?<=\d)–(?=\d{1,4}–\d)|(?<=\d–\d{1,4})–(?=\d)/g;

/** Calls `found` with every fact in a text, in time linear in its length. */
export function* scanText(source: string, found: (fact: Fact) => void, options: ScanOptions = {}): Steps {
  const { revision = 2, name = '', takeField } = options;
  let scan: Scan;
  if (revision === 1) {
    scan = { source, rest: withPlainDigits(source), found, revision, name };
    yield* takeLinks(scan);
    yield* take(scan, FIRST_CITATION, () => 'no fact');
  } else {
    const { visible, placeOf } = withoutInvisible(source);
    const inSource = (fact: Fact): void => found(factAt(fact, source, placeOf(fact.start), placeOf(fact.end - 1) + 1));
    const rest = visible.replace(/[‐‑]/g, '-');
    scan = { source: visible, rest, found: visible === source ? found : inSource, revision, name };
    yield* takeRecords(scan, takeField);
    // Wide punctuation ends a link, where its plain form would not.
    yield* takeLinks(scan);
    if (/[[(<^【［〔\ue200]|turn\d/.test(scan.rest)) {
      // In "takes [30] days" the brackets hold a figure.
      const isFigure = ({ start, end }: Span): boolean =>
        /^ \[\d+\] $/.test(scan.rest.slice(start - 1, end + 1)) && startsWithUnit(scan.rest, end);
      blank(
        scan,
        citationMarks(scan.rest).filter((mark) => !isFigure(mark)),
      );
    }
    if (/[^\0-\x7f¦]/.test(scan.rest)) {
      yield;
      scan.rest = plainCharacters(scan.rest.replace(DASH_AS_HYPHEN, '-'), { keepLongDashes: true });
    }
  }
  // Most fields of a record hold a word or a name, in which only these readers can find anything.
  const hasDigit = /\d/.test(scan.rest);
  if (hasDigit) yield* takeNumbering(scan);
  if (hasDigit && revision > 1) yield* takeOtherNumbering(scan);
  if (hasDigit && revision > 1 && /PT?\d/.test(scan.rest)) yield* takeDurations(scan);
  yield* takeDates(scan);
  if (hasDigit) yield* takeAddresses(scan);
  yield* takeIdentifiers(scan);
  yield* readAmounts(scan);
  if (revision === 1 && hasDigit) yield* readFirstTables(scan);
}

/** The facts that a text asserts, in order. */
export function factsIn(text: string, revision?: Revision): Fact[] {
  return atOnce(factsInSteps(text, revision));
}

/** `factsIn`, for a text that may be long. */
export function* factsInSteps(text: string, revision?: Revision): Steps<Fact[]> {
  const facts: Fact[] = [];
  yield* scanText(text, (fact) => fact.needs.length > 0 && facts.push(fact), { revision });
  return facts.sort((a, b) => a.start - b.start);
}

/** Replaces look-alike digits, spaces and hyphens one for one, so that spans stay true. */
function withPlainDigits(text: string): string {
  return text.replace(/[\u00a0\u2009\u202f‐‑−０-９＄％]/g, (character) => plainCharacters(character));
}

/** Takes list numbering and pointers such as "step 2", which are no facts. */
function* takeNumbering(scan: Scan): Steps {
  yield* take(scan, POINTER, ({ 0: mark, index, input }) =>
    startsWithUnit(input, index + mark.length) ? undefined : 'no fact',
  );
  yield* take(scan, SPACED_NUMBERING, () => 'no fact');
  let last = 0;
  let isInline = false;
  yield* take(scan, NUMBERING, ({ 0: mark, 1: digits, index, input }) => {
    const [number, before] = [Number(digits), textBefore(input, index, 16)];
    // Inside a line, only a number that starts or continues a list is one: "The limit is 5. Call us" has a fact.
    const isMarked = mark.endsWith(')') || /[:.!;] \**$/.test(before);
    const follows = number === last + 1 ? isMarked || isInline : number === 1 && isMarked;
    if (!follows && !(LINE_START.test(before) && (number < 100 || number === last + 1))) return undefined;
    [last, isInline] = [number, !LINE_START.test(before)];
    return 'no fact';
  });
}

function* takeOtherNumbering(scan: Scan): Steps {
  if (scan.rest.includes('\u20e3')) yield* take(scan, /\d\u20e3/g, () => 'no fact');
  if (!scan.rest.includes('\n')) return;
  const lists: Span[][] = [];
  yield* each(matchesOf(scan.rest, OTHER_NUMBERING), ({ 0: mark, 1: hashed, 2: plain, 3: inner, index: start }) => {
    const [number, end] = [Number(hashed ?? plain ?? inner), start + mark.length];
    if (startsWithUnit(scan.rest, end)) return;
    if (number === 1) lists.push([]);
    if (lists.at(-1)?.length === number - 1) lists.at(-1)?.push({ start, end });
  });
  blank(scan, lists.filter((list) => list.length > 1).flat());
}
