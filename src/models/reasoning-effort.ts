import { fingerprintOf } from '../core/fingerprint.js';
import { type ChatRequest, isChatModel, type Model } from './model.js';

/** A model whose requests ask for this much reasoning, unless one names its own. */
export function withReasoningEffort(model: Model, reasoningEffort: string): Model {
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
