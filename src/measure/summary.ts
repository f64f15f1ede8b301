import type { Status } from '../core/judgment.js';
import { addUsage, NO_USAGE, type Usage } from '../core/usage.js';
import { type Latency, type LoopSummary, latencyOf, summarizeLoop } from './loop-summary.js';
import type { Label, RowResult } from './row.js';
import { auroc } from './statistics/auroc.js';
import { balancedAccuracy } from './statistics/balanced-accuracy.js';
import type { Estimate } from './statistics/bootstrap.js';
import { type Interval, type Rate, rateOf } from './statistics/rate.js';

const MAX_LISTED = 100;

export type Counts = Readonly<Record<Status, number>>;

export interface Rates {
  readonly rows: number;
  readonly counts: Counts;
  /** Errors and abstentions stay in each rate's denominator, and are counted here. */
  readonly countsByLabel: Readonly<Record<Label, Counts>>;
  /** `PASS` among all rows. */
  readonly passRate: Rate;
  /** `PASS` among the rows labelled `fail`. */
  readonly falseAccept: Rate;
  /** `FAIL` among the rows labelled `pass`. */
  readonly falseReject: Rate;
  /** `null` when a label is absent. */
  readonly balancedAccuracy: number | null;
}

/** The rates of one judge or criterion, over the rows that it was asked about. */
export interface PartRates extends Rates {
  readonly judge: string;
  readonly criterion?: string;
}

/** The rates of the rows that have one tag. */
export interface TagRates extends Rates {
  readonly tag: string;
}

export interface Summary extends Rates {
  readonly balancedAccuracyInterval: Interval | null;
  /** Over the labelled rows that have a score. `null` when a label is absent among them. */
  readonly auroc: number | null;
  readonly aurocInterval: Interval | null;
  readonly aurocRows: number;
  /** The 100 most often asked, in order of appearance. */
  readonly judges: readonly PartRates[];
  readonly criteria: readonly PartRates[];
  /** Present if some rows have tags: at most 100, from the lowest pass rate up. */
  readonly tags?: readonly TagRates[];
  /** The first 100 false accepts and the first 100 false rejects. */
  readonly disagreements: readonly Pick<RowResult, 'id' | 'label' | 'status' | 'score' | 'reasoning'>[];
  /** Each cause of errors, with its first row. */
  readonly errors: readonly {
    readonly code: string;
    readonly count: number;
    readonly id: string;
    readonly reasoning: string;
  }[];
  /** The model versions that answered. */
  readonly models: readonly string[];
  readonly usage: Usage;
  readonly latency: Latency;
  /** Present if some rows had no output, and ran the loop. */
  readonly loop?: LoopSummary;
}

type Tally = Record<Label | 'none', Record<Status, number>>;

/** The rates of these results. Intervals are at 95%. */
export function summarize(results: readonly RowResult[]): Summary {
  const tally = emptyTally();
  for (const result of results) tally[result.label ?? 'none'][result.status]++;
  const labelled = results.filter((result): result is RowResult & { label: Label } => result.label !== undefined);
  const scored = labelled.filter((row): row is typeof row & { score: number } => row.score !== undefined);
  const area = auroc(scored);
  const wrong = (label: Label, status: Status): RowResult[] =>
    labelled.filter((row) => row.label === label && row.status === status).slice(0, MAX_LISTED);
  const loop = summarizeLoop(results);
  return {
    ...ratesOf(tally),
    balancedAccuracyInterval: intervalOf(balancedAccuracy(labelled)),
    auroc: area?.value ?? null,
    aurocInterval: intervalOf(area),
    aurocRows: scored.length,
    ...partRates(results),
    ...tagRates(results),
    disagreements: [...wrong('fail', 'PASS'), ...wrong('pass', 'FAIL')].map(
      ({ id, label, status, score, reasoning }) => ({ id, label, status, score, reasoning }),
    ),
    errors: errorsOf(results),
    models: [...new Set(results.flatMap(({ models }) => models))].sort(),
    usage: results.reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE),
    latency: latencyOf(results.map(({ durationMs }) => durationMs)),
    ...(loop && { loop }),
  };
}

