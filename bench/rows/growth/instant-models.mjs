import { grounded } from '../../../dist/index.js';

const usage = { inputTokens: 1, outputTokens: 1 };

function fitting(schema) {
  if (schema?.enum) return schema.enum[0];
  if (!schema?.properties)
    return schema?.type === 'array' ? (schema.items.properties ? [fitting(schema.items)] : []) : 'Fine.';
  return Object.fromEntries(Object.entries(schema.properties).map(([key, field]) => [key, fitting(field)]));
}

export const chat = {
  id: 'instant:chat',
  chat: async ({ schema }) => ({ text: JSON.stringify(fitting(schema)), finish: 'stop', usage, model: 'instant' }),
};

export const decision = {
  id: 'instant:decision',
  decide: async ({ questions }) => ({ answers: questions.map(({ id }) => ({ id, probability: 0.99 })), usage }),
};

/** For a policy's `module` entry. */
export const groundedAtOnce = (options) => grounded(decision, options);
