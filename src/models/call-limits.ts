import { type Duration, toMilliseconds } from '../core/duration.js';
import { requireWholeNumber } from '../core/errors.js';
import { withAdaptedParameters } from './adapt-parameters.js';
import { withBreaker } from './breaker.js';
import { withoutRestarts } from './broken-stream.js';
import { withConcurrency } from './concurrency.js';
import type { Model } from './model.js';
import { withRetries } from './retry.js';
import { withTimeout } from './timeout.js';

/** Bounds on the calls to one hosted model. */
export interface CallLimits {
  /** For one call with its retries, from the moment that it is its turn. Default: 60 s. */
  readonly timeout?: Duration;
  /** Further requests after a transient fault. Default: 2. */
  readonly maxRetries?: number;
  /** Calls in flight at once. Default: 32. */
  readonly concurrency?: number;
}

/** A bare adapter of either kind, with all that a call over a network needs. */
export function withCallLimits<M extends Model>(adapter: M, limits: CallLimits = {}): M {
  const { timeout = '60s', maxRetries = 2, concurrency = 32 } = limits;
  requireWholeNumber('maxRetries', maxRetries, 0);
  requireWholeNumber('concurrency', concurrency, 1);
  const retrying = withRetries(withBreaker(withAdaptedParameters(withoutRestarts(adapter))), maxRetries);
  // A call keeps its place while it backs off, which slows the whole queue when the provider is struggling.
  return withConcurrency(withTimeout(retrying, toMilliseconds(timeout)), concurrency);
}
