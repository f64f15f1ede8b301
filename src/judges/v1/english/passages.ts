import type { Context } from '../../../core/context.js';
import { sentencesInSteps } from '../../../text/sentences.js';
import { each, type Steps } from '../../../text/steps.js';
import { type Source, slices, sourcesOf } from '../../grounding/sources.js';
import { contentWords } from './words.js';

/** A sentence of the evidence, or part of a very long one. */
export interface Passage extends Source {
  readonly words: ReadonlySet<string>;
  readonly position: number;
}

const LONGEST_PASSAGE = 600;

export function evidenceTextOf(context: Context): string {
  return sourcesOf(context)
    .map(({ text }) => text)
    .join('\n');
}

export function* passagesOf(sources: readonly Source[]): Steps<Passage[]> {
  const passages: Passage[] = [];
  for (const { id, text } of sources) {
    for (const sentence of yield* sentencesInSteps(yield* withoutJson(text), 1)) {
      for (const part of slices(sentence.text, LONGEST_PASSAGE)) {
        if (passages.push({ id, text: part, words: contentWords(part), position: passages.length }) % 8 === 0) yield;
      }
    }
  }
  return passages;
}

/** JSON as `name: value` pairs, a line for each item of a list. A small model cannot read braces. */
function* withoutJson(text: string): Steps<string> {
  if (!/^(?:\S+ succeeded: )?\s*(?:\[\s*)?\{\s*"/.test(text)) return text;
  const named = text
    .replace(/\s+/g, ' ')
    .replace(/"(\w{1,80})" ?: ?/g, (_, name) => ` ${name.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ')}: `);
  yield;
  return named
    .replace(/\} ?, ?\{/g, '.\n')
    .replace(/[{}[\]"]/g, '')
    .replace(/ {2,}/g, ' ');
}

/** Every passage, the likeliest to bear on the `own` words first. Rare words count most, and those of the `hint` a little. */
export function closestFirst(passages: readonly Passage[], own: ReadonlySet<string>, hint = ''): Passage[] {
  const places = [...passages.keys()];
  const holdersOf = (word: string): number[] => places.filter((at) => passages[at]?.words.has(word));
  return rankedBy(passages, holdersOf, own, contentWords(hint));
}

/** `closestFirst` for many claims: the time for one does not grow with words that no passage holds. */
export function* rankerOf(passages: readonly Passage[]): Steps<Ranker> {
  const holders = new Map<string, number[]>();
  yield* each(passages, ({ words }, at) => {
    for (const word of words) holders.get(word)?.push(at) ?? holders.set(word, [at]);
  });
  return { holders, rank: (own, hint) => rankedBy(passages, (word) => holders.get(word) ?? [], own, hint) };
}

export interface Ranker {
  /** Each word of the passages, with the places of those that hold it. */
  readonly holders: ReadonlyMap<string, readonly number[]>;
  rank(own: ReadonlySet<string>, hint: Iterable<string>): Passage[];
}

function rankedBy(
  passages: readonly Passage[],
  holdersOf: (word: string) => readonly number[],
  own: ReadonlySet<string>,
  hint: Iterable<string>,
): Passage[] {
  const scored = passages.map((passage) => ({ passage, score: 0 }));
  for (const word of new Set([...own, ...hint])) {
    const holders = holdersOf(word);
    const weight = Math.log(1 + passages.length / (holders.length + 0.5)) * (own.has(word) ? 1 : 0.25);
    for (const at of holders) (scored[at] as { score: number }).score += weight;
  }
  return scored.sort((a, b) => b.score - a.score).map(({ passage }) => passage);
}

/** The passages as one text, in the order of the evidence. */
export function joined(passages: readonly Passage[]): string {
  const ordered = passages.toSorted((a, b) => a.position - b.position);
  return ordered.map(({ text }) => text).join('\n');
}
