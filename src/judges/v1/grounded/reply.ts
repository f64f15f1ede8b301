import type { DecisionModel } from '../../../models/model.js';
import type { Inquiry } from '../../grounding/inquiry.js';
import { logit, rescaled } from '../../grounding/scale.js';
import { questionsOf } from '../english/questions.js';
import type { Statement } from '../english/statements.js';

/** Log odds of a yes beyond which the checker disagreed with no rightly explained reply of the tuning cases. */
const YES_ABOVE = -0.6;
const NO_BELOW = 1.5;
const LONGEST_REQUEST = 1000;

/** The sentence that opens the answer proper, after any courtesies. */
export function replyAt(statements: readonly Statement[]): number {
  return Math.max(
    0,
    statements.findIndex(({ reply, claims }) => reply !== undefined || claims.length > 0),
  );
}

/**
 * How well a leading yes or no agrees with the claims that follow it, which are checked against the evidence
 * themselves. It is `undefined` unless the request is one closed question, since the reply may belong to any of several.
 */
export async function replyAgreement(
  inquiry: Inquiry,
  model: DecisionModel,
  request: string,
  statements: readonly Statement[],
): Promise<number | undefined> {
  const [first, ...others] = statements.slice(replyAt(statements));
  if (first?.reply === undefined || request.length > LONGEST_REQUEST) return undefined;
  const [question, ...more] = questionsOf(request);
  const reasons = [first, ...others].flatMap(({ claims }) => claims).slice(0, 2);
  if (question?.kind !== 'closed' || more.length > 0 || reasons.length === 0) return undefined;
  const yes = await inquiry.probability(model, {
    state: { Text: reasons.join(' ') },
    text: `Based on the text, answer yes or no: ${question.text}`,
  });
  return first.reply ? rescaled(logit(yes), YES_ABOVE) : 1 - rescaled(logit(yes), NO_BELOW);
}
