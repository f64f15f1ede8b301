import { abortError } from '../core/deadline.js';
import { ConfigError } from '../core/errors.js';
import { withoutAbsent } from '../core/record.js';
import type { CallLimits } from '../models/call-limits.js';
import type { Model } from '../models/model.js';
import type { EndpointOptions } from './endpoint.js';

export interface LoadModelOptions extends EndpointOptions, CallLimits {
  /** Stops the loading, and with it any download. */
  readonly signal?: AbortSignal;
}

/**
 * A model from its name: `openai:NAME`, `anthropic:NAME`, `google:NAME`, `ollama:NAME`, `local`, `local:checker` or
 * `local:MODEL`. Keys and base URLs come from each vendor's usual variables. A hosted model is not contacted until its
 * first call.
 *
 * @example const judge = modelJudge(await loadModel('ollama:qwen3'), { criteria: ['Promises no refund.'] });
 */
export async function loadModel(name: string, given: LoadModelOptions = {}): Promise<Model> {
  if (typeof name !== 'string') throw new ConfigError('loadModel needs a name, such as "local" or "openai:NAME".');
  const options = withoutAbsent(given);
  if (options.signal?.aborted) throw abortError(options.signal);
  const { loadHostedModel } = await import('./hosted.js');
  return loadHostedModel(name.trim(), options);
}
