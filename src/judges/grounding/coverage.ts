// Whether an answer, or the evidence, takes up each part of a request, by the embedded models.
import type { Answer } from './by-embedded.js';
import type { Passage, Passages } from './passages.js';
import { closestFirst, coverage, quickly, type Reading, similarities } from './readers.js';
import type { RequestPart } from './request-parts.js';
import { type Features, logit, rescaled, weighed } from './scale.js';
import { assertion, type Piece, type Statement } from './statements.js';
import { ANSWERABLE_WEIGHTS, COVERAGE_WEIGHTS } from './weights.js';

/** A judgment of one part, with what it was made from. */
interface Scored {
  readonly probability: number;
  readonly features: Features;
}

export interface Coverage extends Scored {
  /** The answer says that this is not known, or cannot be done. */
  readonly isAdmitted: boolean;
}

export interface Answerable extends Scored {
  /** The passages that come closest to an answer, the best first. */
  readonly passages: readonly Passage[];
}

interface Offer {
  readonly text: string;
  readonly kind: 'claim' | 'admission' | 'question';
  /** How sure the head is that it states something. */
  readonly assertion: number;
}

const RELEVANT = 'Is the answer relevant to the question?';
const SAME_TOPIC = 'Are these two sentences about the same topic?';
const LONGEST_ANSWER = 400;
const MOST_TRIED = 2;
/** A passage within these log odds of the best is as likely to be the right one. */
const CLOSE_SECOND = 1;

/** What the answer does about each part. It says nothing of whether the answer is true. */
export async function coverageOf(answer: Answer, parts: readonly RequestPart[]): Promise<Coverage[]> {
  const { reading, passages, statements } = answer;
  const offers = statements.flatMap(offersIn);
  const texts = offers.map(({ text }) => text);
  const closeness: number[][] = [];
  for (const { text } of parts) closeness.push(await similarities(reading, text, texts));
  const covers = async (text: string, other: string): Promise<number> => (await coverage(reading, text, other))[0];
  const hasReply = statements.some(({ reply }) => reply !== undefined);

  const found: Coverage[] = [];
  for (const [at, part] of parts.entries()) {
    const own = closeness[at] ?? [];
    const order = [...offers.keys()].sort((a, b) => (own[b] ?? 0) - (own[a] ?? 0));
    const [best = -1] = order;
    const offer = offers[best];
    if (!offer) {
      found.push({ probability: Number(hasReply && part.isClosed), features: {}, isAdmitted: false });
      continue;
    }
    const leads = texts.map(
      (_, column) =>
        (own[column] ?? 0) - Math.max(0, ...closeness.map((row, other) => (other === at ? 0 : (row[column] ?? 0)))),
    );
    const said = order
      .slice(0, 3)
      .sort((a, b) => a - b)
      .map((column) => texts[column])
      .join(' ')
      .slice(0, LONGEST_ANSWER);
    const whole = withBackground(part);
    const [source] = await closestFirst(reading, passages, part.text, part.background);
    const has = (kind: Offer['kind']): number => Number(offers.some((one) => one.kind === kind));
    const features = {
      base: 1,
      relevant: await quickly(reading, { Question: whole, Answer: said }, RELEVANT),
      similar: own[best] ?? 0,
      similarToAll: Math.max(...(await similarities(reading, whole, texts))),
      covered: await covers(part.text, texts.slice(0, 20).join('\n')),
      // An answer is often closer to the passage that answers the question than to the question.
      fromSource: source ? Math.max(...(await similarities(reading, source.text, texts))) : (own[best] ?? 0),
      lead: parts.length > 1 ? Math.max(...leads) : 0,
      // What the answer gives of that passage, beyond what the question had of it. An echo of the question gives nothing.
      informs: source ? (await covers(source.text, said)) - (await covers(source.text, part.text)) : 0,
      asserts: offer.assertion,
      replies: Number(hasReply && part.isClosed),
      admits: has('admission'),
      asksBack: has('question'),
      acts: Number(statements.some(({ claim }) => (claim?.action ?? 0) > 0.5)),
    };
    const isAdmitted = offer.kind === 'admission' || (has('admission') === 1 && has('claim') === 0);
    found.push({ probability: rescaled(weighed(features, COVERAGE_WEIGHTS), 0), features, isAdmitted });
  }
  return found;
}

/** How likely it is that the evidence answers a part. */
export async function answerable(reading: Reading, passages: Passages, part: RequestPart): Promise<Answerable> {
  const whole = withBackground(part);
  const tried: (Scored & { readonly passage: Passage })[] = [];
  for (const passage of (await closestFirst(reading, passages, part.text, part.background)).slice(0, MOST_TRIED)) {
    const { text } = passage;
    const [covered, leastCovered] = await coverage(reading, part.text, text);
    const features = {
      base: 1,
      relevant: await quickly(reading, { Question: whole, Answer: text }, RELEVANT),
      sameTopic: await quickly(reading, { First: part.text, Second: text }, SAME_TOPIC),
      similar: (await similarities(reading, part.text, [text]))[0] ?? 0,
      covered,
      leastCovered,
    };
    tried.push({ probability: rescaled(weighed(features, ANSWERABLE_WEIGHTS), 0), features, passage });
  }
  const [{ probability, features } = { probability: 0, features: {} }] = tried.sort(
    (a, b) => b.probability - a.probability,
  );
  const close = tried.filter((one) => logit(probability) - logit(one.probability) < CLOSE_SECOND);
  return { probability, features, passages: close.map(({ passage }) => passage) };
}

/** What a sentence gives the customer. A courtesy gives nothing. */
function offersIn({ whole, pieces, claim }: Statement): Offer[] {
  const asideOf = ({ text, admission, question }: Piece): Offer[] =>
    Math.max(admission, question) < 0.4
      ? []
      : [{ text, kind: admission > question ? 'admission' : 'question', assertion: 0 }];
  if (!claim) return asideOf(whole).length > 0 ? asideOf(whole) : pieces.flatMap(asideOf);
  const stated = { text: claim.text, kind: 'claim', assertion: assertion(claim) } as const;
  // A sentence is checked as a claim on slight suspicion, though it may well be a question or an admission.
  if (stated.assertion < 0.5) return asideOf(whole).length > 0 ? asideOf(whole) : [stated];
  return [stated, ...(claim === whole ? [] : pieces.flatMap(asideOf))];
}

function withBackground({ text, background }: RequestPart): string {
  return `${background.slice(-150)} ${text}`.trim();
}
