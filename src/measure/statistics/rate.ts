import { binomialCdf } from './binomial.js';

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** A share with its exact (Clopper-Pearson) interval. */
export interface Rate extends Interval {
  readonly count: number;
  readonly of: number;
  /** `null` when there are no rows; the interval is then 0..1. */
  readonly rate: number | null;
}

/** `count` of `of`, with an exact two-sided interval. */
export function rateOf(count: number, of: number, confidence = 0.95): Rate {
  const eachSide = (1 + confidence) / 2;
  const [low, high] = [lowerBound(count, of, eachSide), upperBound(count, of, eachSide)];
  return { count, of, rate: of === 0 ? null : count / of, low, high };
}

/** The exact one-sided bound: the highest true rate that `count` of `of` leaves plausible. */
export function upperBound(count: number, of: number, confidence = 0.95): number {
  if (!Number.isSafeInteger(count) || !Number.isSafeInteger(of) || count < 0 || count > of) {
    throw new RangeError(`${count} of ${of} is not a count.`);
  }
  if (!(confidence > 0 && confidence < 1)) throw new RangeError('A confidence lies between 0 and 1.');
  if (count === of) return 1;
  let [below, above] = [0, 1];
  for (let step = 0; step < 60; step++) {
    const middle = (below + above) / 2;
    if (binomialCdf(count, of, middle) > 1 - confidence) below = middle;
    else above = middle;
  }
  return above;
}

/** The exact one-sided bound from below. */
function lowerBound(count: number, of: number, confidence = 0.95): number {
  return 1 - upperBound(of - count, of, confidence);
}

/** The most events among `of` trials whose upper bound is within `limit`; -1 if even none is too many. */
export function mostEventsWithin(limit: number, of: number, confidence = 0.95): number {
  return firstWhere((count) => count >= of || upperBound(count, of, confidence) > limit) - 1;
}

/** The fewest trials with which `count` events have an upper bound within `limit`, which must be above zero. */
export function trialsNeeded(limit: number, count: number, confidence = 0.95): number {
  return firstWhere((of) => of > count && binomialCdf(count, of, limit) <= 1 - confidence);
}

/** The least whole number for which `holds`, given that it holds for all greater ones too. */
function firstWhere(holds: (value: number) => boolean): number {
  let [below, above] = [-1, 1];
  while (above < Number.MAX_SAFE_INTEGER / 2 && !holds(above)) [below, above] = [above, above * 2];
  while (above - below > 1) {
    const middle = Math.floor((below + above) / 2);
    if (holds(middle)) above = middle;
    else below = middle;
  }
  return above;
}
