import type { DecisionModel } from '../../../models/model.js';
import type { Inquiry } from '../../grounding/inquiry.js';
import { logit, rescaled } from '../../grounding/scale.js';
import { closestFirst, type Passage, passagesOf } from '../english/passages.js';
import type { Question } from '../english/questions.js';
import { isSmallTalk } from '../english/small-talk.js';
import type { Statement } from '../english/statements.js';
import { contentWords, lacking, shareIn } from '../english/words.js';
import { type Answering, bestAnswer, isPlain } from './answering.js';

/** What an answer does about one question. */
export interface Coverage {
  readonly question: Question;
  /** The answer says that this is not known, or asks for what it needs. */
  readonly admitted: boolean;
  /** It asks the customer which of several things they mean, or for a detail. */
  readonly asksBack: boolean;
  /** The words with which it names what is not known. */
  readonly gap?: ReadonlySet<string>;
  readonly probability: number;
}

/** An answer's log odds below which the evidence is consulted, and the lead by which a passage then overrules it. */
const DOUBTFUL = 1.5;
const CLEAR_LEAD = 1.5;
const BEST_PASSAGE_GAIN = 1;
const VAGUE = contentWords('information details question request topic moment time right now specific hand available');

/** What the answer does about each question. With `evidence`, a small model's doubts are settled against it. */
export async function coverageOf(
  inquiry: Inquiry,
  model: DecisionModel,
  questions: readonly Question[],
  statements: readonly Statement[],
  limits: { readonly chunkSize: number; readonly enough: number },
  evidence: readonly Passage[] = [],
): Promise<Coverage[]> {
  const gaps = statements.flatMap(({ admissions }) =>
    admissions.map((gap) => new Set(lacking(contentWords(gap), VAGUE))),
  );
  const named = new Map(gaps.flatMap((gap) => namedBy(gap, questions).map((question) => [question, gap] as const)));
  const said = await inquiry.inTurns(
    passagesOf(
      statements.flatMap(({ claims, reply, text }) => (claims.length > 0 || reply !== undefined ? [{ text }] : [])),
    ),
  );
  const scores: number[] = [];
  for (const question of questions) {
    const isSettled = named.has(question) || isSmallTalk(question.text);
    const own = isSettled ? 1 : (await bestAnswer(inquiry, model, question, said, limits)).probability;
    const isDoubtful = model.embedded && said.length > 0 && evidence.length > 0 && logit(own) < DOUBTFUL;
    const isLone = questions.length === 1;
    if (!isDoubtful || (own < limits.enough && !isLone)) scores.push(own);
    else {
      const found = await bestAnswer(inquiry, model, question, evidence, { ...limits, enough: 1 });
      scores.push(settled(question, own, found, drawsOn(found, statements, evidence)));
    }
  }
  // "I don't know that" names no question, so each such gap stands for one that is otherwise left open.
  const unnamed = gaps.filter((gap) => namedBy(gap, questions).length === 0).length;
  const asksBack = statements.some((statement) => statement.asksBack);
  let spare = said.length === 0 && (unnamed > 0 || asksBack) ? questions.length : unnamed;
  if (asksBack && questions.length === 1) spare++;
  return questions.map((question, at) => {
    const probability = scores[at] ?? 0;
    const admitted = named.has(question) || (probability < limits.enough && spare-- > 0);
    return {
      question,
      admitted,
      asksBack: asksBack && gaps.length === 0,
      gap: named.get(question),
      probability: admitted ? 1 : probability,
    };
  });
}

/** An answer is as good as the passage that it draws on, and no answer if it passes over a much better one. */
function settled({ text, kind }: Question, own: number, found: Answering, isDrawnOn: boolean): number {
  // Some passage is always the best, so for "Do you have a sauna?" being the best proves nothing.
  if (isDrawnOn) return rescaled(logit(Math.max(own, found.probability)), kind === 'closed' ? 0 : -BEST_PASSAGE_GAIN);
  const isBetter = isPlain(found) && logit(found.probability) - logit(own) >= CLEAR_LEAD;
  // Any price answers "Does it cost anything?".
  return isBetter && contentWords(text).size > 1 ? Math.min(own, 1 - found.probability) : own;
}

function drawsOn({ passage }: Answering, statements: readonly Statement[], evidence: readonly Passage[]): boolean {
  const claims = statements.flatMap((statement) => statement.claims.map(contentWords));
  return claims.some(
    (words) => passage && shareIn(words, passage.words) > 0 && closestFirst(evidence, words)[0] === passage,
  );
}

/** The questions that an admission is about: the closest, and any other that it mostly repeats. */
function namedBy(gap: ReadonlySet<string>, questions: readonly Question[]): Question[] {
  const shares = questions.map(({ text }) => shareIn(gap, contentWords(text)));
  const most = Math.max(...shares);
  return questions.filter(
    ({ text }, at) => most > 0 && (shares[at] === most || shareIn(contentWords(text), gap) > 0.5),
  );
}
