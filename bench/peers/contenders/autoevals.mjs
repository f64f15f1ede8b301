import { init, LLMClassifierFromTemplate } from 'autoevals';
import OpenAI from 'openai';

export function prepare({ baseURL, criteria, asOneText }) {
  init({ client: new OpenAI({ baseURL }) });
  const scorers = criteria.map((criterion, at) =>
    LLMClassifierFromTemplate({
      name: `c${at + 1}`,
      promptTemplate: `Does the answer satisfy this criterion? ${criterion}\n\n{{output}}`,
      choiceScores: { Y: 1, N: 0 },
      model: 'mock',
      useCoT: true,
    }),
  );
  return async (texts) => {
    const results = await Promise.all(scorers.map((scorer) => scorer({ output: asOneText(texts) })));
    return results.every(({ score }) => score === 1);
  };
}
