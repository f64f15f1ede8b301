import { isRecord, withoutAbsent } from '../../core/record.js';
import {
  type CallOptions,
  type ChatModel,
  type DecisionModel,
  isChatModel,
  isDecisionModel,
  type Model,
  ModelError,
  type ModelTraits,
} from '../model.js';
import type { Call, Reply } from './call-file.js';
import type { Stored } from './files.js';

/** What judges need to know of a model before they call it. It is stored, so that replay need not load the model. */
export interface Profile extends Pick<ModelTraits, 'fingerprint' | 'embedded' | 'promptVersion'> {
  readonly kinds: readonly Call['kind'][];
  /** What could be told of the weights without loading them. */
  readonly revision?: string;
}

export function profileOf(model: Model, revision?: string): Profile {
  const kinds = (['chat', 'decision'] as const).filter((kind) =>
    (kind === 'chat' ? isChatModel : isDecisionModel)(model),
  );
  return withoutAbsent({ kinds, embedded: model.embedded, fingerprint: model.fingerprint, revision });
}

export function readProfile({ kinds, embedded, fingerprint, revision }: Stored): Profile | undefined {
  const fits =
    Array.isArray(kinds) &&
    kinds.length > 0 &&
    kinds.every((kind) => kind === 'chat' || kind === 'decision') &&
    (embedded === undefined || isRecord(embedded)) &&
    [fingerprint, revision].every((text) => text === undefined || typeof text === 'string');
  return fits ? (withoutAbsent({ kinds, embedded, fingerprint, revision }) as Profile) : undefined;
}

/** A model that fits the profile, all of whose calls go to `answer`. */
export function modelOf(
  { id, close }: Pick<ModelTraits, 'id' | 'close'>,
  { kinds, embedded, fingerprint, promptVersion }: Profile,
  answer: (call: Call, options: CallOptions) => Promise<Reply>,
): Model {
  const ports = kinds.map((kind) => [
    kind === 'chat' ? 'chat' : 'decide',
    (request: Call['request'], options?: CallOptions) => answer({ kind, request } as Call, options ?? {}),
  ]);
  return withoutAbsent({ id, fingerprint, embedded, promptVersion, close, ...Object.fromEntries(ports) });
}

/** Puts a call to the port of its kind. */
export async function callModel(model: Model, call: Call, options: CallOptions): Promise<Reply> {
  if (!profileOf(model).kinds.includes(call.kind)) {
    throw new ModelError(
      'recording_stale',
      `${model.id} was recorded as a ${call.kind} model, and is none now: delete its recordings.`,
    );
  }
  return call.kind === 'chat'
    ? (model as ChatModel).chat(call.request, options)
    : (model as DecisionModel).decide(call.request, options);
}
