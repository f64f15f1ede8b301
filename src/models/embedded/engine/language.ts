import { eld } from 'eld/extrasmall';
import { splitSentences } from '../../../text/sentences.js';

/** The share of a text's words that must stand in foreign sentences. Below it they are a quotation or a title. */
const FOREIGN_SHARE = 0.3;
/** How far the likeliest language's score, of 0..1, must lie above that of English. */
const LEAD = 0.15;
/** Fewer words than this tell nothing about their language, unless they have accents. */
const LEAST_WORDS = 3;

/** What separates the strings of JSON, the cells of a table and the parts of markup. */
const STRUCTURE = /["{}[\]|<>]/;
const EDGE_PUNCTUATION = /^[(¿¡«„“‘'*]{1,4}|[)»”“’'*.,;:!?…]{1,6}$/g;
const LATIN_WORD = /^\p{Script=Latin}[\p{Script=Latin}\p{M}'’-]*$/u;
/** Two letters or more, since one alone is a symbol, as in `10 kΩ`. */
const OTHER_SCRIPT = /(?:[^\P{L}\p{Script=Latin}\p{Script=Common}]\p{M}*){2,}/gu;
const UNSPACED_SCRIPT =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]/u;
/** Words that sound like no language, and that many have borrowed. */
const INTERJECTION = /^(a+h+|o+h+|ok|okay|sorry|yes)$/i;
const COMMAND_FLAG = /\s--?[a-z]/i;
const NAME_PARTICLE = /^(al|bin|da|das|de|del|della|den|der|di|do|dos|du|el|la|las|le|los|van|von|y)$/;

/** The first foreign sentence of a text that is largely not in English. Names, codes and symbols count for nothing. */
export function foreignSentence(text: string): string | undefined {
  let first: string | undefined;
  let foreignWords = 0;
  let allWords = 0;
  for (const sentence of splitSentences(text).flatMap(({ text }) => text.split(STRUCTURE))) {
    const latin = latinWords(sentence);
    const other = otherScriptWords(sentence);
    allWords += latin.length + other;
    if (other <= latin.length && !readsAsForeign(sentence, withoutNames(latin))) continue;
    first ??= sentence.trim();
    foreignWords += latin.length + other;
  }
  return foreignWords >= allWords * FOREIGN_SHARE ? first : undefined;
}

function latinWords(sentence: string): string[] {
  const words = sentence.split(/\s+/).map((word) => word.replace(EDGE_PUNCTUATION, ''));
  return words.filter((word) => LATIN_WORD.test(word) && !INTERJECTION.test(word));
}

function otherScriptWords(sentence: string): number {
  const runs = sentence.match(OTHER_SCRIPT) ?? [];
  return runs.reduce((words, run) => words + (UNSPACED_SCRIPT.test(run) ? run.length / 2 : 1), 0);
}

function withoutNames(words: readonly string[]): readonly string[] {
  const isCapital = (word = ''): boolean => /^\p{Lu}/u.test(word);
  // Capitals throughout are shouting, and mark no names.
  if (words.length > LEAST_WORDS && words.every((word) => word === word.toUpperCase())) return words;
  const leadsToName = (at: number): boolean =>
    NAME_PARTICLE.test(words[at] ?? '') &&
    (isCapital(words[at + 1]) || (NAME_PARTICLE.test(words[at + 1] ?? '') && isCapital(words[at + 2])));
  return words.filter((word, at) => at === 0 || !(isCapital(word) || leadsToName(at)));
}

function readsAsForeign(sentence: string, words: readonly string[]): boolean {
  const items = sentence.split(',').length;
  const isList = items >= 3 && words.length < items * 2;
  if (isList || COMMAND_FLAG.test(sentence)) return false;
  const hasAccent = words.some((word) => /[^\p{ASCII}’]/u.test(word));
  if (words.length < (hasAccent ? LEAST_WORDS - 1 : LEAST_WORDS)) return false;
  const result = eld.detect(words.join(' '));
  const scores = result.getScores();
  return (scores[result.language] ?? 0) - (scores.en ?? 0) >= LEAD;
}
