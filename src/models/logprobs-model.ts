import { ConfigError } from '../core/errors.js';
import { byLogprobs } from './logprobs.js';
import { type DecisionModel, isDecisionModel } from './model.js';
import { type ModelLike, toModel } from './to-model.js';

/**
 * A chat model that returns logprobs, as a decision model. Each question is one request for one token.
 *
 * @example modelJudge(logprobsModel(openai.chat('gpt-4.1-mini')), { criteria, threshold: 0.8 })
 */
export function logprobsModel(model: ModelLike): DecisionModel {
  const resolved = toModel(model);
  if (isDecisionModel(resolved)) {
    throw new ConfigError(`${resolved.id} gives probabilities already: use it without logprobsModel().`);
  }
  return byLogprobs(resolved);
}
