import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { requireKnownOptions } from '../core/options.js';
import { withoutAbsent } from '../core/record.js';
import { addUsage, type Usage } from '../core/usage.js';
import type { AiSdkModel } from './ai-sdk.js';
import type { ChatModel, Model } from './model.js';
import { ProviderError } from './provider-error.js';
import { toMarkedModel } from './recording/addresses.js';
import type { Call } from './recording/call-file.js';
import { callModel, modelOf, profileOf } from './recording/model-file.js';
import { wasReplayed } from './recording/recorder.js';
import type { ModelLike } from './to-model.js';

/** What a million tokens cost, in any one currency. */
export interface Prices {
  readonly inputPerMillion: number;
  readonly outputPerMillion: number;
}

/** One call to a model, with its retries. It holds none of the texts. */
export interface ModelCall {
  /** The model's id, such as `openai:NAME`. */
  readonly model: string;
  /** The version that answered, if one did. */
  readonly version?: string;
  readonly kind: 'chat' | 'decision';
  /** For a replayed call, the tokens of the recorded one. */
  readonly usage: Usage;
  readonly durationMs: number;
  readonly replayed: boolean;
  /** Set if the call failed. */
  readonly error?: { readonly code: string; readonly message: string };
  /** Set if prices were given. A replayed call costs 0. */
  readonly cost?: number;
}

export interface CallListenerOptions {
  /** Told of each call when it ends. It is not awaited, and its faults are ignored. */
  readonly onCall?: (call: ModelCall) => unknown;
  readonly prices?: Prices;
}

/** The kind of model that wrapping `M` gives: the same ports, without `M`'s other fields. */
export type Wrapped<M> = M extends Model
  ? Pick<M, Extract<keyof M, keyof Model | 'chat' | 'decide'>>
  : M extends AiSdkModel
    ? ChatModel
    : Model;

/**
 * A model that reports each call's version, tokens, latency and cost.
 *
 * @example withCallListener(model, { onCall: console.log, prices: { inputPerMillion: 3, outputPerMillion: 15 } })
 */
export function withCallListener<M extends ModelLike>(given: M, options: CallListenerOptions): Wrapped<M> {
  requireKnownOptions('withCallListener()', options, ['onCall', 'prices']);
  requireListener(options);
  const model = toMarkedModel(given);
  const { onCall, prices } = options;

  function report(
    kind: Call['kind'],
    started: number,
    ending: Pick<ModelCall, 'version' | 'usage' | 'replayed' | 'error'>,
  ): void {
    const durationMs = Math.round((performance.now() - started) * 100) / 100;
    const cost = prices && (ending.replayed ? 0 : costOf(ending.usage, prices));
    (async () => onCall?.(withoutAbsent({ model: model.id, kind, ...ending, durationMs, cost })))().catch(() => {});
  }

  return modelOf({ id: model.id, close: model.close?.bind(model) }, profileOf(model), async (call, callOptions) => {
    const started = performance.now();
    const reply = await callModel(model, call, callOptions).catch((thrown: unknown) => {
      const error = { code: thrown instanceof VeridictError ? thrown.code : 'exception', message: messageOf(thrown) };
      const usage = addUsage(thrown instanceof ProviderError ? thrown.details.usage : undefined);
      report(call.kind, started, { usage, replayed: false, error });
      throw thrown;
    });
    report(call.kind, started, { version: reply?.model, usage: addUsage(reply?.usage), replayed: wasReplayed(reply) });
    return reply;
  }) as Wrapped<M>;
}

/** Throws `ConfigError` for a listener or prices of the wrong shape. */
export function requireListener({ onCall, prices }: CallListenerOptions): void {
  if (onCall != null && typeof onCall !== 'function') throw new ConfigError('onCall must be a function.');
  if (prices == null) return;
  const fields = ['inputPerMillion', 'outputPerMillion'] as const;
  requireKnownOptions('prices', prices, fields);
  const wrong = fields.find((field) => !(Number.isFinite(prices[field]) && prices[field] >= 0));
  if (wrong) throw new ConfigError(`prices.${wrong} must be a number of at least 0.`);
}

function costOf({ inputTokens, outputTokens }: Usage, prices: Prices): number {
  return (inputTokens * prices.inputPerMillion + outputTokens * prices.outputPerMillion) / 1e6;
}
