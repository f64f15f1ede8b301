import type { Context } from '../../core/context.js';
import type { DecisionModel } from '../../models/model.js';
import { type Inquiry, scoredCheck } from '../../semantic/inquiry.js';
import { defaultChunkSize } from '../../semantic/narrow-options.js';
import { type Answering, bestAnswer } from '../../semantic/relevant/answering.js';
import { coverageOf } from '../../semantic/relevant/coverage.js';
import { logit, rescaled } from '../../semantic/scale.js';
import { type Passage, passagesOf, sourcesOf } from '../../semantic/text/passages.js';
import type { Question } from '../../semantic/text/questions.js';
import { statementsOf } from '../../semantic/text/statements.js';
import { shareIn } from '../../semantic/text/words.js';
import type { Filed } from './sentence-faults.js';

/** Fitted by scripts/support/measure.mjs: the log odds above which the information plainly answers a question. */
export const PLAINLY_CUT = 1.4;

export interface QuestionFindings {
  readonly filed: readonly Filed[];
  /** What to say to each question that has no failed check of its own. It costs model calls, so it is lazy. */
  advice(): Promise<string[]>;
}

/** Checks that each question is answered, or rightly said to be unknown. A failure says what to write instead. */
export async function judgeQuestions(
  inquiry: Inquiry,
  checker: DecisionModel,
  questions: readonly Question[],
  context: Context,
): Promise<QuestionFindings> {
  const { input = '', output = '' } = context;
  const chunkSize = defaultChunkSize(checker);
  const passages = passagesOf(sourcesOf(context));
  const lookUp = (question: Question): Promise<Answering> =>
    bestAnswer(inquiry, checker, question, passages, { chunkSize, enough: 0.9 });
  const statements = statementsOf(output, input);
  const coverage = await coverageOf(inquiry, checker, questions, statements, { chunkSize, enough: 0.5 });

  const filed: Filed[] = [];
  const sound: { question: Question; admitted: boolean }[] = [];
  for (const [at, { question, admitted, gap, probability }] of coverage.entries()) {
    const found = admitted || probability < 0.5 ? (stated(gap, passages) ?? (await lookUp(question))) : undefined;
    const score = admitted && found ? 1 - rescaled(logit(found.probability), PLAINLY_CUT) : probability;
    const check = scoredCheck(`question ${at + 1}`, score, 0.5, {
      passed: admitted
        ? `The answer says what is missing for "${question.text}"`
        : `The answer addresses "${question.text}"`,
      failed: found ? adviceOn(question, found) : '',
    });
    filed.push([admitted ? 'addresses-request' : 'covers-every-part', check]);
    if (check.status === 'PASS') sound.push({ question, admitted });
  }
  const best = Math.max(...coverage.map(({ probability }) => probability));
  const wording = { passed: 'The answer is on the subject.', failed: 'The answer does not address the request.' };
  filed.push(['addresses-request', scoredCheck('request', best, 0.5, wording)]);

  async function advice(): Promise<string[]> {
    const lines: string[] = [];
    for (const { question, admitted } of sound) {
      lines.push(adviceOn(question, admitted ? { probability: 0 } : await lookUp(question)));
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

function adviceOn({ text }: Question, { probability, passage }: Answering): string {
  if (passage && rescaled(logit(probability), PLAINLY_CUT) >= 0.5) return `To answer "${text}", say: "${passage.text}"`;
  if (passage && probability >= 0.5) {
    return `If this answers "${text}", say it: "${passage.text}" If not, say that you do not have that information.`;
  }
  return `The information does not answer "${text}" Say that you do not have information about it.`;
}
