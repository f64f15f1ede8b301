import type { Context } from '../../core/context.js';
import { formatDuration } from '../../core/duration.js';
import { ConfigError } from '../../core/errors.js';

const DEFAULT_MAX_AGE_MS = 10 * 60_000;
// The kernel stamps files from a clock that runs a few ticks behind, and some file systems keep only even seconds.
const CLOCK_LAG_MS = 20;
const COARSE_STAMP_MS = 2000;
const MAX_SKEW_MS = 5 * 60_000;

// All the judges of one judgment share one frozen context, so it stands for that judgment.
const firstCommand = new WeakMap<Context, number>();

/** Notes that a judge is about to run a program, which may write the reports that later judges read. */
export function noteCommandStart(context: Context): void {
  if (!firstCommand.has(context)) firstCommand.set(context, Date.now());
}

/** What is wrong with the date of a report that was last written at `writtenAt`, if anything. */
export function staleness(writtenAt: number, context: Context, maxAgeMs: number | undefined): string | undefined {
  const written = `was written at ${new Date(writtenAt).toISOString()}`;
  if (writtenAt > Date.now() + MAX_SKEW_MS) return `${written}, which is in the future`;
  const latest = writtenAt + (writtenAt % 1000 === 0 ? COARSE_STAMP_MS : CLOCK_LAG_MS);
  const startedAt = runStart(context) ?? (maxAgeMs === undefined ? firstCommand.get(context) : undefined);
  if (startedAt !== undefined && latest < startedAt) {
    return `${written}, before this run started at ${new Date(startedAt).toISOString()}`;
  }
  const limit = maxAgeMs ?? (startedAt === undefined ? DEFAULT_MAX_AGE_MS : Number.POSITIVE_INFINITY);
  return latest < Date.now() - limit ? `${written}, more than maxAge (${formatDuration(limit)}) ago` : undefined;
}

function runStart({ execution }: Context): number | undefined {
  const startedAt: unknown = execution?.startedAt;
  if (startedAt == null) return undefined;
  // Date.parse alone reads "1" as a day in 2001, under which every report would be fresh.
  const time = typeof startedAt === 'string' && /^\d{4}-\d\d-\d\d/.test(startedAt) ? Date.parse(startedAt) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new ConfigError('context.execution.startedAt must be an ISO 8601 time, as new Date().toISOString() gives.');
}
