import { type ChatModel, type DecisionModel, type Model, ModelError } from '../models/model.js';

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
  return { id, chat: refuse, decide: refuse };
}
