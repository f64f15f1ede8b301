import { ChatOpenAI } from '@langchain/openai';
import { createLLMAsJudge } from 'openevals';

export function prepare({ baseURL, criteria, asOneText }) {
  const judge = new ChatOpenAI({ model: 'mock', configuration: { baseURL } });
  const evaluators = criteria.map((criterion) =>
    createLLMAsJudge({ prompt: `Does the answer satisfy this criterion? ${criterion}\n\n{outputs}`, judge }),
  );
  return async (texts) => {
    const results = await Promise.all(evaluators.map((evaluator) => evaluator({ outputs: asOneText(texts) })));
    return results.every(({ score }) => score === true);
  };
}
