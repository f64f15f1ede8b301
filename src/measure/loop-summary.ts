import { addUsage, NO_USAGE, type Usage } from '../core/usage.js';
import type { Reason } from '../loop/outcome.js';
import type { RowResult, RunResult } from './row.js';
import { type Rate, rateOf } from './statistics/rate.js';

export interface Latency {
  readonly meanMs: number;
  readonly medianMs: number;
  readonly p95Ms: number;
}

/** What the first, second or a later attempt bought, and what it cost. */
export interface AttemptSummary {
  readonly attempt: number;
  /** The runs that made it. */
  readonly runs: number;
  /** Those in which it gave the first draft that passed. */
  readonly accepted: number;
  readonly usage: Usage;
  readonly latency: Latency;
}

export interface LoopSummary {
  readonly runs: number;
  readonly firstAttempt: Rate;
  /** Accepted only after a retry. */
  readonly rescued: Rate;
  /** Not accepted, for whatever reason. */
  readonly failed: Rate;
  readonly reasons: Readonly<Partial<Record<Reason, number>>>;
  readonly attempts: readonly AttemptSummary[];
}

export function summarizeLoop(results: readonly RowResult[]): LoopSummary | undefined {
  const runs = results.flatMap(({ run }) => run ?? []);
  if (runs.length === 0) return undefined;
  const reasons: Partial<Record<Reason, number>> = {};
  for (const { reason } of runs) reasons[reason] = (reasons[reason] ?? 0) + 1;
  const most = runs.reduce((longest, { attempts }) => Math.max(longest, attempts.length), 0);
  const attempts = Array.from({ length: most }, (_, at) => attemptSummary(runs, at + 1));
  const first = attempts[0]?.accepted ?? 0;
  const accepted = reasons.accepted ?? 0;
  return {
    runs: runs.length,
    firstAttempt: rateOf(first, runs.length),
    rescued: rateOf(accepted - first, runs.length),
    failed: rateOf(runs.length - accepted, runs.length),
    reasons,
    attempts,
  };
}

export function latencyOf(durations: readonly number[]): Latency {
  const sorted = Float64Array.from(durations).sort();
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
  const mean = sorted.reduce((sum, ms) => sum + ms, 0) / (sorted.length || 1);
  return { meanMs: Math.round(mean * 100) / 100, medianMs: at(0.5), p95Ms: at(0.95) };
}

function attemptSummary(runs: readonly RunResult[], attempt: number): AttemptSummary {
  const made = runs.flatMap((run) => run.attempts[attempt - 1] ?? []);
  return {
    attempt,
    runs: made.length,
    accepted: runs.filter(({ passedAt }) => passedAt === attempt).length,
    usage: made.reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE),
    latency: latencyOf(made.map(({ durationMs }) => durationMs)),
  };
}
