import type { Usage } from '../../src/core/usage.js';

const whole = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

export const NONE = '–';

export function count(value: number): string {
  return value < 100_000 ? whole.format(Math.round(value)) : compact.format(value);
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** Never rounds a few to none, or most to all. */
export function percent(share: number): string {
  if (!Number.isFinite(share)) return NONE;
  if (share > 0 && share < 0.001) return '<0.1%';
  if (share < 1 && share > 0.999) return '>99.9%';
  return `${Number((share * 100).toFixed(1))}%`;
}

/** A rate of outcomes, and its base in words. A turn of tool calls has no outcome, so it is no part of the base. */
export function shareOf(part: number, { runs, toolTurns }: { runs: number; toolTurns: number }): [string, string] {
  const base = runs - toolTurns;
  return [percent(part / base), `${count(part)} of ${counted(base, toolTurns > 0 ? 'other run' : 'run')}`];
}

export function duration(ms: number | null | undefined): string {
  if (ms === null || ms === undefined) return NONE;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${Number((ms / 1000).toFixed(1))} s` : `${Math.round(ms / 60_000)} min`;
}

export function dateTime(time: string): string {
  return moment.format(new Date(time));
}

export function dayOf(time: string): string {
  return day.format(new Date(time));
}

export function ago(time: string, now = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

export function tokensOf(usage?: Usage): number {
  return usage ? usage.inputTokens + usage.outputTokens : 0;
}
