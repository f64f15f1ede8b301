import { isRecord } from '../core/record.js';
import { type DecisionAnswer, type DecisionModel, type DecisionRequest, ModelError } from '../models/model.js';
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
    return readAnswers(model, request, reply?.answers);
  });
}

function readAnswers(model: DecisionModel, { questions }: DecisionRequest, answers: unknown): DecisionAnswer[] {
  const invalid = (problem: string, code = 'invalid_reply'): ModelError =>
    new ModelError(code, `The reply of ${model.id} is no verdict: ${problem}. Try another judge model.`);
  if (!Array.isArray(answers) || !answers.every(isRecord)) throw invalid('it has no list of answers');
  const byId = new Map(answers.map((answer) => [answer.id, answer]));
  if (byId.size < answers.length) throw invalid('it answers the same question twice', 'conflicting_verdicts');
  if (answers.length > questions.length) throw invalid('it answers a question that was not asked');

  return questions.map(({ id }) => {
    const answer = byId.get(id);
    if (!answer) throw invalid(`it has no answer to "${id}"`);
    const { probability, refusal } = answer;
    if (typeof refusal === 'string') return { id, refusal };
    if (typeof probability === 'number' && probability >= 0 && probability <= 1) return { id, probability };
    const shown = typeof probability === 'string' ? JSON.stringify(probability.slice(0, 20)) : String(probability);
    throw invalid(`its probability for "${id}" is ${shown}, not a number from 0 to 1`);
  });
}
