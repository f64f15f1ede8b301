import { assertions, loadApiProvider } from 'promptfoo';

// Its assertions are called directly: `evaluate` would add a stored run, which the others do not have.
export async function prepare({ baseURL, criteria, asOneText }) {
  const provider = await loadApiProvider('openai:chat:mock', { options: { config: { apiBaseUrl: baseURL } } });
  return async (texts) => {
    const grade = (criterion) => assertions.matchesLlmRubric(criterion, asOneText(texts), { provider });
    return (await Promise.all(criteria.map(grade))).every(({ pass }) => pass);
  };
}
