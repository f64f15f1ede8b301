import { closestFirst, type Passage } from '../english/passages.js';
import { lacking } from '../english/words.js';

const MOST_PASSAGES = 5;
const FEWEST_PASSAGES = 2;
/** A small model's time grows with the premise, and its accuracy falls. */
const MOST_CHARACTERS = 640;
const WIDER_CHARACTERS = 1100;
/** Ranking again for each passage stays cheap among this many. */
const CANDIDATES = 200;

/**
 * The few passages that together hold most of a claim's words, the closest first. Each is chosen for the words that
 * those before it lack, so a claim that draws on several places gets all of them, and repeated evidence takes no room.
 */
export function premiseFor(words: ReadonlySet<string>, ranked: readonly Passage[]): Passage[] {
  const chosen = ranked.slice(0, 1);
  while (chosen.length < MOST_PASSAGES) {
    const room = MOST_CHARACTERS - chosen.reduce((sum, { text }) => sum + text.length, 0);
    const rest = ranked
      .slice(0, CANDIDATES)
      .filter(({ text }) => text.length <= room && !chosen.some((one) => one.text.includes(text)));
    const missing = new Set(lacking(words, ...chosen.map((one) => one.words)));
    const [next] = closestFirst(rest, missing);
    const adds = next !== undefined && lacking(missing, next.words).length < missing.size;
    if (!next || (!adds && chosen.length >= FEWEST_PASSAGES)) break;
    chosen.push(next);
  }
  return chosen;
}

/** A premise with what stands around its passages, and then with the next closest: all of a short text. */
export function widened(premise: readonly Passage[], ranked: readonly Passage[]): Passage[] {
  const around = premise.flatMap(({ position }) => ranked.filter((other) => Math.abs(other.position - position) === 1));
  const chosen = [...premise];
  let room = WIDER_CHARACTERS - chosen.reduce((sum, { text }) => sum + text.length, 0);
  for (const passage of [...around, ...ranked.slice(0, CANDIDATES)]) {
    if (passage.text.length > room || chosen.some(({ text }) => text.includes(passage.text))) continue;
    chosen.push(passage);
    room -= passage.text.length;
  }
  return chosen;
}
