import type { RowResult } from './row.js';
import { numberGroups } from './statistics/bootstrap.js';
import { type PairedTest, pairedTest } from './statistics/paired.js';

const MAX_LISTED = 100;

/** What a comparison needs of a row's result. */
export type ComparedResult = Pick<RowResult, 'id' | 'label' | 'group' | 'status' | 'hash' | 'requestHash'>;

export interface Change {
  readonly id: string;
  readonly before: RowResult['status'];
  readonly after: RowResult['status'];
  readonly isBetter: boolean;
}

export interface Comparison extends PairedTest {
  /** Rows that both results have. */
  readonly paired: number;
  /** The groups of those rows. A row without one counts as its own. */
  readonly groups: number;
  readonly added: number;
  readonly removed: number;
  /** `noise` unless the paired test is significant. */
  readonly verdict: 'better' | 'worse' | 'noise';
  /** The first 100 rows that got worse, then the first 100 that got better. */
  readonly changes: readonly Change[];
  /** The rows that did not come out well, and that the baseline has as good or does not have: how many, and the first 100 ids. */
  readonly newFailures: { readonly count: number; readonly ids: readonly string[] };
}

// From the surest sign that two results are of one row to the weakest. An id alone will not do: it may be a position.
const PAIRINGS: readonly ((result: ComparedResult) => string)[] = [
  ({ id, hash }) => `${hash} ${id}`,
  ({ id, hash }) => (id.startsWith('#') ? hash : `${hash} ${id}`),
  ({ id, requestHash }) => `${requestHash} ${id}`,
  ({ id, label, requestHash }) => (id.startsWith('#') ? `${requestHash} ${label}` : id),
];

/**
 * Compares two results row by row, and tests whether the change is more than noise. A labelled row comes out well when
 * the judge agrees with its label, and any other row when it passes.
 */
export function compareResults(baseline: readonly ComparedResult[], results: readonly ComparedResult[]): Comparison {
  const partners = partnersOf(baseline, results);
  const pairs = results.flatMap((now) => {
    const then = partners.get(now);
    if (!then) return [];
    // A corrected label holds for the earlier verdict on the same text too.
    const before = cameOutWell(then.hash === now.hash ? { ...then, label: now.label } : then);
    return { group: now.group, before, after: cameOutWell(now), earlier: then, now };
  });
  const test = pairedTest(pairs);
  const known = new Set(pairs.filter(({ before }) => !before).map(({ now }) => now));
  const failing = results.filter((now) => !cameOutWell(now) && !known.has(now));
  const changes = (isBetter: boolean): Change[] =>
    pairs
      .filter(({ before, after }) => before !== after && after === isBetter)
      .slice(0, MAX_LISTED)
      .map(({ earlier, now }) => ({ id: now.id, before: earlier.status, after: now.status, isBetter }));
  return {
    paired: pairs.length,
    groups: numberGroups(pairs).groups,
    added: results.length - pairs.length,
    removed: baseline.length - pairs.length,
    ...test,
    verdict: !test.significant ? 'noise' : test.better > test.worse ? 'better' : 'worse',
    changes: [...changes(false), ...changes(true)],
    newFailures: { count: failing.length, ids: failing.slice(0, MAX_LISTED).map(({ id }) => id) },
  };
}

/** Whether the judge agrees with the row's label or, if it has none, passes it. */
export function cameOutWell(result: Pick<RowResult, 'label' | 'status'>): boolean {
  return result.status === (result.label === 'fail' ? 'FAIL' : 'PASS');
}

/** Each result's row in the baseline. */
export function partnersOf<T extends ComparedResult>(baseline: readonly T[], results: readonly T[]): Map<T, T> {
  const partners = new Map<T, T>();
  const taken = new Set<ComparedResult>();
  for (const keyOf of PAIRINGS) {
    const waiting = new Map<string, T[]>();
    for (const then of baseline.toReversed()) {
      if (!taken.has(then) && waiting.get(keyOf(then))?.push(then) === undefined) waiting.set(keyOf(then), [then]);
    }
    for (const now of results) {
      const then = partners.has(now) ? undefined : waiting.get(keyOf(now))?.pop();
      if (!then) continue;
      partners.set(now, then);
      taken.add(then);
    }
  }
  return partners;
}
