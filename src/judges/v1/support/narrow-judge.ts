import type { Context } from '../../../core/context.js';
import type { Verdict } from '../../../core/judgment.js';
import type { DecisionModel } from '../../../models/model.js';
import { verdictByCriterion } from '../../criteria/support-criteria.js';
import type { Inquiry } from '../../grounding/inquiry.js';
import { sentenceChecks } from '../grounded/grounded.js';
import { SUPPORT_WEIGHTS } from '../grounded/weights.js';
import { questionsToJudge } from '../relevant/relevant.js';
import { judgeQuestions } from './question-faults.js';
import { screenRequest } from './screen.js';
import { filedSentences } from './sentence-faults.js';

export interface NarrowModels {
  /** Asked about each sentence and each question. */
  readonly checker: DecisionModel;
  /** Asked whether the request is honest. */
  readonly screener?: DecisionModel;
}

/** The support criteria, broken by code into questions that a small model can answer. */
export async function supportVerdict(
  inquiry: Inquiry,
  { checker, screener }: NarrowModels,
  context: Context,
): Promise<Verdict> {
  const { input = '' } = context;
  const asked = questionsToJudge(input);
  const screened = await screenRequest(inquiry, screener, input);
  if (screened.status === 'FAIL') return verdictByCriterion([['legitimate-request', screened]], true);
  const method = { as: 'decision', model: checker, threshold: 0.5 } as const;
  const grounding = await sentenceChecks(inquiry, method, context, { weights: SUPPORT_WEIGHTS });
  const sentences = await filedSentences(grounding, context);
  const questions = await judgeQuestions(inquiry, checker, asked, context);

  // Told only what to leave out, a small generator writes the same again.
  const last = sentences.findLastIndex(([id, { status }]) => status === 'FAIL' && id !== 'no-staff-decision');
  const [id, check] = sentences[last] ?? [];
  if (id && check) {
    const advice = await questions.advice((at) => sentences[at]?.[1].status === 'PASS');
    sentences[last] = [id, { ...check, reasoning: [check.reasoning, ...advice].join(' ') }];
  }
  return verdictByCriterion([['legitimate-request', screened], ...questions.filed, ...sentences], false);
}
