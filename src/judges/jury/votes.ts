import type { Judgment, Score, Status } from '../../core/judgment.js';

/** What a strategy knows of one voter. */
export interface Vote {
  readonly name: string;
  readonly status: 'PASS' | 'FAIL';
  /** Above zero. */
  readonly weight: number;
  /** The voter's numerical score scaled to 0..1, else 1 for a pass and 0 for a failure. */
  readonly score: number;
}

export type StrategyResult =
  | { readonly status: 'PASS' | 'FAIL'; readonly reasoning?: string; readonly score?: Score }
  | { readonly status: Exclude<Status, 'PASS' | 'FAIL'>; readonly reasoning?: string };

/** A pure function of the votes, of which there is at least one. Their order does not depend on the members'. */
export interface Strategy {
  (votes: readonly Vote[], others: { readonly abstainedWeight: number }): boolean | StrategyResult;
  /** A hash or version of the rule. Without one, the jury has no fingerprint. */
  readonly fingerprint?: string;
}

// Far above the rounding error of a sum, and far below any difference that a person means.
const TOLERANCE = 1e-12;

/** A judgment as a vote: anything but a pass is a vote against. */
export function toVote({ name, status, score }: Judgment, weight: number): Vote {
  const passed = status === 'PASS';
  const unit = score?.kind === 'numerical' ? (score.value - score.min) / (score.max - score.min) : Number(passed);
  return Object.freeze({ name, status: passed ? 'PASS' : 'FAIL', weight, score: unit });
}

/** Votes from the lowest score to the highest, in an order that the members' order cannot change. */
export function inFixedOrder(votes: readonly Vote[]): readonly Vote[] {
  const byText = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return Object.freeze(
    votes.toSorted(
      (a, b) => a.score - b.score || a.weight - b.weight || byText(a.status, b.status) || byText(a.name, b.name),
    ),
  );
}

/** The total weight. Floating-point addition depends on order, so the smallest is always added first. */
export function weightOf(parts: readonly { readonly weight: number }[]): number {
  const weights = parts.map((part) => part.weight).sort((a, b) => a - b);
  return weights.reduce((sum, weight) => sum + weight, 0);
}

/** -1, 0 or 1 as `a` is below, level with or above `b`. Rounding does not count: 0.1 + 0.2 is level with 0.3. */
export function compare(a: number, b: number): number {
  return Math.abs(a - b) <= TOLERANCE * Math.max(a, b) ? 0 : Math.sign(a - b);
}

/** A weight or a figure without the digits that only rounding put there. */
export function tidy(figure: number): number {
  return Number(figure.toPrecision(12));
}
