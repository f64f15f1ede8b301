import type { Duration } from '../../core/duration.js';
import { ConfigError, requireFraction } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { JudgeOptions } from '../../core/judge.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { type ChatModel, type DecisionModel, isDecisionModel, type Model } from '../../models/model.js';
import { type ModelLike, toChatModel, toModel } from '../../models/to-model.js';

export interface NarrowJudgeOptions {
  /** How to ask a model that is of both kinds. Default: `decision`. */
  readonly as?: 'chat' | 'decision';
  /** A decision model's score passes at or above it. Default: 0.5. */
  readonly threshold?: number;
  /** The version of the questions and of the rules that weigh their answers. Default: the latest. */
  readonly promptVersion?: number;
  /** For the whole judgment. Default: only the model's own time-out. */
  readonly timeout?: Duration;
}

/** A model, and the way in which it is asked. */
export type Method =
  | { readonly as: 'chat'; readonly model: ChatModel }
  | { readonly as: 'decision'; readonly model: DecisionModel; readonly threshold: number };

/**
 * The latest `promptVersion` of the narrow judges and the support preset. A change to a question, a fitted figure or a
 * rule about wording moves verdicts, so it needs a new version, with the old one kept selectable.
 */
export const NARROW_VERSION = 1;

/** Throws `ConfigError` unless the version is absent or a released one. */
export function requireNarrowVersion(promptVersion: unknown): void {
  if (promptVersion === undefined || promptVersion === NARROW_VERSION) return;
  throw new ConfigError(`There is no promptVersion ${JSON.stringify(promptVersion)}: use ${NARROW_VERSION}.`);
}

export function methodOf(
  judge: string,
  given: ModelLike,
  options: NarrowJudgeOptions,
  more: readonly string[] = [],
): Method {
  requireKnownOptions(judge, options, ['as', 'threshold', 'promptVersion', 'timeout', ...more]);
  requireNarrowVersion(options.promptVersion);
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

export function traitsOf(name: string, { model, ...method }: Method, timeout?: Duration, more?: unknown): JudgeOptions {
  const fingerprint = fingerprintOf(name, NARROW_VERSION, model.id, model.fingerprint, method, more);
  return { cost: 'model', models: [model.id], timeout: timeout ?? undefined, fingerprint };
}

/** Characters of evidence that a model is shown at once. */
export function defaultChunkSize(model: Model): number {
  return model.embedded ? 4000 : 24_000;
}
