const SMALL =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const ORDINALS =
  'first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth'.split(
    ' ',
  );
const GLYPHS: Readonly<Record<string, number>> = {
  '½': 1 / 2,
  '⅓': 1 / 3,
  '⅔': 2 / 3,
  '¼': 1 / 4,
  '¾': 3 / 4,
  '⅛': 1 / 8,
};

export const SCALES: ReadonlyMap<string, number> = new Map(
  Object.entries({
    dozen: 12,
    hundred: 1e2,
    thousand: 1e3,
    lakh: 1e5,
    million: 1e6,
    crore: 1e7,
    billion: 1e9,
    trillion: 1e12,
  }),
);

/** By their first letter: `k`, `mn`, `bn`. */
export const SHORT_SCALES: Readonly<Record<string, number>> = { k: 1e3, m: 1e6, b: 1e9 };

export const ORDINAL_WORDS = `(?:(?:twenty|thirty)[ -])?(?:${ORDINALS.join('|')}|thirtieth)`;

const UNDER_100 = String.raw`(?:(?:${TENS.join('|')})(?:[ -](?:${SMALL.slice(1, 10).join('|')})\b)?|${SMALL.join('|')})\b`;
const UNDER_1000 = String.raw`${UNDER_100}(?:[ -]hundred\b(?:(?: and)? ${UNDER_100})?)?`;
const IN_WORDS =
  String.raw`(?:${UNDER_1000}|a hundred\b(?:(?: and)? ${UNDER_100})?|a(?= (?:thousand|million|billion|dozen)\b))` +
  String.raw`(?: (?:thousand|million|billion|dozen)\b(?:(?: and)? ${UNDER_1000})?){0,3}(?: and a half\b)?|half(?: an?\b)?\b`;
const IN_DIGITS = [
  String.raw`(?:\d{1,3}(?:[ -]| and ))?\d\d?[/⁄]\d\d?(?!\d)`,
  String.raw`(?:\d{1,3} ?)?[${Object.keys(GLYPHS).join('')}]`,
  String.raw`\d{1,3}(?:,\d{2,3}){0,5},\d{3}(?!\d)(?:\.\d+)?`,
  String.raw`\d{1,3}(?:\.\d{3}){1,5},\d\d?(?!\d)`,
  String.raw`\d{1,3}(?:\.\d{3}){2,5}(?!\d)`,
  String.raw`\d{1,3}(?:['’]\d{3}){1,5}(?!\d)(?:\.\d+)?`,
  String.raw`\d{1,3}(?: \d{3}){1,5}(?:[.,]\d\d)?(?= ?(?:[€$£]|eur|kr|sek|nok|pln|chf|usd))`,
  String.raw`(?<!\d,)\d{1,12},\d\d?(?!,?\d)`,
  String.raw`\d+(?:\.\d+)?`,
  String.raw`(?<![\w.)])\.\d+`,
].join('|');

/** A number in digits (group 1) or in words. */
export const NUMERAL = new RegExp(String.raw`(?=[\d.½⅓⅔¼¾⅛])(${IN_DIGITS})|\b(?:${IN_WORDS})`, 'gi');

/** A text that is one number and nothing else, with or without separators. Longer ones are identifiers. */
export const PLAIN_NUMBER =
  /^-?(?:\d{1,15}(?:\.\d{1,20})?|\d{1,3}(?:,\d{2,3}){0,4},\d{3}(?:\.\d{1,9})?|(?:\d{1,12}|\d{1,3}(?:\.\d{3}){1,4}),\d\d?)$/;

/** The value of a numeral in digits. `dotGroups` says how to read the one doubtful form, `1.200`. */
export function digitsValue(written: string, dotGroups: boolean): number {
  if (/^\d+$/.test(written)) return Number(written);
  const fraction = /^(?:(\d+)\D+)?(\d+)[/⁄](\d+)$/.exec(written.slice(0, 20));
  if (fraction) return Number(fraction[1] ?? 0) + Number(fraction[2]) / Number(fraction[3]);
  const glyph = GLYPHS[written.slice(-1)];
  if (glyph) return Number(written.slice(0, -1)) + glyph;
  const plain = written.replace(/[ '’]/g, '');
  const continental = /,\d\d?$|\.\d{3}\./.test(plain) || (dotGroups && /^[1-9]\d{0,2}\.\d{3}$/.test(plain));
  return Number(continental ? plain.replaceAll('.', '').replace(',', '.') : plain.replaceAll(',', ''));
}

export function wordsValue(written: string): number {
  let [total, group] = [0, 0];
  for (const word of written.toLowerCase().split(/[ -]/)) {
    const scale = SCALES.get(word);
    if (word === 'half') group += 0.5;
    else if (scale === undefined) group += TENS.includes(word) ? tensValue(word) : Math.max(0, SMALL.indexOf(word));
    else if (scale < 1000) group = (group || 1) * scale;
    else [total, group] = [total + (group || 1) * scale, 0];
  }
  return total + group;
}

/** The value of `3`, `3rd` or `third`. */
export function ordinalValue(written: string): number {
  if (/^\d/.test(written)) return Number.parseInt(written, 10);
  const values = written
    .toLowerCase()
    .split(/[ -]/)
    .map((word) => (word === 'thirtieth' ? 30 : ORDINALS.indexOf(word) + 1 || tensValue(word)));
  return values.reduce((sum, value) => sum + value);
}

/** A value as it stands in a key, rid of the noise of binary fractions. */
export function canonical(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(13)));
}

function tensValue(word: string): number {
  return (TENS.indexOf(word) + 2) * 10;
}
