import { plain } from './words.js';

const SMALL = 'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen'.split(
  ' ',
);
const NUMBER_WORDS: ReadonlyMap<string, number> = new Map([
  ...[...SMALL, 'sixteen', 'seventeen', 'eighteen', 'nineteen'].map((word, value) => [word, value] as const),
  ...'twenty thirty forty fifty sixty seventy eighty ninety'
    .split(' ')
    .map((word, at) => [word, 20 + at * 10] as const),
]);
/** Words that license a number in a rewording, but are too loose to be held against a text themselves. */
const IMPLIED: ReadonlyMap<string, number> = new Map(
  Object.entries({ a: 1, an: 1, one: 1, once: 1, first: 1, twice: 2, second: 2, third: 3, noon: 12, midnight: 12 }),
);
const ADDRESS = /@|^www\.|^https?:|^[a-z][\w-]+\.(?:com|org|net|io|example)\b/;

/** The numbers, e-mail addresses and links that a text states, each in one spelling. */
export function figuresIn(text: string): Set<string> {
  const figures = new Set<string>();
  for (const token of plain(text).split(/[\s()[\]<>"]+/)) {
    const address = ADDRESS.test(token) ? /[\p{L}\d](?:.*[\p{L}\d])?/u.exec(token)?.[0] : undefined;
    if (address) figures.add(address.replace(/^(?:https?:\/\/|mailto:)?(?:www\.)?/, ''));
    else for (const number of numbersIn(token)) figures.add(String(number));
  }
  return figures;
}

/** The figures that a text gives ground for. */
export function figuresAllowedBy(text: string): Set<string> {
  const implied = (plain(text).match(/[a-z]+/g) ?? []).flatMap((word) => IMPLIED.get(word) ?? []);
  return new Set([...figuresIn(text), ...implied.map(String)]);
}

function numbersIn(token: string): (number | string)[] {
  const digits = token.replace(/(?<=\d):00\b/g, '').match(/\d+(?:,\d{3})*(?:\.\d+)?/g) ?? [];
  const [first, second] = token.split(/[^a-z]+/).flatMap((word) => NUMBER_WORDS.get(word) ?? []);
  // "One" alone is more often a pronoun than a number.
  const spelt = first === undefined || first === 1 ? [] : [first + (first >= 20 ? (second ?? 0) : 0)];
  return [...digits.map((number) => (number.length > 15 ? number : Number(number.replaceAll(',', '')))), ...spelt];
}
