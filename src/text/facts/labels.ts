import { type Meaning, wordsOf } from './fact.js';
import { canonical } from './numerals.js';
import { isCurrency, measure, unitNamed } from './units.js';

const MONEY =
  /^(?:amount|price|cost|fee|total|subtotal|balance|refund|refunded|charge|charged|fare|payment|paid|credit|tax|shipping|deposit|salary|revenue|due|premium)s?$/;
const RATE = /^(?:rate|ratio|discount|share|probability)$/;
const COUNT = /^(?:count|quantity|qty|id|number|no|num|code|zip|page|index|items|seats)$/;

/**
 * What a field's name says of its number: a unit, `money`, `rate` or `count`. The last word decides, so
 * `refund_days` holds days and `total_items` a count.
 */
export function labelOf(name: string): string | undefined {
  const words = wordsOf(name.slice(-80));
  const last = words.at(-1) ?? '';
  if (COUNT.test(last)) return 'count';
  if (RATE.test(last)) return 'rate';
  // A price per month is no number of months.
  const own = words.includes('per') ? words.slice(0, words.indexOf('per')) : words;
  const unit = own.map((word) => (word.length > 1 ? unitNamed(word) : undefined)).findLast(Boolean);
  const isMoney = MONEY.test(own.at(-1) ?? '');
  if (isMoney && !isCurrency(unit)) return 'money';
  if (unit === 'day' && (own.includes('business') || own.includes('working'))) return 'business day';
  return unit ?? (own.some((word) => MONEY.test(word) && word !== 'total') ? 'money' : undefined);
}

/** What a number in a field gives, by the field's label and the currency of its record. */
export function fieldValue(value: number, label: string | undefined, currency: string | undefined): Meaning {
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
      return asMoney(value / 100);
    case 'rate':
      return giving(`%:${number}`, ...asMoney(value).gives, ...(value <= 1 ? [`%:${canonical(value * 100)}`] : []));
    case 'anything':
      return giving(`field:${number}`, ...asMoney(value).gives);
    case undefined:
      return giving(`field:${number}`, ...(currency || !Number.isInteger(value) ? asMoney(value).gives : []));
    default:
      return { ...measure(value, label), gives: [...plain, ...measure(value, label).gives] };
  }
}
