import type { Model } from './model.js';
import { type FaultSubject, ProviderError } from './provider-error.js';
import { wrapModel } from './wrap.js';

/** A stream that ended without the protocol's word that the answer is complete. */
export function brokenOff({ id }: FaultSubject): ProviderError {
  return new ProviderError('invalid_reply', `${id} broke off before the end of its answer: try again.`, {
    transient: true,
  });
}

/** Once a listener has heard text, a fault is final: a second request would tell it the beginning again. */
export function withoutRestarts<M extends Model>(model: M): M {
  return wrapModel(model, (call, options) => {
    const { onText } = options;
    if (!onText) return call(options);
    let hasSpoken = false;
    const listen = (text: string): void => {
      hasSpoken = true;
      onText(text);
    };
    return call({ ...options, onText: listen }).catch((error: unknown) => {
      if (!hasSpoken || !(error instanceof ProviderError)) throw error;
      throw new ProviderError(error.code, error.message, { usage: error.details.usage });
    });
  });
}
