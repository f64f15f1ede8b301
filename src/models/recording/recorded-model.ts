import { abortError } from '../../core/deadline.js';
import type { Wrapped } from '../call-listener.js';
import { type Model, ModelError } from '../model.js';
import type { ModelLike } from '../to-model.js';
import { toMarkedModel, weightsOf } from './addresses.js';
import { openShelf } from './files.js';
import { callModel, modelOf, type Profile, profileOf, readProfile } from './model-file.js';
import { type RecorderOptions, recorder } from './recorder.js';
import { assessReply } from './reply-fitness.js';
import { MODE_VARIABLE, type RecordingOptions, type RecordingSettings, recordingSettings } from './settings.js';

/**
 * A model object whose calls are recorded in a folder and replayed from it. For a model that has a name, prefer
 * `loadModel(name, { recordings })`, which replays without loading it.
 *
 * @example modelJudge(withRecordings(openai('NAME'), { folder: 'test/recordings' }))
 */
export function withRecordings<M extends ModelLike>(given: M, options: RecordingOptions): Wrapped<M> {
  const model = toMarkedModel(given);
  const settings = recordingSettings(options);
  const shelf = openShelf(settings, model.id);
  const profile = { ...profileOf(model), promptVersion: shelf.promptVersion() };
  let described: Promise<boolean> | undefined;
  const answer = recorder({
    shelf: {
      ...shelf,
      // The version comes first, or the next run would take these calls for the first release's.
      async write(...file) {
        described ??= shelf.write('model', profile, settings.mode === 'record' ? 'replace' : 'keep');
        await described.catch((error: unknown) => {
          described = undefined;
          throw error;
        });
        return shelf.write(...file);
      },
    },
    mode: settings.mode,
    weights: weightsOf(model),
    ask: (call, callOptions) => callModel(model, call, callOptions),
    assess: assessReply,
  });
  const recorded = modelOf({ id: model.id, close: model.close?.bind(model) }, profile, answer);
  const { sibling } = model;
  if (!sibling) return recorded as Wrapped<M>;
  const siblings = new Map<string, Promise<Model>>();
  const recordedSibling = (name: string): Promise<Model> => {
    if (!siblings.has(name))
      siblings.set(
        name,
        sibling(name).then((other) => withRecordings(other, options)),
      );
    return siblings.get(name) as Promise<Model>;
  };
  return { ...recorded, sibling: recordedSibling } as Wrapped<M>;
}

export interface Loadable {
  readonly id: string;
  /** What can be told of the weights without an engine or a download. */
  readonly revision?: string;
  /** Cancels a load that happens at once. One that a later call starts is cancelled by `close`. */
  readonly signal?: AbortSignal;
  load(signal: AbortSignal | undefined): Promise<Model>;
}

/** A recorded model that stands in for the real one, which is loaded only when something is not on record. */
export async function loadRecorded(
  { id, revision, signal, load }: Loadable,
  settings: RecordingSettings,
): Promise<Model> {
  const { mode } = settings;
  const shelf = openShelf(settings, id);
  const stored = mode === 'record' ? undefined : await shelf.read('model', readProfile);
  const promptVersion = shelf.promptVersion();
  let loading: Promise<Model> | undefined;
  let profile: Profile;
  if (stored && (revision === undefined || revision === stored.revision)) profile = stored;
  else if (mode === 'replay') throw shelf.missing(stored ? `${shelf.name} with its present weights` : shelf.name);
  else {
    const model = await load(signal);
    loading = Promise.resolve(model);
    profile = profileOf(model, revision);
    await shelf.write('model', { ...profile, promptVersion }, 'replace').catch(async (error: unknown) => {
      await model.close?.();
      throw error;
    });
  }

  const closing = new AbortController();
  const weights = profile.embedded && profile.fingerprint;
  const ask: RecorderOptions['ask'] = async (call, options) => {
    if (closing.signal.aborted) throw abortError(closing.signal);
    loading ??= load(closing.signal).catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    const model = await loading;
    if (weights && model.fingerprint !== weights) {
      const message = `${id} has changed since it was recorded: run once with ${MODE_VARIABLE}=record.`;
      throw new ModelError('recording_stale', message);
    }
    return callModel(model, call, options);
  };
  async function close(): Promise<void> {
    closing.abort();
    await (await loading?.catch(() => undefined))?.close?.();
  }
  return modelOf(
    { id, close },
    { ...profile, promptVersion },
    recorder({ shelf, mode, weights, ask, assess: assessReply }),
  );
}
