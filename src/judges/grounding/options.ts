import type { Duration } from '../../core/duration.js';
import { ConfigError, requireFraction } from '../../core/errors.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { type ChatModel, type DecisionModel, isDecisionModel, type Model } from '../../models/model.js';
import { type ModelLike, toChatModel, toModel } from '../../models/to-model.js';

export interface NarrowJudgeOptions {
  /** How to ask a model that is of both kinds. Default: `decision`. */
  readonly as?: 'chat' | 'decision';
  /** A decision model's score passes at or above it. Default: 0.5. */
  readonly threshold?: number;
  /** The version of the questions and of the rules that weigh their answers. Default: 2, or 1 under the first release's certificates and recordings. */
  readonly promptVersion?: number;
  /** For the whole judgment. Default: only the model's own time-out. */
  readonly timeout?: Duration;
}

/** A model, and the way in which it is asked. */
export type Method =
  | { readonly as: 'chat'; readonly model: ChatModel }
  | { readonly as: 'decision'; readonly model: DecisionModel; readonly threshold: number };

export function methodOf(
  judge: string,
  given: ModelLike,
  options: NarrowJudgeOptions,
  more: readonly string[] = [],
): Method {
  requireKnownOptions(judge, options, ['as', 'threshold', 'promptVersion', 'timeout', ...more]);
  const model: Model = toModel(given);
  const as = options.as ?? (isDecisionModel(model) ? 'decision' : 'chat');
  requireChoice(`The option "as" of ${judge}`, as, ['chat', 'decision']);
  if (as === 'chat') {
    if (options.threshold == null) return { as, model: toChatModel(model, `${judge} with as: "chat"`) };
    throw new ConfigError(`${model.id} judges as a chat model, with no probability: leave out threshold.`);
  }
  if (!isDecisionModel(model)) throw new ConfigError(`${model.id} is no decision model: leave out as: "decision".`);
  const threshold = options.threshold ?? 0.5;
  requireFraction('threshold', threshold);
  return { as, model, threshold };
}

/** Characters of evidence that a model is shown at once. */
export function defaultChunkSize(model: Model): number {
  return model.embedded ? 4000 : 24_000;
}
