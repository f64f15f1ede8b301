import { abortError } from '../core/deadline.js';
import type { Model } from './model.js';
import { isTransient, ProviderError } from './provider-error.js';
import { wrapModel } from './wrap.js';

// Above the default concurrency, so that one bad moment for every call in flight is not taken for an outage.
const FAULTS_IN_A_ROW = 40;
const PROBE_EVERY_MS = 1000;

/** During an outage, lets one request a second through and fails the others unsent. The first answer ends that. */
export function withBreaker<M extends Model>(model: M): M {
  let faults = 0;
  let lastFault: ProviderError | undefined;
  let nextProbeAt = 0;

  return wrapModel(model, async (call, options) => {
    if (lastFault && faults >= FAULTS_IN_A_ROW) {
      if (performance.now() < nextProbeAt) {
        const message = `${lastFault.message} After ${FAULTS_IN_A_ROW} faults in a row, this request was not sent.`;
        throw new ProviderError(lastFault.code, message, { transient: true });
      }
      nextProbeAt = performance.now() + PROBE_EVERY_MS;
    }
    try {
      const reply = await call(options);
      faults = 0;
      return reply;
    } catch (error) {
      const fault = options.signal?.aborted ? stallOf(model, options.signal) : error;
      if (isTransient(fault)) {
        lastFault = fault;
        if (++faults === FAULTS_IN_A_ROW) nextProbeAt = performance.now() + PROBE_EVERY_MS;
      } else if (fault instanceof ProviderError) {
        // The provider is up, even if it dislikes this request.
        faults = 0;
      }
      throw error;
    }
  });
}

/** A missed deadline counts against the provider; a cancellation says nothing about it. */
function stallOf(model: Model, signal: AbortSignal): ProviderError | undefined {
  if (abortError(signal).code !== 'timeout') return undefined;
  return new ProviderError('unavailable', `${model.id} does not answer in time: try again later.`, { transient: true });
}
