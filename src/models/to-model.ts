import { ConfigError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import { type AiSdkModel, fromAiSdk } from './ai-sdk.js';
import { type AiSdkDecisionModel, fromAiSdkDecisions } from './ai-sdk-decisions.js';
import { withCallLimits } from './call-limits.js';
import { type ChatModel, isChatModel, isDecisionModel, type Model } from './model.js';
import { SMALLEST_SERVER, withSplitting } from './split.js';

/** What `loadModel` gives, a model of your own, or any language or decision model of the Vercel AI SDK. */
export type ModelLike = Model | AiSdkModel | AiSdkDecisionModel;

// One adapter an object, so that all who use it share its cap on calls and what was learned of its parameters.
const adapted = new WeakMap<object, Model>();

/** The model behind anything that a user may give as one. Throws `ConfigError` for anything else. */
export function toModel(model: ModelLike): Model {
  const given: unknown = model;
  if (typeof given === 'string') {
    throw new ConfigError(`A model's name is not a model: pass await loadModel(${JSON.stringify(given)}).`);
  }
  if (isRecord(given)) {
    if (typeof given.then === 'function') throw new ConfigError('The model is a promise: pass await loadModel(...).');
    if (writes(given) || decides(given)) return adapt(given);
    if (isChatModel(model as Model) || isDecisionModel(model as Model)) {
      if (typeof given.id === 'string' && given.id.trim()) return model as Model;
      throw new ConfigError('A model of your own needs an id that is not blank, such as "acme:small".');
    }
  }
  throw new ConfigError('That is not a model: pass await loadModel(...), or a language model of the AI SDK.');
}

/** `toModel`, for a `role` that needs text written, such as `The generator`. */
export function toChatModel(model: ModelLike, role: string): ChatModel {
  const resolved = toModel(model);
  if (isChatModel(resolved)) return resolved;
  throw new ConfigError(
    `${role} needs a chat model, and ${resolved.id} only answers yes/no questions: use one such as local or openai:NAME.`,
  );
}

function writes(model: object): model is AiSdkModel {
  return typeof (model as Partial<AiSdkModel>).doGenerate === 'function';
}

function decides(model: object): model is AiSdkDecisionModel {
  return typeof (model as Partial<AiSdkDecisionModel>).doDecide === 'function';
}

function adapt(model: AiSdkModel | AiSdkDecisionModel): Model {
  if (model.specificationVersion === 'v1') {
    throw new ConfigError(`The model ${model.modelId} is of AI SDK 4 or older: upgrade its provider package.`);
  }
  const adapter =
    adapted.get(model) ??
    ({
      ...(decides(model) && withSplitting(withCallLimits(fromAiSdkDecisions(model)), SMALLEST_SERVER)),
      ...(writes(model) && withCallLimits(fromAiSdk(model))),
    } as Model);
  adapted.set(model, adapter);
  return adapter;
}
