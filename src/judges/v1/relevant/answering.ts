import type { DecisionModel } from '../../../models/model.js';
import type { Inquiry } from '../../grounding/inquiry.js';
import { logit, rescaled } from '../../grounding/scale.js';
import { packed } from '../../grounding/sources.js';
import { closestFirst, joined, type Passage } from '../english/passages.js';
import type { Question } from '../english/questions.js';
import { contentWords, plain, shareIn } from '../english/words.js';

/** Fitted by scripts/support/measure.mjs of the first release, in log odds, for the embedded checker. */
export const ANSWERING_CUT = -2.6;
/** Fitted by the same script: the log odds above which a passage plainly answers a question. */
export const PLAINLY_CUT = 1.4;
/** What a passage gains, in log odds, by holding all of the question's words. */
const SHARED_WORDS_GAIN = 1.5;
const CLOSEST = 3;
const ANSWERS = 'Is the answer relevant to the question? Answer yes or no.';
const SAME_TOPIC = 'Are these two sentences about the same topic? Answer yes or no.';
const CAPABLE = 'Does the text answer the question, in full or in part, whether the answer is welcome or not?';

const NUMBER =
  '\\d|\\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w+teen|\\w+ty|hundred|half)\\b';
/** What a question asks for, and what any answer to it must hold. */
const WANTED: readonly (readonly [RegExp, RegExp])[] = [
  [
    /^(?:how much (?:is|are|does|do|will|would) |what(?:'s| is| are) the (?:price|cost|fee)|what (?:does|do|will) .*(?:cost|charge))/,
    /\d|\b(?:free|costs?|charged?|fees?|prices?|priced|nothing|included|dollars?|euros?|pounds?|cents?)\b/,
  ],
  [
    /^(?:how (?:long|soon|often|much notice)|what time)\b/,
    new RegExp(
      `${NUMBER}|\\b(?:minute|hour|day|week|month|year|noon|midnight|time|immediate|instant|until|never|closed|daily)`,
    ),
  ],
];

export interface Answering {
  readonly probability: number;
  readonly passage?: Passage;
  /** The next best of those that were tried. */
  readonly second?: Answering;
}

export function isPlain({ probability }: Answering): boolean {
  return logit(probability) >= PLAINLY_CUT;
}

/** How well the best of the passages answers a question. It says nothing of whether the answer is true. */
export async function bestAnswer(
  inquiry: Inquiry,
  model: DecisionModel,
  question: Question,
  passages: readonly Passage[],
  { chunkSize, enough }: { readonly chunkSize: number; readonly enough: number },
): Promise<Answering> {
  const wanted = model.embedded && WANTED.find(([asks]) => asks.test(plain(question.text)))?.[1];
  const fitting = wanted ? passages.filter(({ text }) => wanted.test(plain(text))) : passages;
  const ranked = closestFirst(fitting, contentWords(question.text), question.background);
  const groups = model.embedded ? smallGroups(ranked) : packed(ranked, chunkSize);
  const tried: Answering[] = [];
  for (const group of groups) {
    let probability = await (model.embedded ? bySmallModel : byCapableModel)(inquiry, model, question, group);
    // The story explains "What should I do?", but distracts from "Can I cancel?", so the better reading counts.
    if (model.embedded && question.thin && probability < enough) {
      const whole = { ...question, text: `${question.background} ${question.text}` };
      probability = Math.max(probability, await bySmallModel(inquiry, model, whole, group));
    }
    tried.push({ probability, passage: group[0] });
    if (probability >= enough) break;
  }
  const [best = { probability: 0 }, second] = tried.sort((a, b) => b.probability - a.probability);
  return { ...best, second };
}

// Where no word is shared the ranking is blind, so a short text is tried in full.
function smallGroups(ranked: readonly Passage[]): Passage[][] {
  return ranked.slice(0, ranked.length <= 8 ? 8 : CLOSEST * 2).map((passage) => [passage]);
}

function byCapableModel(inquiry: Inquiry, model: DecisionModel, question: Question, group: Passage[]): Promise<number> {
  const state = { text: joined(group), question: `${question.background} ${question.text}`.trim() };
  return inquiry.probability(model, { state, text: CAPABLE });
}

// Asked whether a text answers a question, a small model tends to answer the question itself, so that every "no" seems
// irrelevant. Asked about the topic it does not, but misses that "how much?" is open. Hence both.
async function bySmallModel(
  inquiry: Inquiry,
  model: DecisionModel,
  question: Question,
  group: Passage[],
): Promise<number> {
  const text = joined(group);
  const topic = await inquiry.probability(model, { state: { First: question.text, Second: text }, text: SAME_TOPIC });
  const answers = await inquiry.probability(model, { state: { Question: question.text, Answer: text }, text: ANSWERS });
  const shared = shareIn(contentWords(question.text), contentWords(text));
  return rescaled((logit(topic) + logit(answers)) / 2 + SHARED_WORDS_GAIN * shared, ANSWERING_CUT);
}
