import { abortError } from '../../../core/deadline.js';
import { type DecisionAnswer, ModelError } from '../../model.js';
import type { Engine } from '../engine/engine.js';
import { logSumExp, openSession, type SessionSettings } from '../onnx/session.js';
import { type BertTokenizer, loadBertTokenizer } from './tokenizer.js';

/** It was trained on 512. Its distances are relative, so it reads the rare longer prompt too. */
const MAX_TOKENS = 2048;
const MAX_CHARACTERS = 20_000;
const LABELS = { entailed: 0, contradicted: 2 };

/**
 * A model of entailment as a decision model. The state is the premise and a question's text is a statement. The answer
 * is the probability that it follows or, where `yesWhen` is `contradicted`, that it is ruled out.
 */
export async function openEntailment(path: string, settings?: SessionSettings): Promise<Engine> {
  const tokenizer = await loadBertTokenizer(path);
  const run = await openSession<'logits'>(path, settings);
  return {
    async decide({ state, questions }, signal) {
      const premise = Object.values(state).join('\n');
      const logitsOf = new Map<string, Float32Array>();
      const answers: DecisionAnswer[] = [];
      let inputTokens = 0;
      for (const { id, text, yesWhen } of questions) {
        if (signal.aborted) throw abortError(signal);
        let logits = logitsOf.get(text);
        if (!logits) {
          const tokens = promptOf(tokenizer, premise, text);
          ({ logits } = await run(tokens));
          logitsOf.set(text, logits);
          inputTokens += tokens.length;
        }
        const logit = logits[yesWhen === 'contradicted' ? LABELS.contradicted : LABELS.entailed] as number;
        answers.push({ id, probability: Math.exp(logit - logSumExp(logits)) });
      }
      return { answers, usage: { inputTokens, outputTokens: answers.length } };
    },
  };
}
function promptOf({ start, end, encode }: BertTokenizer, premise: string, statement: string): number[] {
  if (premise.length + statement.length <= MAX_CHARACTERS) {
    const tokens = [start, ...encode(premise), end, ...encode(statement), end];
    if (tokens.length <= MAX_TOKENS) return tokens;
  }
  throw new ModelError(
    'context_too_long',
    `The embedded model of entailment reads ${MAX_TOKENS} tokens at most: shorten the text, or choose another model with --judge-model.`,
  );
}
