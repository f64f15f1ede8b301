import { appendFileSync, existsSync, readFileSync } from 'node:fs';

/** The model, with its probabilities kept in a file, so that trying another threshold costs no model call. */
export function withCacheFile(model, file) {
  if (!file) return model;
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  const replies = new Map(lines.map((line) => JSON.parse(line)));
  async function decide(request, options) {
    const key = JSON.stringify([model.fingerprint, request]);
    if (!replies.has(key)) {
      replies.set(key, await model.decide(request, options));
      appendFileSync(file, `${JSON.stringify([key, replies.get(key)])}\n`);
    }
    return replies.get(key);
  }
  return { ...model, decide };
}
