export const FACT_KINDS = ['amount', 'percentage', 'date', 'identifier', 'link', 'email', 'phone', 'address'] as const;
export type FactKind = (typeof FACT_KINDS)[number];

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
}

/** What a reader makes of a match: a fact (of its first `length` characters), no fact at all, or not its business. */
export type Reading = (Meaning & { readonly length?: number }) | 'no fact' | undefined;

const BLANK = '¦';

/** Reads each match of a global pattern, and blanks those that were understood. */
export function take(scan: Scan, pattern: RegExp, read: (match: RegExpExecArray) => Reading): void {
  let rest = '';
  let from = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(scan.rest); match; match = pattern.exec(scan.rest)) {
    const reading = read(match);
    if (reading === undefined) continue;
    const end = match.index + ((reading === 'no fact' ? undefined : reading.length) ?? match[0].length);
    if (reading !== 'no fact') report(scan, reading, match.index, end);
    rest += scan.rest.slice(from, match.index) + BLANK.repeat(end - match.index);
    from = end;
    pattern.lastIndex = end;
  }
  if (from > 0) scan.rest = rest + scan.rest.slice(from);
}

export function report(
  scan: Scan,
  { kind, needs, gives, family, bound, per }: Meaning,
  start: number,
  end: number,
): void {
  const { source } = scan;
  scan.found({ kind, needs, gives, family, bound, per, source, start, end, text: source.slice(start, end) });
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
