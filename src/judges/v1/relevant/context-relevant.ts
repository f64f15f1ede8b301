import type { Context } from '../../../core/context.js';
import type { Verdict } from '../../../core/judgment.js';
import type { ChatModel, DecisionModel } from '../../../models/model.js';
import { type Inquiry, scoredCheck } from '../../grounding/inquiry.js';
import { defaultChunkSize, type Method } from '../../grounding/options.js';
import { chunksOf, cited, type Source, sourcesOf } from '../../grounding/sources.js';
import { passagesOf } from '../english/passages.js';
import { bestAnswer } from './answering.js';
import { questionChecksByChat } from './by-chat.js';
import { questionsToJudge } from './relevant.js';

const TASK =
  'For each numbered part of the request, judge whether the evidence holds something that helps to answer it.';
const BEST_FIRST = ['PASS', 'ABSTAIN', 'FAIL'];

/** One check for each question of the request. */
export function retrievalChecks(inquiry: Inquiry, method: Method, context: Context): Promise<Verdict[]> {
  const { input = '' } = context;
  return method.as === 'chat'
    ? byChat(inquiry, method.model, input, sourcesOf(context))
    : byDecision(inquiry, method.model, input, sourcesOf(context), method.threshold);
}

async function byChat(inquiry: Inquiry, model: ChatModel, request: string, sources: Source[]): Promise<Verdict[]> {
  const questions = questionsToJudge(request);
  let best: Verdict[] | undefined;
  for (const chunk of chunksOf(sources, defaultChunkSize(model))) {
    const sections = [
      ['evidence', chunk.map(({ text }) => text).join('\n\n')],
      ['request', request],
    ] as const;
    const checks = await questionChecksByChat(inquiry, model, TASK, sections, questions);
    best = checks.map((check, at) => {
      const earlier = best?.[at] ?? check;
      return BEST_FIRST.indexOf(check.status) < BEST_FIRST.indexOf(earlier.status) ? check : earlier;
    });
    if (best.every(({ status }) => status === 'PASS')) break;
  }
  return (
    best ?? questions.map(({ text }, at) => ({ name: `question ${at + 1}`, status: 'FAIL', reasoning: unhelped(text) }))
  );
}

async function byDecision(
  inquiry: Inquiry,
  model: DecisionModel,
  request: string,
  sources: Source[],
  threshold: number,
): Promise<Verdict[]> {
  const passages = await inquiry.inTurns(passagesOf(sources));
  const limits = { chunkSize: defaultChunkSize(model), enough: threshold };
  const checks: Verdict[] = [];
  for (const [at, question] of questionsToJudge(request).entries()) {
    const { probability, passage } = await bestAnswer(inquiry, model, question, passages, limits);
    const wording = { passed: `The evidence bears on "${question.text}"`, failed: unhelped(question.text) };
    checks.push({ ...scoredCheck(`question ${at + 1}`, probability, threshold, wording), passage: cited(passage) });
  }
  return checks;
}

function unhelped(question: string): string {
  return `No evidence bears on "${question}"`;
}
