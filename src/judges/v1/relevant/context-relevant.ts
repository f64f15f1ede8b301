import type { Judge } from '../../../core/judge.js';
import type { Verdict } from '../../../core/judgment.js';
import { builtInJudge } from '../../../core/names.js';
import type { ChatModel, DecisionModel } from '../../../models/model.js';
import type { ModelLike } from '../../../models/to-model.js';
import { type Inquiry, inquire, scoredCheck, verdictOfAll } from '../../grounding/inquiry.js';
import { defaultChunkSize, methodOf, type NarrowJudgeOptions, traitsOf } from '../../grounding/options.js';
import { chunksOf, cited, passagesOf, type Source, sourcesOf } from '../english/passages.js';
import { bestAnswer } from './answering.js';
import { questionChecksByChat } from './by-chat.js';
import { questionsToJudge } from './relevant.js';

const TASK =
  'For each numbered part of the request, judge whether the evidence holds something that helps to answer it.';
const BEST_FIRST = ['PASS', 'ABSTAIN', 'FAIL'];

/** Checks retrieval, with no output needed: for each question of the request, some evidence must help to answer it. */
export function contextRelevant(model: ModelLike, options: NarrowJudgeOptions = {}): Judge {
  const method = methodOf('contextRelevant()', model, options);
  return builtInJudge(
    'context-relevant',
    (context, { signal }) =>
      inquire(signal, async (inquiry) => {
        const sources = sourcesOf(context);
        const checks =
          method.as === 'chat'
            ? await byChat(inquiry, method.model, context.input, sources)
            : await byDecision(inquiry, method.model, context.input, sources, method.threshold);
        return verdictOfAll(checks, 'The evidence bears on every question.');
      }),
    { ...traitsOf('context-relevant', method, options.timeout), requires: ['input', 'evidence'] },
  );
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
