import { setTimeout as sleep } from 'node:timers/promises';
import { abortError, timeLeft } from '../core/deadline.js';
import { formatDuration } from '../core/duration.js';
import type { Model } from './model.js';
import { isTransient, ProviderError } from './provider-error.js';
import { wrapModel } from './wrap.js';

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 8000;

/** Repeats a call after a transient fault, up to `maxRetries` times, and never waits past the call's deadline. */
export function withRetries<M extends Model>(model: M, maxRetries: number): M {
  return wrapModel(model, async (call, options) => {
    const { signal } = options;
    for (let retries = 0; ; retries++) {
      try {
        return await call(options);
      } catch (error) {
        if (!isTransient(error) || retries >= maxRetries) throw error;
        const asked = error.details.retryAfterMs;
        const wait = waitMs(retries, asked);
        if (wait >= timeLeft(signal)) throw asked ? beyondDeadline(error, asked) : error;
        await sleep(wait, undefined, { signal }).catch(() => {});
        if (signal?.aborted) throw abortError(signal);
      }
    }
  });
}

// The jitter keeps calls that failed together from coming back together.
function waitMs(retries: number, askedMs: number | undefined): number {
  if (askedMs !== undefined) return askedMs + Math.random() * Math.min(250, 10 + askedMs / 10);
  return Math.min(FIRST_BACKOFF_MS * 2 ** retries, LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
}

function beyondDeadline({ code, message, details }: ProviderError, askedMs: number): ProviderError {
  const note = `It asks for a wait of ${formatDuration(askedMs)}, which would outlast the timeout.`;
  return new ProviderError(code, `${message} ${note}`, details);
}
