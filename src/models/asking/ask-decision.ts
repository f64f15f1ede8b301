import { readAnswers } from '../decisions.js';
import type { DecisionAnswer, DecisionModel, DecisionRequest } from '../model.js';
import { type Asked, type AskOptions, tallied } from './asked.js';

/**
 * Asks a decision model, and gives exactly one answer a question, in the questions' order: a probability in 0..1, or
 * the model's refusal of that question. Anything else fails the whole reply. Never rejects.
 */
export function askDecision(
  model: DecisionModel,
  request: DecisionRequest,
  options: AskOptions = {},
): Promise<Asked<readonly DecisionAnswer[]>> {
  return tallied(model.id, options, async (count, signal) => {
    const reply = await model.decide(request, { signal });
    count(reply);
    return readAnswers(model.id, request, reply?.answers);
  });
}
