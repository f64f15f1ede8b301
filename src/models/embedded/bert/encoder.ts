import { abortError } from '../../../core/deadline.js';
import { ConfigError } from '../../../core/errors.js';
import type { DecisionAnswer, DecisionQuestion } from '../../model.js';
import type { Engine } from '../engine/engine.js';
import { logSumExp, type SessionSettings } from '../onnx/session.js';
import { HEADS, type Head } from './heads.js';
import { dot, type Encoded, openVectors } from './vectors.js';

/** Evidence is compared with every sentence of an answer, and with every draft. This many tokens take 30 MB. */
const KEPT_TOKENS = 20_000;

/** How well a text's tokens find their like, from each one's best match and its share of the meaning. */
const COVERAGE: Readonly<Record<string, (matches: readonly number[], salience: readonly number[]) => number>> = {
  covers: (matches, salience) => dot(matches, salience) / (salience.reduce((sum, weight) => sum + weight, 0) || 1),
  coversLeast: (matches, salience) =>
    1 - Math.max(0, ...matches.map((match, at) => (1 - match) * (salience[at] ?? 0))) / (Math.max(...salience) || 1),
};

/**
 * The sentence encoder as a decision model, whose state is one `Text`, or a `Part` of one. A question such as `sentence.claim` names a label
 * of a fitted head. With `yesWhen`, a question is another text, which is `similar` to the state, `covers` its words on
 * average, or `coversLeast` the one that it covers worst.
 */
export async function openEncoder(path: string, settings?: SessionSettings): Promise<Engine> {
  const encode = keeping(await openVectors(path, settings));
  const heads = new Map(Object.entries(HEADS).map(([name, head]) => [name, classifier(head)]));

  // Line by line, since the passages have been encoded already.
  async function matchesIn(other: string, { tokens }: Encoded): Promise<number[]> {
    const best = tokens.map(() => 0);
    for (const line of other.split('\n')) {
      for (const candidate of (await encode(line)).tokens) {
        for (const [at, token] of tokens.entries()) best[at] = Math.max(best[at] as number, dot(token, candidate));
      }
    }
    return best;
  }

  async function answer(subject: Encoded, { text, yesWhen = '' }: DecisionQuestion): Promise<number> {
    if (yesWhen === 'similar') return dot(subject.sentence, (await encode(text)).sentence);
    const pooled = COVERAGE[yesWhen];
    if (pooled) return pooled(await matchesIn(text, subject), subject.salience);
    const [head = '', label = ''] = text.split('.');
    const probability = heads.get(head)?.(subject.features).get(label);
    if (probability !== undefined) return probability;
    throw new ConfigError('local:encoder only serves other embedded judges: judge with local or local:entailment.');
  }
  return {
    onlyCompares: true,
    async decide({ state, questions }, signal) {
      const subject = await encode(Object.values(state).join('\n'));
      const answers: DecisionAnswer[] = [];
      for (const question of questions) {
        if (signal.aborted) throw abortError(signal);
        answers.push({ id: question.id, probability: Math.min(Math.max(await answer(subject, question), 0), 1) });
      }
      return { answers, usage: { inputTokens: subject.tokens.length, outputTokens: 0 } };
    },
  };
}

/** From a text's features to the probability of each label. */
export function classifier(head: Head): (features: Float32Array) => Map<string, number> {
  const labels = Object.entries(head).map(([label, [scale, bias, bytes]]) => {
    return { label, scale, bias, weights: Int8Array.from(Buffer.from(bytes, 'base64')) };
  });
  return (features) => {
    const logits = labels.map(({ scale, bias, weights }) => scale * dot(weights, features) + bias);
    const total = logSumExp(logits);
    return new Map(labels.map(({ label }, at) => [label, Math.exp((logits[at] as number) - total)]));
  };
}

function keeping(encode: (text: string) => Promise<Encoded>): (text: string) => Promise<Encoded> {
  const kept = new Map<string, Encoded>();
  const sizeOf = ({ tokens }: Encoded): number => tokens.length + 4;
  let size = 0;
  return async (text) => {
    const encoded = kept.get(text) ?? (await encode(text));
    if (!kept.delete(text)) size += sizeOf(encoded);
    kept.set(text, encoded);
    for (const [oldest, value] of kept) {
      if (size <= KEPT_TOKENS) break;
      kept.delete(oldest);
      size -= sizeOf(value);
    }
    return encoded;
  };
}
