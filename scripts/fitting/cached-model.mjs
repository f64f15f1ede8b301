import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { fingerprintOf } from '../../dist/core/fingerprint.js';

/** An embedded model and its siblings, with their probabilities kept in a file, so that only a first run is slow. */
export function withCacheFile(model, file) {
  if (!file) return model;
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  const known = new Map(lines.map((line) => JSON.parse(line)));
  const cached = (inner) => ({
    ...inner,
    sibling: async (name) => cached(await model.sibling(name)),
    async decide(request, options) {
      // A comparison of two texts does not depend on the heads, which the encoder's fingerprint covers.
      const weights = ({ yesWhen }) => (inner.id === 'local:encoder' && yesWhen ? inner.id : inner.fingerprint);
      const keys = request.questions.map(({ id, ...question }) =>
        fingerprintOf(weights(question), request.state, question).slice(0, 20),
      );
      if (!keys.every((key) => known.has(key))) {
        const { answers } = await inner.decide(request, options);
        for (const [at, key] of keys.entries()) known.set(key, answers[at].probability);
        appendFileSync(file, keys.map((key) => `${JSON.stringify([key, known.get(key)])}\n`).join(''));
      }
      const answers = request.questions.map(({ id }, at) => ({ id, probability: known.get(keys[at]) }));
      return { answers, usage: { inputTokens: 0, outputTokens: 0 }, model: inner.id };
    },
  });
  return cached(model);
}
