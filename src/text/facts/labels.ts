import { type Meaning, type Revision, wordsOf } from './fact.js';
import { canonical, SCALES, SHORT_SCALES } from './numerals.js';
import { isCurrency, measure, unitNamed } from './units.js';

const MONEY =
  /^(?:amount|price|cost|fee|total|subtotal|balance|refund|refunded|charge|charged|fare|payment|paid|credit|tax|shipping|deposit|salary|revenue|due|premium)s?$/;
const RATE = /^(?:rate|ratio|discount|share|probability)$/;
const COUNT = /^(?:count|quantity|qty|id|number|no|num|code|zip|page|index|items|seats)$/;
const COUNTS = /^(?:number of|num|count|qty) /;
const SIGN = /(?:\b(?:US|CA?|AU?|NZ|S|HK|R))?\$|[€£¥₹₩%]|°[CF]/;
const SCALE = new RegExp(
  String.raw`(?<!(?:\d|\bper) )\b(thousand|lakh|million|crore|billion|trillion)s?\b|` +
    String.raw`(?:[$€£¥₹]|\b(?:usd|eur|gbp)) ?(k|mm|mn|m|bn|b)\b|\((k|mn|bn)\)|\b([kmb])(?:usd|eur|gbp)\b|(?<![\d,.])000'?s?\b`,
  'i',
);
const SCALE_NOTE = /(?:\(|\b(?:figures|amounts|dollars|values)(?: are)? |[$€£] )in (thousand|million|billion)s\b/i;

/** The words of a name, less those that are no part of what it names: "Cost (monthly)", "Revenue in millions". */
function wordsOfHeading(name: string): string[] {
  const words = wordsOf(name.replace('/', ' per ').replace(/(?<=[$€£]|USD|EUR|GBP) ?(?:mm|m)\b/i, ''));
  // At the start, "min" is a minimum.
  return words.filter(
    (word, at) => !(at === 0 && word === 'min' && words.length > 1) && !/^in$|illions?$|^thousands$/.test(word),
  );
}

/** What a heading multiplies its figures by, as "($ in millions)" and "revenue_usd_k" do. */
export function scaleOf(name: string): number {
  // In lower case, "(m)" is metres.
  const words = name
    .slice(-200)
    .replace(/_|(?<=[a-z])(?=[A-Z][a-z])/g, ' ')
    .replace('(M)', '(mn)');
  const [found, word = '', ...letters] = SCALE.exec(words) ?? [];
  if (found === undefined) return 1;
  return SCALES.get(word.toLowerCase()) ?? SHORT_SCALES[(letters.find(Boolean) ?? 'k').charAt(0).toLowerCase()] ?? 1;
}

/** The scale that a note such as "(in millions)" gives, wherever it stands. It may be meant for only some figures. */
export function scaleNotedIn(text: string): number {
  const [, word = ''] = (text.includes('ons') || text.includes('nds') ? SCALE_NOTE.exec(text) : null) ?? [];
  return SCALES.get(word.toLowerCase()) ?? 1;
}

/**
 * What a field's name says of its number: a unit, `money`, `rate` or `count`. The last word decides, so
 * `refund_days` holds days and `total_items` a count.
 */
export function labelOf(name: string, revision: Revision): string | undefined {
  const words = revision === 1 ? wordsOf(name.slice(-80)) : wordsOfHeading(name.slice(-80));
  const sign = revision === 1 ? undefined : SIGN.exec(name.slice(-80))?.[0];
  if (sign) return unitNamed(sign);
  const last = words.at(-1) ?? '';
  if (COUNT.test(last)) return 'count';
  if (RATE.test(last)) return 'rate';
  // A price per month is no number of months.
  const own = words.includes('per') ? words.slice(0, words.indexOf('per')) : words;
  const unit = own.map((word) => (word.length > 1 ? unitNamed(word) : undefined)).findLast(Boolean);
  const isMoney = MONEY.test(own.at(-1) ?? '');
  if (isMoney && !isCurrency(unit)) return 'money';
  if (unit === 'day' && (own.includes('business') || own.includes('working'))) return 'business day';
  if (revision > 1) return unit ?? (COUNTS.test(words.join(' ')) ? 'count' : undefined);
  return unit ?? (own.some((word) => MONEY.test(word) && word !== 'total') ? 'money' : undefined);
}

/** What a number in a field gives, by the field's label and the currency of its record. */
export function fieldValue(
  value: number,
  label: string | undefined,
  currency: string | undefined,
  revision: Revision,
): Meaning {
  const number = canonical(value);
  const plain = [`number:${number}`, `count:${number}`];
  const asMoney = (amount: number): Meaning => measure(amount, currency ?? 'money');
  const giving = (...keys: readonly string[]): Meaning => ({ kind: 'amount', needs: [], gives: [...plain, ...keys] });
  switch (label) {
    case 'count':
      return giving(`ordinal:${number}`);
    case 'money':
      return { ...asMoney(value), gives: [...plain, ...asMoney(value).gives] };
    case 'cent':
      return revision === 1
        ? asMoney(value / 100)
        : { ...asMoney(value / 100), gives: [...plain, ...asMoney(value / 100).gives] };
    case 'rate':
      return giving(`%:${number}`, ...asMoney(value).gives, ...(value <= 1 ? [`%:${canonical(value * 100)}`] : []));
    case 'anything':
      return giving(`field:${number}`, ...asMoney(value).gives);
    case undefined:
      // A record that names no unit bears out any.
      if (revision > 1) return giving(`field:${number}`, `ordinal:${number}`, ...asMoney(value).gives);
      return giving(`field:${number}`, ...(currency || !Number.isInteger(value) ? asMoney(value).gives : []));
    default:
      return { ...measure(value, label), gives: [...plain, ...measure(value, label).gives] };
  }
}
