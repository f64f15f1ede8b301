import { withDeadline } from '../core/deadline.js';
import { VeridictError } from '../core/errors.js';
import { type Model, ModelError } from './model.js';
import { wrapModel } from './wrap.js';

/** Aborts a call that takes longer than `timeoutMs`, with the code `timeout`. */
export function withTimeout<M extends Model>(model: M, timeoutMs: number): M {
  const what = `The model ${model.id}`;
  return wrapModel(model, async (call, options) => {
    try {
      return await withDeadline((signal) => call({ ...options, signal }), { what, timeoutMs, signal: options.signal });
    } catch (error) {
      const isOwn = error instanceof VeridictError && error.code === 'timeout' && !options.signal?.aborted;
      throw isOwn ? new ModelError('timeout', error.message) : error;
    }
  });
}
