const FUNCTION_WORDS = new Set(
  `a an the this that these those there here it its i me my mine we us our you your yours he she him his her they them
  their is are was were be been being am do does did done have has had having can cannot could may might must shall should
  will would to of in on at by for from with about as into than then so and or but if not no nor yes also too very just
  only any some all each every such what which who whom whose when where why how whether please get got much many up out
  one own still really per unfortunately however able need want like know tell let ok okay because since while well
  anything something thing way possible currently don doesn didn isn aren won wouldn couldn haven hasn wasn ll ve re`.split(
    /\s+/,
  ),
);
const STEM_LETTERS = 6;

/** Lower case, with one spelling of the apostrophe and without Markdown's emphasis. */
export function plain(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/[’‘]/g, "'").replace(/[*`]/g, '').replace(/\s+/g, ' ').trim();
}

/** The words that carry an English text's subject, cut so that "cancel" and "cancelled" are the same. */
export function contentWords(text: string): Set<string> {
  const words = plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.filter((word) => !FUNCTION_WORDS.has(word) && (word.length > 1 || /\d/.test(word))).map(stem));
}

export function stem(word: string): string {
  const singular = word.replace(/(?<=..)ie[sd]$/, 'y').replace(/(?<=..[^s])s$/, '');
  const root = singular.replace(/(?<=.{3})(?:ing|ed|ly|ment)$/, '').replace(/(?<=.{3})e$/, '');
  return /\d/.test(word) ? word : root.replace(/(?<=..)(.)\1$/, '$1').slice(0, STEM_LETTERS);
}

/** Those of `words` that none of the other sets holds. */
export function lacking(words: ReadonlySet<string>, ...others: readonly ReadonlySet<string>[]): string[] {
  return [...words].filter((word) => !others.some((other) => other.has(word)));
}

/** The share of `words` that the other sets hold: 0 if there are none. */
export function shareIn(words: ReadonlySet<string>, ...others: readonly ReadonlySet<string>[]): number {
  return words.size === 0 ? 0 : 1 - lacking(words, ...others).length / words.size;
}
