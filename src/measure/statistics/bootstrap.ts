import { seededRandom } from './random.js';
import type { Interval } from './rate.js';

export interface Grouped {
  /** Rows that share a source. A row without one is a group of its own. */
  readonly group?: string | number | undefined;
}

export interface Labelled extends Grouped {
  readonly label: 'pass' | 'fail';
}

/** A figure with its 95% interval. */
export interface Estimate extends Interval {
  readonly value: number;
}

/** Each row's group, numbered from 0 in order of appearance. */
export function numberGroups(rows: readonly Grouped[]): { groupOf: Uint32Array; groups: number } {
  const numbers = new Map<string | number, number>();
  let groups = 0;
  const groupOf = Uint32Array.from(rows, ({ group }) => {
    if (group === undefined) return groups++;
    if (!numbers.has(group)) numbers.set(group, groups++);
    return numbers.get(group) as number;
  });
  return { groupOf, groups };
}

/**
 * A figure and its 95% percentile interval, from seeded resamples of whole groups. `statistic` is told how often each
 * group was drawn, and gives NaN for a resample that lacks a label. `fallback` serves where resampling shows no
 * spread, as for a judge that made no mistake: an interval of no width would claim certainty.
 */
export function bootstrap(
  groups: number,
  statistic: (timesDrawn: Uint32Array) => number,
  fallback: (value: number) => Interval,
): Estimate | null {
  const timesDrawn = new Uint32Array(groups).fill(1);
  const value = statistic(timesDrawn);
  if (Number.isNaN(value)) return null;
  const random = seededRandom(1);
  const figures: number[] = [];
  // With many groups the interval is so narrow that fewer resamples place its ends to the third decimal.
  for (let left = groups > 5000 ? 400 : 2000; left > 0; left--) {
    timesDrawn.fill(0);
    for (let draw = 0; draw < groups; draw++) (timesDrawn[Math.floor(random() * groups)] as number)++;
    const figure = statistic(timesDrawn);
    if (!Number.isNaN(figure)) figures.push(figure);
  }
  figures.sort((a, b) => a - b);
  const tail = Math.floor(figures.length * 0.025);
  const [low = value, high = value] = [figures[tail], figures[figures.length - 1 - tail]];
  const interval = high - low < 1e-12 ? fallback(value) : { low, high };
  return { value, low: Math.min(interval.low, value), high: Math.max(interval.high, value) };
}

/** Hoeffding's 95% interval for a mean of figures in 0..1, with as many draws as the rarer label has groups. */
export function widestInterval(rows: readonly Labelled[], value: number): Interval {
  const groupsWith = (label: string): number => numberGroups(rows.filter((row) => row.label === label)).groups;
  const draws = Math.min(groupsWith('pass'), groupsWith('fail'));
  // At either end the exact bound applies, and is much tighter.
  const reach = value === 0 || value === 1 ? 1 - 0.025 ** (1 / draws) : Math.sqrt(Math.log(40) / (2 * draws));
  return { low: Math.max(0, value - reach), high: Math.min(1, value + reach) };
}
