import { withoutAbsent } from '../core/record.js';
import {
  type CallOptions,
  type ChatRequest,
  type DecisionRequest,
  isChatModel,
  isDecisionModel,
  type Model,
  type ModelTraits,
} from './model.js';

/** Runs around one call of either port. `call` makes the call, and may be used more than once. */
export type Around = <Reply>(call: (options: CallOptions) => Promise<Reply>, options: CallOptions) => Promise<Reply>;

/** A model of the same kind and traits, all of whose calls go through `around`. */
export function wrapModel<M extends Model>(model: M, around: Around): M {
  const wrapped: Record<string, unknown> = { ...modelTraits(model) };
  if (isChatModel(model)) {
    wrapped.chat = (request: ChatRequest, options: CallOptions = {}) =>
      around((inner) => model.chat(request, inner), options);
  }
  if (isDecisionModel(model)) {
    wrapped.decide = (request: DecisionRequest, options: CallOptions = {}) =>
      around((inner) => model.decide(request, inner), options);
  }
  return wrapped as unknown as M;
}

/** What a model says of itself, without its ports. */
export function modelTraits(model: Model): ModelTraits {
  const { id, fingerprint, embedded, sibling, promptVersion } = model;
  return withoutAbsent({ id, fingerprint, embedded, sibling, promptVersion, close: model.close?.bind(model) });
}
