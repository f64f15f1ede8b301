import type { Steps } from '../steps.js';

export const FACT_KINDS = ['amount', 'percentage', 'date', 'identifier', 'link', 'email', 'phone', 'address'] as const;
export type FactKind = (typeof FACT_KINDS)[number];

/** Version 1 of the model judges reads facts as revision 1 did, because the facts decide which requests it sends. */
export type Revision = 1 | 2;

/** What a stretch of text says, as keys that are the same for every spelling. */
export interface Meaning {
  readonly kind: FactKind;
  /** In an output, it holds if the sources give every key of one of these lists. With no list, it is not checked. */
  readonly needs: readonly (readonly string[])[];
  /** The keys that it gives in a source. */
  readonly gives: readonly string[];
  /** Facts of one family could stand in each other's place, as two prices could. */
  readonly family?: string;
  /** Which end of a range it is. The top of one range does not bear out the bottom of another. */
  readonly bound?: 'low' | 'high';
  /** The period of a price: $49 a month does not bear out $49 a year. */
  readonly per?: string;
  /** For an openly rounded figure: the values that round to it. */
  readonly rounds?: Rounding;
  /** The figure is an estimate or a limit, so it bears out no rounder one. */
  readonly isHedged?: boolean;
}

/** The ends of a range, as multiples of the figure that was written. */
export interface Rounding {
  readonly low: number;
  readonly high: number;
  /** How many significant digits a whole number in the range needs, so that "over $50" is not read out of "$55". */
  readonly digits: number;
}

export interface Fact extends Meaning {
  /** The whole text that it stands in. */
  readonly source: string;
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** A text that readers take facts out of, one after another, so that no digit is read twice. */
export interface Scan {
  readonly source: string;
  /** The text with what was taken blanked out. Every character keeps its place. */
  rest: string;
  readonly found: (fact: Fact) => void;
  readonly revision: Revision;
  /** The name of the field that holds the text. */
  readonly name: string;
}

/** What a reader makes of a match: a fact (of its first `length` characters), no fact at all, or not its business. */
export type Reading = (Meaning & { readonly length?: number }) | 'no fact' | undefined;

export const BLANK = '¦';
/** One pass over a shorter text is too quick to need a pause after it. */
const LONG_TEXT = 5000;

/** Reads each match of a global pattern, and blanks those that were understood. */
export function* take(scan: Scan, pattern: RegExp, read: (match: RegExpExecArray) => Reading): Steps {
  let rest = '';
  let from = 0;
  for (let at = 0, count = 1; ; count++) {
    // Another scan may have used the pattern during a pause.
    pattern.lastIndex = at;
    const match = pattern.exec(scan.rest);
    if (!match) break;
    at = pattern.lastIndex;
    const reading = read(match);
    if (reading !== undefined) {
      at = match.index + ((reading === 'no fact' ? undefined : reading.length) ?? match[0].length);
      if (reading !== 'no fact') report(scan, reading, match.index, at);
      rest += scan.rest.slice(from, match.index) + BLANK.repeat(at - match.index);
      from = at;
    }
    if (count % 32 === 0) yield;
  }
  if (from > 0) scan.rest = rest + scan.rest.slice(from);
  if (scan.rest.length > LONG_TEXT) yield;
}

/** Blanks stretches that are known by their place, in order. */
export function blank(scan: Scan, spans: readonly { readonly start: number; readonly end: number }[]): void {
  let [rest, from] = ['', 0];
  for (const { start, end } of spans) {
    if (end <= from) continue;
    rest += scan.rest.slice(from, start) + BLANK.repeat(end - Math.max(start, from));
    from = end;
  }
  if (from > 0) scan.rest = rest + scan.rest.slice(from);
}

export function report({ source, found }: Scan, meaning: Meaning, start: number, end: number): void {
  found(factAt(meaning, source, start, end));
}

/** Every fact has the same shape, which keeps the code that reads them fast. */
export function factAt(meaning: Meaning, source: string, start: number, end: number): Fact {
  const { kind, needs, gives, family, bound, per, rounds, isHedged } = meaning;
  const text = source.slice(start, end);
  return { kind, needs, gives, family, bound, per, rounds, isHedged, source, start, end, text };
}

/** The needs of a fact for which any one of these keys will do. */
export function anyOf(...keys: readonly string[]): string[][] {
  return keys.map((key) => [key]);
}

export function holds(fact: Meaning, given: ReadonlySet<string>): boolean {
  return fact.needs.some((keys) => keys.every((key) => given.has(key)));
}

/** The few characters before a place: looking no further keeps reading linear. */
export function textBefore(text: string, index: number, length = 40): string {
  return text.slice(Math.max(0, index - length), index);
}

/** A map from each spelling to its meaning, out of `{ meaning: 'spellings with spaces between' }`. */
export function bySpelling(table: Readonly<Record<string, string>>): Map<string, string> {
  return new Map(Object.entries(table).flatMap(([name, all]) => all.split(' ').map((word) => [word, name] as const)));
}

/** The lower-case words of a name in any style: `refundAmount`, `refund_amount`, `Refund amount`. */
export function wordsOf(name: string): string[] {
  const spaced = name.replace(/([a-z\d])([A-Z])/g, '$1 $2');
  return spaced.toLowerCase().match(/[a-z]+/g) ?? [];
}
