import { quote } from '../../text/quoting.js';

export const COVERAGE_METRICS = ['lines', 'branches', 'functions'] as const;

export type CoverageMetric = (typeof COVERAGE_METRICS)[number];

export interface Count {
  readonly covered: number;
  readonly total: number;
}

/** The counts of each source file, by its name. */
export type FileCounts = Map<string, Count>;

/** Counts by file, then by line, branch or function. */
export type Tally = Map<string, Map<string, Count>>;

/** Notes one line, branch or function. Reports list some twice, such as once a test run: the better count stands. */
export function note(tally: Tally, file: string, item: string, covered: number, total = 1): void {
  if (covered > total) throw new Error(`it has ${covered} of ${total} covered in ${quote(file)}`);
  const items = tally.get(file) ?? new Map<string, Count>();
  const before = items.get(item) ?? { covered, total };
  items.set(item, { covered: Math.max(before.covered, covered), total: Math.max(before.total, total) });
  tally.set(file, items);
}

export function sumOf(counts: Iterable<Count>): Count {
  const sum = { covered: 0, total: 0 };
  for (const { covered, total } of counts) {
    sum.covered += covered;
    sum.total += total;
  }
  return sum;
}

export function byFile(tally: Tally): FileCounts {
  return new Map(Array.from(tally, ([file, items]) => [file, sumOf(items.values())]));
}

/** A count as a report writes it. Throws for anything else, so that damage is not read as a zero. */
export function toCount(text: string | undefined): number {
  if (/^\d+(?:\.\d+)?(?:e\+?\d+)?$/i.test(text?.trim() ?? '')) return Number(text);
  throw new Error(`it has ${quote(text ?? '')} where a count belongs`);
}

/** A line's number. Exporters give a negative one to code that a compiler generated. */
export function toLine(text: string | undefined): string {
  return /^-\d+$/.test(text?.trim() ?? '') ? String(Number(text)) : String(toCount(text));
}

/** 1 if a count of executions is above zero. gcov writes a negative one after a race between threads. */
export function wasHit(text: string | undefined): number {
  return !/^-\d*$/.test(text?.trim() ?? '') && toCount(text) > 0 ? 1 : 0;
}
