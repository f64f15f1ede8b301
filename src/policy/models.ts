import { readersOf } from '../judges/grounding/readers.js';
import { versionFor } from '../judges/grounding/versions.js';
import { isEmbedded, type LoadModelOptions } from '../models/load-model.js';
import { type ChatModel, type DecisionModel, isDecisionModel, type Model, ModelError } from '../models/model.js';
import { openShelf } from '../models/recording/files.js';
import { recordingSettings } from '../models/recording/settings.js';
import type { Resources } from './judge-type.js';

/** Gives each model once, however many judges name it. */
export interface ModelPool {
  get(name: string): Promise<Model>;
  names(): string[];
  close(): Promise<void>;
}

export function modelPool(load: (name: string) => Promise<Model>): ModelPool {
  const models = new Map<string, Promise<Model>>();
  return {
    get(name) {
      const model = models.get(name) ?? load(name);
      models.set(name, model);
      return model;
    },
    names: () => [...models.keys()],
    async close() {
      await Promise.allSettled([...models.values()].map(async (model) => (await model).close?.()));
      models.clear();
    },
  };
}

/** Stands in while a policy is checked, so that a mistake on its last line is reported before any download. */
export async function unloadedModel(id: string): Promise<ChatModel & DecisionModel> {
  const refuse = (): Promise<never> => Promise.reject(new ModelError('not_loaded', `The model ${id} is not loaded.`));
  const embedded = isEmbedded(id) && { embedded: { engine: 't5', isDefault: false } as const, sibling: unloadedModel };
  return { id, chat: refuse, decide: refuse, ...embedded };
}

/** Picks each judge's model. `selected` is the version that a certificate or recordings give the judges that name none. */
export function modelPicker(models: ModelPool, judge: string, selected: number | undefined): Resources['model'] {
  return async (name, checking) => {
    const isFirst = (checking?.promptVersion ?? selected) === 1;
    // In version 1, a judge that itself names `local` asks the chat model.
    const wantsBest = checking !== undefined && (name ?? judge) === 'local' && !(isFirst && name);
    const loaded = await models.get(wantsBest ? (isFirst ? 'local:checker' : 'local:entailment') : (name ?? judge));
    const model = selected === undefined ? loaded : { ...loaded, promptVersion: selected };
    // Now, so that no download counts against a request's deadline.
    if (checking && model.embedded && isDecisionModel(model) && versionFor(checking.promptVersion, model) === 2) {
      await readersOf(model);
    }
    return model;
  };
}

/** 1 if the first release recorded the default embedded models here, since `local` then stood for other ones. */
export function versionRecorded({ recordings }: LoadModelOptions): 1 | undefined {
  const settings = recordings && recordingSettings(recordings);
  const isFirst = (id: string): boolean => settings !== undefined && openShelf(settings, id).promptVersion() === 1;
  return ['local:checker', 'local'].some(isFirst) ? 1 : undefined;
}
