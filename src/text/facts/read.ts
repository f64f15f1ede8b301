import { readAmounts } from './amounts.js';
import { takeAddresses, takeLinks } from './contacts.js';
import { takeDates } from './dates.js';
import { type Fact, type Scan, take, textBefore } from './fact.js';
import { takeIdentifiers } from './identifiers.js';
import { readTables } from './tables.js';
import { startsWithUnit } from './units.js';

const CITATION = /\[\^?\d{1,3}(?:(?:, ?|[-–])\d{1,3}){0,9}\]|【[^【】]{1,40}】/g;
const POINTER =
  /\b(?:passage|source|document|doc|paragraph|step|question|option|method|tip|turn)s? ?#?\d\d?(?![\w%]|[.,]\d)(?:(?:, ?|,? (?:and|or|&|to) |[-–])\d(?![\w%]|[.,]\d)){0,9}/gi;
const NUMBERING = /(?<![^\s*(])(\d{1,3})[.)](?=\*{0,2}[ \t]{1,8}\S|[A-Z][a-z])/g;
/** Lists copied from web pages keep a wide gap in place of the full stop. */
const SPACED_NUMBERING = /(?<=[.:!] |^)\d\d?(?= {2}\S)/gm;
const LINE_START = /(?:^|\n)[ \t>#*(-]*$/;

/** Calls `found` with every fact in a text, in time linear in its length. */
export function scanFacts(source: string, found: (fact: Fact) => void): void {
  const scan: Scan = { source, rest: withPlainCharacters(source), found };
  takeLinks(scan);
  takeMarks(scan);
  takeDates(scan);
  takeAddresses(scan);
  takeIdentifiers(scan);
  readAmounts(scan);
  readTables(scan);
}

/** The facts that a text asserts, in order. */
export function factsIn(text: string): Fact[] {
  const facts: Fact[] = [];
  scanFacts(text, (fact) => {
    if (fact.needs.length > 0) facts.push(fact);
  });
  return facts.sort((a, b) => a.start - b.start);
}

/** Replaces look-alike digits, spaces and hyphens one for one, so that spans stay true. */
function withPlainCharacters(text: string): string {
  return text
    .replace(/[\u00a0\u2009\u202f]/g, ' ')
    .replace(/[‐‑−]/g, '-')
    .replace(/[０-９＄％]/g, (wide) => wide.normalize('NFKC'));
}

/** Takes list numbering and citation marks, which are no facts. */
function takeMarks(scan: Scan): void {
  take(scan, CITATION, () => 'no fact');
  take(scan, POINTER, ({ 0: mark, index, input }) =>
    startsWithUnit(input, index + mark.length) ? undefined : 'no fact',
  );
  take(scan, SPACED_NUMBERING, () => 'no fact');
  let last = 0;
  let isInline = false;
  take(scan, NUMBERING, ({ 0: mark, 1: digits, index, input }) => {
    const [number, before] = [Number(digits), textBefore(input, index, 16)];
    // Inside a line, only a number that starts or continues a list is one: "The limit is 5. Call us" has a fact.
    const isMarked = mark.endsWith(')') || /[:.!;] \**$/.test(before);
    const follows = number === last + 1 ? isMarked || isInline : number === 1 && isMarked;
    if (!follows && !(LINE_START.test(before) && (number < 100 || number === last + 1))) return undefined;
    [last, isInline] = [number, !LINE_START.test(before)];
    return 'no fact';
  });
}