function emptyTally(): Tally {
  const none = { PASS: 0, FAIL: 0, ABSTAIN: 0, ERROR: 0 };
  return { pass: { ...none }, fail: { ...none }, none };
}

function total(counts: Counts): number {
  return counts.PASS + counts.FAIL + counts.ABSTAIN + counts.ERROR;
}

function sizeOf({ pass, fail, none }: Tally): number {
  return total(pass) + total(fail) + total(none);
}

function ratesOf(tally: Tally): Rates {
  const { pass, fail, none } = tally;
  const all = (status: Status): number => pass[status] + fail[status] + none[status];
  const [good, bad, rows] = [total(pass), total(fail), sizeOf(tally)];
  return {
    rows,
    counts: { PASS: all('PASS'), FAIL: all('FAIL'), ABSTAIN: all('ABSTAIN'), ERROR: all('ERROR') },
    countsByLabel: { pass, fail },
    passRate: rateOf(all('PASS'), rows),
    falseAccept: rateOf(fail.PASS, bad),
    falseReject: rateOf(pass.FAIL, good),
    // One division, so that a figure that equals a gate's limit is not a rounding error below it.
    balancedAccuracy: good > 0 && bad > 0 ? (pass.PASS * bad + fail.FAIL * good) / (2 * good * bad) : null,
  };
}

function intervalOf(estimate: Estimate | null): Interval | null {
  return estimate && { low: estimate.low, high: estimate.high };
}

function partRates(results: readonly RowResult[]): Pick<Summary, 'judges' | 'criteria'> {
  const parts = new Map<string, { judge: string; criterion?: string; tally: Tally }>();
  for (const result of results) {
    for (const { judge, criterion, status } of result.parts) {
      const key = criterion === undefined ? judge : `${judge}\0${criterion}`;
      const part = parts.get(key) ?? { judge, criterion, tally: emptyTally() };
      parts.set(key, part);
      part.tally[result.label ?? 'none'][status]++;
    }
  }
  const listed = (ofCriteria: boolean): PartRates[] => {
    const all = [...parts.values()].filter(({ criterion }) => (criterion !== undefined) === ofCriteria);
    const most = new Set(all.toSorted((a, b) => sizeOf(b.tally) - sizeOf(a.tally)).slice(0, MAX_LISTED));
    return all.filter((part) => most.has(part)).map(({ tally, ...names }) => ({ ...names, ...ratesOf(tally) }));
  };
  return { judges: listed(false), criteria: listed(true) };
}

/** The part of a summary that goes by tag. */
export function tagRates(results: readonly RowResult[]): Pick<Summary, 'tags'> {
  const tallies = new Map<string, Tally>();
  for (const { tags = [], label, status } of results) {
    for (const tag of tags) {
      const tally = tallies.get(tag) ?? emptyTally();
      tallies.set(tag, tally);
      tally[label ?? 'none'][status]++;
    }
  }
  const passing = (tally: Tally): number => (tally.pass.PASS + tally.fail.PASS + tally.none.PASS) / sizeOf(tally);
  const worst = [...tallies].sort(([, a], [, b]) => passing(a) - passing(b)).slice(0, MAX_LISTED);
  return worst.length === 0 ? {} : { tags: worst.map(([tag, tally]) => ({ tag, ...ratesOf(tally) })) };
}

function errorsOf(results: readonly RowResult[]): Summary['errors'] {
  const errors = new Map<string, { code: string; count: number; id: string; reasoning: string }>();
  for (const { status, code = 'judge_error', id, reasoning } of results) {
    if (status !== 'ERROR') continue;
    const error = errors.get(code) ?? { code, count: 0, id, reasoning };
    errors.set(code, error);
    error.count++;
  }
  return [...errors.values()];
}
