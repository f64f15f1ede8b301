import { mostEventsWithin, upperBound } from '../statistics/rate.js';
import { type Bounded, USUAL_CUT } from './certificate.js';

/** The scores of labelled rows. A row that no threshold accepts has -Infinity, and one that all accept, Infinity. */
export interface Scores {
  readonly good: readonly number[];
  readonly bad: readonly number[];
}

export interface Choice {
  /** Absent if no threshold is within the limit and accepts a good row. */
  readonly threshold?: number;
  /** At the threshold; without one, the fewest with which any good row is accepted. */
  readonly falseAccept: Bounded;
}

/**
 * The most lenient threshold whose false accepts have an exact bound within `limit`.
 *
 * If k false accepts are allowed, it lies just above the (k+1)th highest bad score. The true share of bad scores above
 * that one exceeds the limit only when k or fewer of the sample fell into the top `limit` of the distribution, which
 * is the very event that the binomial bound prices. So trying every threshold costs no confidence, and ties only make
 * the bound safer. Every threshold has to be above `floor`.
 *
 * It is no lower than `least`, which must not depend on the bad scores: the search then merely stops there.
 */
export function chooseThreshold(
  { good, bad }: Scores,
  limit: number,
  confidence: number,
  floor: number,
  least = floor,
): Choice {
  const bounded = (threshold: number): Bounded => {
    const count = bad.filter((score) => score >= threshold).length;
    return { count, of: bad.length, bound: upperBound(count, bad.length, confidence) };
  };
  const allowed = mostEventsWithin(limit, bad.length, confidence);
  const excluded = Math.max(floor, bad.toSorted(descending)[allowed] ?? Number.POSITIVE_INFINITY);
  const best = good.reduce((highest, score) => Math.max(highest, score), floor);
  if (best <= excluded) return { falseAccept: bounded(best > floor ? best : Number.MAX_VALUE) };
  const next = [...good, ...bad].reduce((lowest, score) => (score > excluded && score < lowest ? score : lowest), best);
  const threshold = Math.max(least, justAbove(excluded, next));
  return { threshold, falseAccept: bounded(threshold) };
}

/** The usual cut, or the lowest good score beneath it. A threshold below that would let in only more bad rows. */
export function lowestUseful(good: readonly number[]): number {
  const lowest = good.reduce((least, score) => (score > 0 && score < least ? score : least), USUAL_CUT);
  const rounded = Number(lowest.toFixed(4));
  return rounded <= lowest ? rounded : Number((rounded - 1e-4).toFixed(4));
}

/** The highest score below which so few good rows lie that their exact bound is within `limit`, else -Infinity. */
export function highestFailBelow(good: readonly number[], limit: number, confidence: number): number {
  return (
    good.toSorted(descending).reverse()[mostEventsWithin(limit, good.length, confidence)] ?? Number.NEGATIVE_INFINITY
  );
}

// Subtraction would give NaN for two infinities.
const descending = (a: number, b: number): number => Number(a < b) - Number(a > b);

/** A number above `score` and at most `next`, with four decimals where that is fine enough. */
function justAbove(score: number, next: number): number {
  for (let decimals = 4; decimals <= 15; decimals++) {
    const rounded = Number(score.toFixed(decimals));
    const above = rounded > score ? rounded : Number((rounded + 10 ** -decimals).toFixed(decimals));
    if (above > score && above <= next) return above;
  }
  return next;
}
