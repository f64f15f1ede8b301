import type { Context } from '../../../core/context.js';
import { VeridictError } from '../../../core/errors.js';
import type { Verdict } from '../../../core/judgment.js';
import { type Inquiry, requireAtMost, scoredCheck } from '../../grounding/inquiry.js';
import { defaultChunkSize, type Method } from '../../grounding/options.js';
import { sourcesOf } from '../../grounding/sources.js';
import { evidenceTextOf, passagesOf } from '../english/passages.js';
import { type Question, questionsOf } from '../english/questions.js';
import { statementsOf } from '../english/statements.js';
import { questionChecksByChat } from './by-chat.js';
import { coverageOf } from './coverage.js';

const MAX_QUESTIONS = 50;
const MAX_CHARACTERS = 20_000;
const TASK = `For each numbered part of the request, judge whether the response addresses it: by answering it, rightly \
or not, or by saying that the answer is not known. Courtesies and talk of other things do not.`;

/** The questions of a request, of which there must be some and not too many. */
export function questionsToJudge(request: string): Question[] {
  requireAtMost(MAX_CHARACTERS, request, 'characters in the request');
  const questions = questionsOf(request);
  if (questions.length === 0) throw new VeridictError('missing_context', 'context.input is blank: supply the request.');
  requireAtMost(MAX_QUESTIONS, questions, 'questions in the request');
  return questions;
}

/** One check for each question of the request. */
export async function relevanceChecks(inquiry: Inquiry, method: Method, context: Context): Promise<Verdict[]> {
  const { input = '', output = '' } = context;
  const questions = questionsToJudge(input);
  if (method.as === 'chat') {
    const sections = [
      ['request', input],
      ['response', output],
    ] as const;
    return questionChecksByChat(inquiry, method.model, TASK, sections, questions);
  }
  const limits = { chunkSize: defaultChunkSize(method.model), enough: method.threshold };
  const statements = await inquiry.inTurns(statementsOf(output, input, evidenceTextOf(context)));
  const evidence = method.model.embedded ? await inquiry.inTurns(passagesOf(sourcesOf(context))) : [];
  const coverage = await coverageOf(inquiry, method.model, questions, statements, limits, evidence);
  return coverage.map(({ question: { text }, probability }, at) =>
    scoredCheck(`question ${at + 1}`, probability, method.threshold, {
      passed: `The answer addresses "${text}"`,
      failed: `The answer does not address "${text}"`,
    }),
  );
}
