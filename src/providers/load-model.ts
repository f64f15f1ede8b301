import { abortError } from '../core/deadline.js';
import { toMilliseconds } from '../core/duration.js';
import { ConfigError } from '../core/errors.js';
import { withoutAbsent } from '../core/record.js';
import type { LocalModelOptions } from '../local/load.js';
import type { CallLimits } from '../models/call-limits.js';
import type { ChatModel, DecisionModel, Model } from '../models/model.js';
import { withTimeout } from '../models/timeout.js';
import type { EndpointOptions } from './endpoint.js';

/** One set of options serves any name: those that do not apply to its kind of model are ignored. */
export interface LoadModelOptions extends EndpointOptions, CallLimits, Omit<LocalModelOptions, 'env'> {}

type HostedChatName = `${'openai' | 'anthropic' | 'google' | 'ollama'}:${string}`;

/**
 * A model from its name: `openai:NAME`, `anthropic:NAME`, `google:NAME`, `ollama:NAME`, `local`, `local:checker` or
 * `local:MODEL`. Keys and base URLs come from each vendor's usual variables. A hosted model is not contacted until its
 * first call; an embedded one is fetched, if need be, and loaded before this resolves.
 *
 * @example const judge = modelJudge(await loadModel('ollama:qwen3'), { criteria: ['Promises no refund.'] });
 */
export function loadModel(name: HostedChatName, options?: LoadModelOptions): Promise<ChatModel>;
export function loadModel(name: 'local', options?: LoadModelOptions): Promise<ChatModel & DecisionModel>;
export function loadModel(name: 'local:checker', options?: LoadModelOptions): Promise<DecisionModel>;
export function loadModel(name: string, options?: LoadModelOptions): Promise<Model>;
export async function loadModel(given: string, givenOptions: LoadModelOptions = {}): Promise<Model> {
  if (typeof given !== 'string') throw new ConfigError('loadModel needs a name, such as "local" or "openai:NAME".');
  const name = given.trim();
  const options = withoutAbsent(givenOptions);
  if (options.signal?.aborted) throw abortError(options.signal);
  if (name === 'local' || name.startsWith('local:')) return loadEmbedded(name, options);
  const { loadHostedModel } = await import('./hosted.js');
  return loadHostedModel(name, options);
}

async function loadEmbedded(name: string, options: LoadModelOptions): Promise<Model> {
  // Checked first, so that a slip does not come to light only after a long download.
  const timeoutMs = options.timeout === undefined ? undefined : toMilliseconds(options.timeout);
  const { loadLocalModel } = await import('../local/load.js');
  const model = await loadLocalModel(name, options);
  return timeoutMs === undefined ? model : withTimeout(model, timeoutMs);
}
