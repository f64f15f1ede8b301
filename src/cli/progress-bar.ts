import type { RowResult } from '../measure/row.js';
import { say } from './terminal.js';

const WIDTH = 24;

export interface ProgressBar {
  add(result: Pick<RowResult, 'status'>, wasResumed: boolean): void;
  stop(): void;
}

/** A bar on standard error, redrawn in place on a terminal. A log gets a line now and then. */
export function progressBar(total: number): ProgressBar {
  const { stderr } = process;
  const started = performance.now();
  const seen = { done: 0, resumed: 0, errors: 0 };
  const clear = '\r\x1b[K';
  const draw = (): void => {
    const line = progressLine({ ...seen, total, elapsedMs: performance.now() - started });
    if (stderr.isTTY) stderr.write(clear + line.slice(0, (stderr.columns || 80) - 1));
    else say(line);
  };
  const timer = setInterval(draw, stderr.isTTY ? 200 : 10_000).unref();
  return {
    add({ status }, wasResumed) {
      seen.done++;
      if (wasResumed) seen.resumed++;
      if (status === 'ERROR') seen.errors++;
    },
    stop() {
      clearInterval(timer);
      if (stderr.isTTY) stderr.write(clear);
    },
  };
}

export function progressLine(progress: Record<'done' | 'resumed' | 'errors' | 'total' | 'elapsedMs', number>): string {
  const { done, resumed, errors, total, elapsedMs } = progress;
  const filled = Math.floor((WIDTH * done) / total);
  // Resumed rows took no time, and would make the rest look quick.
  const left = done > resumed ? `, ${clock((elapsedMs / (done - resumed)) * (total - done))} left` : '';
  const erred = errors > 0 ? `, ${errors} erred` : '';
  return `[${'#'.repeat(filled).padEnd(WIDTH, '-')}] ${done} of ${total} rows${erred}${left}`;
}

function clock(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  if (seconds < 90) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
