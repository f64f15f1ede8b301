import type { Model, ModelTraits } from '../model.js';
import { type ModelLike, toModel } from '../to-model.js';

// Fingerprints, not models, so that the mark survives any wrapper. There is one for each server in use.
const ofAddresses = new Set<string | undefined>();

/** Notes that a model's fingerprint tells where its server is, which differs between a laptop and CI. */
export function markHosted<M extends Model>(model: M): M {
  ofAddresses.add(model.fingerprint);
  return model;
}

/** `toModel`, which also notes that a model of the AI SDK is a hosted one. */
export function toMarkedModel(given: ModelLike): Model {
  const model = toModel(given);
  return model === given ? model : markHosted(model);
}

/** A model's fingerprint, if recordings should depend on it. */
export function weightsOf({ fingerprint }: ModelTraits): string | undefined {
  return ofAddresses.has(fingerprint) ? undefined : fingerprint;
}
