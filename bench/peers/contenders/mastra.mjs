import { createRubricScorer } from '@mastra/evals/scorers/prebuilt';

export function prepare({ baseURL, criteria, asOneText }) {
  const scorer = createRubricScorer({
    model: { id: 'custom/mock', url: baseURL, apiKey: 'mock' },
    criteria: criteria.map((description) => ({ description })),
  });
  return async (texts) => (await scorer.run({ input: '', output: asOneText(texts) })).score === 1;
}
