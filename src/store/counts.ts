import type { Judgment } from '../core/judgment.js';
import type { Outcome } from '../loop/outcome.js';
import type { StoredDraft } from './run.js';

/** Figures that add up, by name. They hold no customer text, and so outlive the runs that they count. */
export type Counts = Record<string, number>;

/** Each latency bin is 4% wider than the one before, so its middle is within 2% of all that it holds. */
const GROWTH = 1.04;
const LATENCY = 'ms:';
const FAILURE = 'failed:';

export function countsOf(outcome: Outcome<unknown>, drafts: readonly StoredDraft[], final: number): Counts {
  const { status, attempts, usage, durationMs } = outcome;
  const counts: Counts = { [status]: 1, attempts, ...usage };
  const firstPassed = drafts[0]?.evaluation?.passed === true;
  if (status === 'ACCEPTED') counts[firstPassed || final <= 1 ? 'firstAttemptPasses' : 'rescues'] = 1;
  if (attempts > 0) counts[LATENCY + Math.round(Math.log(Math.max(1, durationMs)) / Math.log(GROWTH))] = 1;
  // A draft that passed can still have missed a preferred judge, which blocked nothing.
  const refused = drafts.filter(({ evaluation }) => !evaluation?.passed);
  for (const judgment of refused.flatMap(({ judgments }) => judgments.filter(({ status }) => status === 'FAIL'))) {
    const criteria = failedCriteria(judgment);
    for (const name of criteria.length > 0 ? criteria : [judgment.name]) counts[FAILURE + name] = 1;
  }
  return counts;
}

/** A check with a span is about a part of the answer, and may be named by it. */
function failedCriteria({ status, criterionId, span, name, checks }: Judgment): string[] {
  if (status !== 'FAIL') return [];
  if (criterionId === undefined) return checks.flatMap(failedCriteria);
  return [span ? criterionId : name];
}

export function addCounts(sum: Counts, more: Counts): Counts {
  for (const name in more) sum[name] = (sum[name] ?? 0) + (more[name] ?? 0);
  return sum;
}

/** The latency, in milliseconds, that this share of runs stayed within. `null` without runs. */
export function percentile(counts: Counts, share: number): number | null {
  const bins = withPrefix(counts, LATENCY).sort(([a], [b]) => Number(a) - Number(b));
  let left = Math.ceil(share * bins.reduce((sum, [, runs]) => sum + runs, 0));
  for (const [bin, runs] of bins) {
    left -= runs;
    if (left <= 0) return Math.round(GROWTH ** Number(bin));
  }
  return null;
}

/** Criteria and judges by the number of runs in which they failed a draft, the most first. */
export function failures(counts: Counts): { name: string; runs: number }[] {
  return withPrefix(counts, FAILURE)
    .map(([name, runs]) => ({ name, runs }))
    .sort((a, b) => b.runs - a.runs || (a.name < b.name ? -1 : 1));
}

function withPrefix(counts: Counts, prefix: string): [string, number][] {
  return Object.entries(counts).flatMap(([name, count]) =>
    name.startsWith(prefix) ? [[name.slice(prefix.length), count]] : [],
  );
}
