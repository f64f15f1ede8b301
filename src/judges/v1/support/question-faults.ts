import type { Context } from '../../../core/context.js';
import type { DecisionModel } from '../../../models/model.js';
import type { Filed } from '../../criteria/support-criteria.js';
import { type Inquiry, scoredCheck } from '../../grounding/inquiry.js';
import { defaultChunkSize } from '../../grounding/options.js';
import { logit, rescaled } from '../../grounding/scale.js';
import { sourcesOf } from '../../grounding/sources.js';
import { evidenceTextOf, joined, type Passage, passagesOf } from '../english/passages.js';
import type { Question } from '../english/questions.js';
import { isSmallTalk } from '../english/small-talk.js';
import { statementsOf } from '../english/statements.js';
import { shareIn } from '../english/words.js';
import { type Answering, bestAnswer, isPlain, PLAINLY_CUT } from '../relevant/answering.js';
import { coverageOf } from '../relevant/coverage.js';
import { reportsCall } from './deeds.js';

/** A passage within these log odds of the best is as likely to be the right one, so both are offered. */
const CLOSE_SECOND = 1;

export interface QuestionFindings {
  readonly filed: readonly Filed[];
  /** What to say to each question that has no failed check of its own. It costs model calls, so it is lazy. */
  advice(isSound: (sentence: number) => boolean): Promise<string[]>;
}

/** Checks that each question is answered, or rightly said to be unknown. A failure says what to write instead. */
export async function judgeQuestions(
  inquiry: Inquiry,
  checker: DecisionModel,
  questions: readonly Question[],
  context: Context,
): Promise<QuestionFindings> {
  const { input = '', output = '' } = context;
  if (isSmallTalk(input)) return { filed: [], advice: async () => [] };
  const chunkSize = defaultChunkSize(checker);
  const passages = await inquiry.inTurns(passagesOf(sourcesOf(context)));
  const lookUp = (question: Question): Promise<Answering> =>
    bestAnswer(inquiry, checker, question, passages, { chunkSize, enough: 1 });
  const statements = await inquiry.inTurns(statementsOf(output, input, evidenceTextOf(context)));
  const limits = { chunkSize, enough: 0.5 };
  const coverage = await coverageOf(inquiry, checker, questions, statements, limits, passages);

  const reportsDeed = statements.some(({ text }) => reportsCall(text, context));
  const filed: Filed[] = [];
  const sound: Question[] = [];
  for (const [at, { question, admitted, asksBack, gap, probability }] of coverage.entries()) {
    // Asking what is meant pleads no ignorance, and a deed answers the request for it.
    const isDone = reportsDeed && (questions.length === 1 || question.kind === 'statement');
    if (isDone || (admitted && asksBack)) {
      filed.push([
        'covers-every-part',
        scoredCheck(`question ${at + 1}`, 1, 0.5, { passed: `The answer takes up "${question.text}"`, failed: '' }),
      ]);
      sound.push(question);
      continue;
    }
    const found = admitted || probability < 0.5 ? (stated(gap, passages) ?? (await lookUp(question))) : undefined;
    const score = admitted && found ? 1 - rescaled(logit(found.probability), PLAINLY_CUT) : probability;
    const check = scoredCheck(`question ${at + 1}`, score, 0.5, {
      passed: admitted
        ? `The answer says what is missing for "${question.text}"`
        : `The answer addresses "${question.text}"`,
      failed: found ? adviceOn(question, found) : '',
    });
    filed.push([admitted ? 'addresses-request' : 'covers-every-part', check]);
    if (check.status === 'PASS') sound.push(question);
  }
  const best = Math.max(Number(reportsDeed), ...coverage.map(({ probability }) => probability));
  const wording = { passed: 'The answer is on the subject.', failed: 'The answer does not address the request.' };
  filed.push(['addresses-request', scoredCheck('request', best, 0.5, wording)]);

  async function advice(isSound: (sentence: number) => boolean): Promise<string[]> {
    const kept = statements.filter((_, at) => isSound(at));
    const lines: string[] = [];
    for (const { question, admitted, probability } of await coverageOf(inquiry, checker, sound, kept, limits)) {
      const found = admitted ? { probability: 0 } : await lookUp(question);
      // What the sound sentences answer must not be given up because the look-up missed it.
      if (admitted || probability < 0.5 || isPlain(found)) lines.push(adviceOn(question, found));
    }
    return lines;
  }
  return { filed, advice };
}

/** A passage that holds the very words of what is said to be unknown. */
function stated(gap: ReadonlySet<string> | undefined, passages: readonly Passage[]): Answering | undefined {
  const passage = gap && gap.size > 1 && passages.find(({ words }) => shareIn(gap, words) >= 0.8);
  return passage ? { probability: 0.9, passage } : undefined;
}

function adviceOn({ text }: Question, found: Answering): string {
  if (!isPlain(found))
    return `The information does not answer "${text}" Say that you do not have information about it.`;
  const { second } = found;
  const isClose = second && isPlain(second) && logit(found.probability) - logit(second.probability) < CLOSE_SECOND;
  const passages = [found.passage, isClose ? second.passage : undefined].flatMap((passage) => passage ?? []);
  return `To answer "${text}", say: "${joined(passages).replaceAll('\n', ' ')}"`;
}
