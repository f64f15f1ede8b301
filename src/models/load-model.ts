import { abortError } from '../core/deadline.js';
import { toMilliseconds } from '../core/duration.js';
import { ConfigError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import { requireKnownOptions } from '../core/options.js';
import { withoutAbsent } from '../core/record.js';
import type { CallLimits } from './call-limits.js';
import { type CallListenerOptions, requireListener, withCallListener } from './call-listener.js';
import type { LocalModelOptions } from './embedded/load.js';
import type { EndpointOptions } from './hosted/endpoint.js';
import { type ChatModel, type ChatRequest, type DecisionModel, isChatModel, type Model } from './model.js';
import { markHosted } from './recording/addresses.js';
import { type RecordingOptions, recordingSettings } from './recording/settings.js';
import { withTimeout } from './timeout.js';

/** One set of options serves any name: those that do not apply to its kind of model are ignored. */
export interface LoadModelOptions
  extends EndpointOptions,
    CallLimits,
    CallListenerOptions,
    Omit<LocalModelOptions, 'env'> {
  /** Records calls in a folder and replays them. The model itself is then loaded only for a call that is missing. */
  readonly recordings?: RecordingOptions;
  /** How hard a model of OpenAI's protocols thinks, such as `none`, `low` or `high`. Default: the model's own. */
  readonly reasoningEffort?: string;
}

const OPTIONS: readonly (keyof LoadModelOptions)[] = [
  'env',
  'apiKey',
  'baseURL',
  'providers',
  'reasoningEffort',
  'timeout',
  'maxRetries',
  'concurrency',
  'signal',
  'onProgress',
  'contextSize',
  'threads',
  'recordings',
  'onCall',
  'prices',
];

type HostedChatName =
  `${'openai' | 'anthropic' | 'google' | 'ollama' | 'azure' | 'bedrock' | 'vertex' | 'openai-responses'}:${string}`;
type DecisionName =
  | 'local:checker'
  | 'local:entailment'
  | `${'systemone' | 'openai-decisions' | 'openai-logprobs' | 'ollama-logprobs'}:${string}`;

/**
 * A model from its name: `openai:NAME`, `anthropic:NAME`, `google:NAME`, `ollama:NAME`, `azure:NAME`,
 * `bedrock:NAME`, `vertex:NAME`, `local`, `local:checker` or `local:MODEL`.
 * Keys and base URLs come from each vendor's usual variables. A hosted model is not contacted until its
 * first call; an embedded one is fetched, if need be, and loaded before this resolves.
 *
 * @example const judge = modelJudge(await loadModel('ollama:qwen3'), { criteria: ['Promises no refund.'] });
 */
export function loadModel(name: HostedChatName, options?: LoadModelOptions): Promise<ChatModel>;
export function loadModel(name: 'local', options?: LoadModelOptions): Promise<ChatModel & DecisionModel>;
export function loadModel(name: DecisionName, options?: LoadModelOptions): Promise<DecisionModel>;
export function loadModel(name: string, options?: LoadModelOptions): Promise<Model>;
export async function loadModel(given: string, givenOptions: LoadModelOptions = {}): Promise<Model> {
  if (typeof given !== 'string') throw new ConfigError('loadModel needs a name, such as "local" or "openai:NAME".');
  const name = given.trim();
  // A misspelt baseURL would send the key and the texts to the vendor's own server.
  requireKnownOptions('loadModel()', givenOptions, OPTIONS);
  const options = withoutAbsent(givenOptions);
  if (options.signal?.aborted) throw abortError(options.signal);
  // Checked first, so that a slip does not come to light only after a long download.
  if (options.timeout !== undefined) toMilliseconds(options.timeout);
  requireListener(options);
  const { recordings, onCall, prices, reasoningEffort } = options;
  const loaded = await (recordings === undefined
    ? loadLive(name, options)
    : loadWithRecordings(name, recordings, options));
  // Outside the recordings, so that the effort is part of each call's key.
  const model =
    reasoningEffort && !isEmbedded(name) ? markHosted(withReasoningEffort(loaded, reasoningEffort)) : loaded;
  const heard = onCall ? withCallListener(model, { onCall, prices }) : model;
  return isEmbedded(name) ? withSiblings(heard, options) : heard;
}

/** An embedded judge is several models. Each is loaded when it is first needed, as the one that the user named was. */
function withSiblings(model: Model, options: LoadModelOptions): Model {
  const siblings = new Map<string, Promise<Model>>();
  const closing = new AbortController();
  return {
    ...model,
    sibling(name) {
      const loading = siblings.get(name) ?? loadModel(name, { ...options, signal: closing.signal });
      siblings.set(name, loading);
      loading.catch(() => siblings.delete(name));
      return loading;
    },
    async close() {
      closing.abort();
      await Promise.allSettled([...siblings.values()].map(async (loading) => (await loading).close?.()));
      await model.close?.();
    },
  };
}

/** Whether a name stands for a model that runs in this process. */
export function isEmbedded(name: string): boolean {
  return name === 'local' || name.startsWith('local:');
}

async function loadLive(name: string, options: LoadModelOptions): Promise<Model> {
  if (!isEmbedded(name)) {
    const { loadHostedModel } = await import('./hosted/hosted.js');
    return markHosted(await loadHostedModel(name, options));
  }
  const { loadLocalModel } = await import('./embedded/load.js');
  const model = await loadLocalModel(name, options);
  return options.timeout === undefined ? model : withTimeout(model, toMilliseconds(options.timeout));
}

async function loadWithRecordings(id: string, recordings: RecordingOptions, options: LoadModelOptions): Promise<Model> {
  const { loadRecorded } = await import('./recording/recorded-model.js');
  const settings = recordingSettings(recordings, options.env);
  const revision = isEmbedded(id) ? await knownRevision(id, options) : undefined;
  return loadRecorded(
    { id, revision, signal: options.signal, load: (signal) => loadLive(id, { ...options, signal }) },
    settings,
  );
}

/** Which weights a name stands for today: a release can move a default, and a file can be trained again. */
async function knownRevision(name: string, { env, signal, onProgress }: LoadModelOptions): Promise<string | undefined> {
  const { parseModelName } = await import('./embedded/hub/names.js');
  // A file that is not on this machine can still be replayed. A wrong name is reported when the model is loaded.
  const source = await parseModelName(name).catch(() => undefined);
  if (!source || source.kind === 'hub') return source?.pinned?.commit;
  const { prepareModel } = await import('./embedded/prepare.js');
  return (await prepareModel(name, { env, signal, onProgress })).version;
}

/** A model whose requests ask for this much reasoning, unless one names its own. */
function withReasoningEffort(model: Model, reasoningEffort: string): Model {
  if (!isChatModel(model)) return model;
  const asking = (request: ChatRequest): ChatRequest => ({
    ...request,
    sampling: { reasoningEffort, ...request.sampling },
  });
  return {
    ...model,
    fingerprint: fingerprintOf(model.fingerprint, reasoningEffort),
    chat: (request, options) => model.chat(asking(request), options),
  };
}
