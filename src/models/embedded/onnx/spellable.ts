import { UnreadableTextError } from '../../../core/errors.js';

const WORD = /[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}]*/gu;
/** One character of these is a whole word or a number, where one Greek letter is a symbol, as in "5 µm". */
const MEANS_ALONE = /[\p{Script=Han}\p{Script=Hangul}\p{Nd}]/u;
const LATIN_OR_DIGIT = /[\p{Script=Latin}0-9]/u;
/** Latin letters that Unicode does not split into a base and an accent. */
const PLAIN = new Map(
  Object.entries({ ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', æ: 'ae', œ: 'oe', ı: 'i', ħ: 'h' }).flatMap(
    ([letter, plain]): [string, string][] => [
      [letter, plain],
      [letter.toUpperCase(), plain.toUpperCase()],
    ],
  ),
);
/** Beyond both of these, dropped accents are the spelling of a language and not a few names. */
const MAX_RESPELLED = { words: 5, share: 1 / 3 };

/**
 * The text with the accents that the vocabulary lacks taken off, so that "Núñez" reads as a name. Throws for a word
 * that would still reach the model as an unknown token: all such words look alike to it, so it would pass one for another.
 */
export function spellable(text: string, known: ReadonlySet<string>): string {
  const respelled: string[] = [];
  let words = 0;
  const result = text.replace(WORD, (word) => {
    words++;
    const characters = [...word];
    if (characters.every((character) => known.has(character))) return word;
    const plain = characters.map((character) => (known.has(character) ? character : withoutAccent(character))).join('');
    const unknown = [...plain].filter((character) => !known.has(character));
    const foreign = characters.filter((character) => /\p{L}/u.test(character) && !LATIN_OR_DIGIT.test(character));
    if (unknown.length > 1 || foreign.length > 1 || unknown.some((character) => MEANS_ALONE.test(character))) {
      throw unreadable(word);
    }
    if (unknown.length === 0 && /\p{L}/u.test(word)) respelled.push(word);
    return plain;
  });
  if (new Set(respelled).size > MAX_RESPELLED.words && respelled.length > words * MAX_RESPELLED.share) {
    throw unreadable(respelled[0] as string);
  }
  return result;
}

function withoutAccent(character: string): string {
  // Marks outside this set are vowels of other scripts, which must count as unknown.
  const base = character.normalize('NFD').replace(/\p{Script=Inherited}/gu, '');
  return PLAIN.get(base) ?? (base === '' || LATIN_OR_DIGIT.test(base) ? base : character);
}

function unreadable(word: string): UnreadableTextError {
  const shown = [...word].slice(0, 20).join('');
  return new UnreadableTextError(
    `The embedded checker has no tokens for "${shown}": choose a model that reads this text, with --judge-model.`,
  );
}
