import { ConfigError, messageOf } from './errors.js';

/** Milliseconds, or text with a unit: `500ms`, `30s`, `2m`, `1h`. */
export type Duration = number | string;

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 };
// Node fires a longer timer at once.
const LONGEST_MS = 24 * 24 * 3_600_000;

/** A duration in milliseconds. `what` names the setting in the error. */
export function toMilliseconds(duration: Duration, what = 'timeout'): number {
  const match = typeof duration === 'string' ? /^(\d+(?:\.\d+)?) ?(ms|s|min|m|h)$/i.exec(duration.trim()) : null;
  const ms = match ? Number(match[1]) * (UNITS[match[2]?.toLowerCase() ?? ''] ?? Number.NaN) : duration;
  if (typeof ms !== 'number' || !(ms > 0 && ms <= LONGEST_MS)) {
    throw new ConfigError(
      `${what} must be a duration above zero and up to 24 days, such as 500ms, 30s or 2m, not "${messageOf(duration)}".`,
    );
  }
  return ms;
}

/** A duration as people read it: `250 ms`, `1.5 s`. */
export function formatDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}
