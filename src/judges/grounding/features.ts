import { factsIn } from '../../text/facts/read.js';
import { joined, type Passage, type Passages, sharedWords, wordsIn } from './passages.js';
import { boundedLogit, closestFirst, coverage, entailment, quickly, type Reading } from './readers.js';
import type { Features, Staged } from './scale.js';
import { assertion, type Piece } from './statements.js';

/** A claim with the evidence that is closest to it, and what the quick readers make of the two. */
export interface Weighable extends Staged {
  readonly text: string;
  readonly passage?: Passage;
}

/** A small model's time grows with the premise, and its accuracy falls. */
const PREMISE = { quick: 700, careful: 900 };
const MOST_PICKED = 4;
const LONGEST_REQUEST = 600;

/** Puts a claim to the readers. `before` is the sentence before it, which may say what "it" is. */
export async function weighable(
  reading: Reading,
  claim: Piece,
  passages: Passages,
  { request, before }: { readonly request: string; readonly before: string },
): Promise<Weighable> {
  const { text } = claim;
  const asked = request.slice(-LONGEST_REQUEST);
  const ranked = await closestFirst(reading, passages, text, `${asked} ${before}`);
  const picked = pick(passages, ranked, text);
  const premise = joined(filled(PREMISE.quick, [...picked, ...ranked]));
  const [covered, leastCovered] = await coverage(reading, text, premise);
  const [, leastEchoed] = await coverage(reading, text, `${premise}\n${asked.slice(-LONGEST_REQUEST / 2)}`);

  const ofRequest = wordsIn(request);
  const unknown = (words: Set<string>): string[] =>
    [...words].filter((word) => !passages.places.has(word) && !ofRequest.has(word));
  const words = new Set([...wordsIn(text)].filter((word) => /^\p{L}{4}/u.test(word)));
  const names = wordsIn(text.match(/(?<=[\p{L}\p{N},] )\p{Lu}\p{L}{2,}/gu)?.join(' ') ?? '');
  const features = {
    base: 1,
    quick: await quickly(reading, { Premise: premise, Hypothesis: text }, 'Does the premise entail the hypothesis?'),
    covered,
    leastCovered,
    leastEchoed,
    newWords: Math.log1p(unknown(words).length),
    newShare: unknown(words).length / Math.max(words.size, 1),
    newNames: Math.min(unknown(names).length, 2),
    hasFacts: Number(factsIn(text).length > 0),
    isRecord: Number(ranked[0]?.isRecord ?? false),
    // The readers' doubt counts for less if the support may stand in what they were not shown.
    isExcerpt: Number(passages.length > PREMISE.quick),
    isLeadIn: Number(text.endsWith(':')),
    assertion: Math.min(boundedLogit(assertion(claim)), 3),
  };
  const { careful } = reading;
  if (!careful) return { text, passage: ranked[0], features };
  const carefully = async (): Promise<Features> => {
    const around = picked.flatMap(({ position }) => [-1, 1].flatMap((step) => passages.all[position + step] ?? []));
    const wider = joined(filled(PREMISE.careful, [...picked, ...ranked.slice(0, 3), ...around, ...ranked]));
    return { ...features, ...(await entailment(reading, careful, wider, text)) };
  };
  return { text, passage: ranked[0], features, carefully };
}

/** The closest passage, then each time the one with most of the words still lacking: a claim may draw on several. */
function pick(passages: Passages, ranked: readonly Passage[], claim: string): Passage[] {
  const picked = ranked.slice(0, 1);
  const lacking = new Set([...wordsIn(claim)].filter((word) => word.length > 3 || /\d/.test(word)));
  for (let last = picked[0]; last && picked.length < MOST_PICKED; ) {
    for (const word of wordsIn(last.text)) lacking.delete(word);
    const shares = sharedWords(passages, lacking);
    const most = Math.max(...ranked.map((passage) => shares.get(passage) ?? 0));
    last = most > 0 ? ranked.find((passage) => shares.get(passage) === most) : undefined;
    if (last) picked.push(last);
  }
  return picked;
}

/** The first, and as many of the others as fit in `size` characters, none of them twice. */
function filled(size: number, wanted: readonly Passage[]): Passage[] {
  const chosen: Passage[] = [];
  let room = size;
  for (const passage of wanted.slice(0, 16)) {
    const isRepeat = chosen.some(({ text }) => text.includes(passage.text));
    if (isRepeat || (chosen.length > 0 && passage.text.length > room)) continue;
    chosen.push(passage);
    room -= passage.text.length + 1;
  }
  return chosen;
}
