import type { DecisionModel } from '../../models/model.js';
import type { Inquiry } from '../inquiry.js';
import { passagesOf } from '../text/passages.js';
import type { Question } from '../text/questions.js';
import type { Statement } from '../text/statements.js';
import { contentWords, lacking, shareIn } from '../text/words.js';
import { bestAnswer } from './answering.js';

/** What an answer does about one question. */
export interface Coverage {
  readonly question: Question;
  /** The answer says that this is not known, or asks for what it needs. */
  readonly admitted: boolean;
  /** The words with which it names what is not known. */
  readonly gap?: ReadonlySet<string>;
  readonly probability: number;
}

const VAGUE = contentWords('information details question request topic moment time right now specific hand available');

export async function coverageOf(
  inquiry: Inquiry,
  model: DecisionModel,
  questions: readonly Question[],
  statements: readonly Statement[],
  limits: { readonly chunkSize: number; readonly enough: number },
): Promise<Coverage[]> {
  const gaps = statements.flatMap(({ admissions }) =>
    admissions.map((gap) => new Set(lacking(contentWords(gap), VAGUE))),
  );
  const named = new Map(gaps.flatMap((gap) => namedBy(gap, questions).map((question) => [question, gap] as const)));
  const said = passagesOf(
    statements.flatMap(({ claims, reply, text }) => (claims.length > 0 || reply !== undefined ? [{ text }] : [])),
  );
  const scores: number[] = [];
  for (const question of questions) {
    scores.push(named.has(question) ? 1 : (await bestAnswer(inquiry, model, question, said, limits)).probability);
  }
  // "I don't know that" names no question, so each such gap stands for one that is otherwise left open.
  const unnamed = gaps.filter((gap) => namedBy(gap, questions).length === 0).length;
  const asksBack = statements.some((statement) => statement.asksBack);
  let spare = said.length === 0 && (unnamed > 0 || asksBack) ? questions.length : unnamed;
  return questions.map((question, at) => {
    const probability = scores[at] ?? 0;
    const admitted = named.has(question) || (probability < limits.enough && spare-- > 0);
    return { question, admitted, gap: named.get(question), probability: admitted ? 1 : probability };
  });
}

/** The questions that an admission is about: the closest, and any other that it mostly repeats. */
function namedBy(gap: ReadonlySet<string>, questions: readonly Question[]): Question[] {
  const shares = questions.map(({ text }) => shareIn(gap, contentWords(text)));
  const most = Math.max(...shares);
  return questions.filter(
    ({ text }, at) => most > 0 && (shares[at] === most || shareIn(contentWords(text), gap) > 0.5),
  );
}
