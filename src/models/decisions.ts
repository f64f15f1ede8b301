import { isRecord } from '../core/record.js';
import type { Usage } from '../core/usage.js';
import type { DecisionAnswer, DecisionQuestion, DecisionRequest } from './model.js';
import { ProviderError } from './provider-error.js';

/** A question with its definitions, for a protocol that has no field for them. */
export function questionText({ text, yesWhen, noWhen }: DecisionQuestion): string {
  return [text, yesWhen && `Yes means: ${yesWhen}`, noWhen && `No means: ${noWhen}`].filter(Boolean).join('\n');
}

/** A question as System One and the AI SDK take it. Some servers refuse one definition without the other. */
export function definedQuestion(question: DecisionQuestion): object {
  const { text, yesWhen, noWhen } = question;
  if (yesWhen && noWhen) return { instructions: text, criteria: { true: yesWhen, false: noWhen } };
  return { instructions: questionText(question) };
}

/** A provider's answer, whose probability is in `field`, in the port's shape. `readAnswers` has yet to check it. */
export function uncheckedAnswer(id: unknown, answer: unknown, field: string): object {
  if (!isRecord(answer)) return { id };
  return answer.type === 'refusal' ? { id, refusal: '' } : { id, probability: answer[field] };
}

/** `uncheckedAnswer` for each of the answers that a provider gives by id. */
export function uncheckedAnswers(byId: unknown, field: string): object[] | undefined {
  return isRecord(byId) ? Object.entries(byId).map(([id, answer]) => uncheckedAnswer(id, answer, field)) : undefined;
}

/**
 * Exactly one answer a question, in the questions' order: a probability in 0..1, or a refusal. Anything else fails
 * the whole reply, with an error that carries `usage`.
 */
export function readAnswers(
  modelId: string,
  { questions }: DecisionRequest,
  answers: unknown,
  usage?: Usage,
): DecisionAnswer[] {
  const invalid = (problem: string, code = 'invalid_reply'): ProviderError =>
    new ProviderError(code, `The reply of ${modelId} is no verdict: ${problem}. Try another judge model.`, { usage });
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
