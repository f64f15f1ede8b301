import { afterAll } from 'vitest';
import { wordsIn } from '../../src/judges/grounding/passages.js';
import { loadModel } from '../../src/models/load-model.js';
import { scriptedDecisionModel } from '../../src/testing/index.js';
import { realModel } from '../support/real-models.js';

/** The real sentence encoder, unless the hub is out of reach. */
export const encoder = (await realModel('encoder')) && (await loadModel('local:encoder', { threads: 1 }));
afterAll(() => encoder?.close());

/** Says yes if the first text has all the long words of the second. Two texts on one subject need only share one. */
export function byWords({ state, questions }) {
  const [first, second = wordsIn(questions[0].text)] = Object.values(state).map((text) => wordsIn(text));
  const words = [...second].filter((word) => word.length > 3);
  const yes = state.Premise ? words.every((word) => first.has(word)) : words.some((word) => first.has(word));
  return questions.map(({ yesWhen }) => (yesWhen === 'contradicted' ? 0.2 : yes ? 0.999 : 0.001));
}

/** The default readers, with the real encoder and two scripted checkers. */
export function readers(script = byWords, careful = script) {
  const quick = scriptedDecisionModel(script, {
    id: 'local:quick-checker',
    embedded: { engine: 't5', isDefault: true },
  });
  const model = scriptedDecisionModel(careful, {
    id: 'local:entailment',
    embedded: { engine: 'deberta', isDefault: true },
  });
  return { ...model, quick, sibling: async (name) => (name === quick.id ? quick : encoder) };
}
