import { anyOf, bySpelling, type Meaning } from './fact.js';
import { canonical } from './numerals.js';

const DOLLARS = 'USD CAD AUD NZD SGD HKD MXN'.split(' ');
const CODES = [...DOLLARS, ...'EUR GBP JPY CNY INR CHF SEK NOK DKK PLN CZK BRL ZAR KRW AED ILS HUF THB'.split(' ')];
const CURRENCIES = bySpelling({
  ...Object.fromEntries(CODES.map((code) => [code, code.toLowerCase()])),
  $: '$ dollar dollars bucks',
  USD: 'usd us$',
  CAD: 'cad c$ ca$',
  AUD: 'aud a$ au$',
  NZD: 'nzd nz$',
  SGD: 'sgd s$',
  HKD: 'hkd hk$',
  BRL: 'brl r$',
  EUR: 'eur € euro euros',
  GBP: 'gbp £ sterling',
  JPY: 'jpy ¥ yen',
  CNY: 'cny rmb yuan',
  INR: 'inr ₹ rs rupee rupees',
  KRW: 'krw ₩',
  CHF: 'chf franc francs',
  cent: 'cent cents ¢',
});
const TIME_UNITS = bySpelling({
  second: 'second seconds sec secs',
  minute: 'minute minutes min mins',
  hour: 'hour hours hr hrs h',
  day: 'day days',
  week: 'week weeks wk wks',
  month: 'month months mo mos',
  year: 'year years yr yrs',
});
const MEASURES = bySpelling({
  '%': '% percent pct percentage',
  pound: 'pound pounds',
  lb: 'lb lbs',
  oz: 'oz ounce ounces',
  kg: 'kg kgs kilo kilos kilogram kilograms',
  g: 'g gram grams',
  mg: 'mg milligram milligrams',
  mcg: 'mcg µg microgram micrograms',
  ton: 'ton tons tonne tonnes',
  mm: 'mm millimeter millimeters millimetre millimetres',
  cm: 'cm centimeter centimeters centimetre centimetres',
  m: 'm meter meters metre metres',
  km: 'km kilometer kilometers kilometre kilometres',
  inch: 'inch inches ″',
  foot: 'ft foot feet',
  yard: 'yd yard yards',
  mile: 'mi mile miles mph',
  ml: 'ml milliliter milliliters millilitre millilitres',
  l: 'l liter liters litre litres',
  gallon: 'gal gallon gallons',
  cup: 'cup cups',
  tbsp: 'tbsp tbs tablespoon tablespoons',
  tsp: 'tsp teaspoon teaspoons',
  kb: 'kb kilobyte kilobytes',
  mb: 'mb megabyte megabytes',
  gb: 'gb gigabyte gigabytes',
  tb: 'tb terabyte terabytes',
  degree: '° º degree degrees deg',
  '°F': 'f fahrenheit ℉',
  '°C': 'c celsius centigrade ℃',
});
/** Exact conversions only: a month is not 30 days. */
const CONVERSIONS: Readonly<Record<string, readonly [unit: string, factor: number]>> = {
  minute: ['second', 60],
  hour: ['second', 3600],
  day: ['second', 86_400],
  week: ['second', 604_800],
  year: ['month', 12],
  kg: ['g', 1000],
  km: ['m', 1000],
  l: ['ml', 1000],
};
const METRIC: Readonly<Record<string, readonly [base: string, factor: number, offset?: number]>> = {
  '°C': ['°C', 1],
  '°F': ['°C', 5 / 9, -32],
  mm: ['m', 0.001],
  cm: ['m', 0.01],
  m: ['m', 1],
  km: ['m', 1000],
  inch: ['m', 0.0254],
  foot: ['m', 0.3048],
  mile: ['m', 1609.344],
  g: ['g', 1],
  kg: ['g', 1000],
  oz: ['g', 28.35],
  lb: ['g', 453.6],
  pound: ['g', 453.6],
};
const UNIT =
  /[*_]{0,2}\+?[ -]?[*_]{0,2}(?:(business|working|calendar|more|additional|extra|full|consecutive|fluid|square|sq\.?|cubic|us|u\.s\.|canadian|australian)[ -])?(per cent\b|pounds? sterling\b|(?:[°º]|deg(?:rees?)?\b) ?(?:fahrenheit|celsius|[fc])\b|[%$€£¥₹₩¢°º℉℃″]|[a-zµ]{1,12}(?![a-z]))/iy;
const PERIOD = /^(?: ?\/ ?| (?:per|an?|each|every) )([a-z]+)|^ (hour|dai|week|month|year|annual)ly/;
const NATIONS: Readonly<Record<string, string>> = { us: 'USD', 'u.s.': 'USD', canadian: 'CAD', australian: 'AUD' };

/** A currency's sign or code at the end of the text before a number. */
export const CURRENCY_BEFORE = new RegExp(
  String.raw`(?:\b(${CODES.join('|')}) ?\$?|((?:\b(?:US|CA?|AU?|NZ|S|HK|R))?\$|[€£¥₹₩])|\b(Rs)\.?) ?\*{0,2}$`,
);

/** The unit that a word names, in a text or in a field's name. */
export function unitNamed(word: string): string | undefined {
  const name = word.toLowerCase();
  return CURRENCIES.get(name) ?? TIME_UNITS.get(name) ?? MEASURES.get(name);
}

export function isCurrency(unit: string | undefined): boolean {
  return unit === '$' || unit === 'cent' || CODES.includes(unit ?? '');
}

/** The unit that follows a number, and where it ends. */
export function unitAt(text: string, index: number): { unit: string; end: number } | undefined {
  UNIT.lastIndex = index;
  const match = UNIT.exec(text);
  if (!match) return undefined;
  const [modifier = '', word = ''] = [match[1]?.toLowerCase(), match[2]?.toLowerCase()];
  const end = index + match[0].length;
  // In "2 $50 vouchers" the sign belongs to the next number.
  if (/^[$€£¥₹₩]\d/.test(text.slice(end - 1, end + 1))) return undefined;
  const name = word === 'per cent' ? '%' : word.replace(/^(?:[°º]|deg(?:rees?)?\b|pounds? ) ?(?=.)/, '');
  let unit = unitNamed(name);
  if (unit === '$') unit = NATIONS[modifier] ?? unit;
  if (/^(?:business|working)$/.test(modifier) && (unit === 'day' || unit === 'hour')) unit = `business ${unit}`;
  if (unit && /^(?:sq|cubic)/.test(modifier)) unit = `${modifier.slice(0, 2)} ${unit}`;
  return unit === undefined ? undefined : { unit, end };
}

export function startsWithUnit(text: string, index: number): boolean {
  return unitAt(text, index) !== undefined;
}

/** What a value in a unit means. The unit `money` is an amount whose currency is not stated. */
export function measure(value: number, unit: string): Meaning {
  const [base, factor] = CONVERSIONS[unit] ?? [unit, 1];
  const number = canonical(value);
  const keys = (...units: readonly string[]): string[] => units.map((each) => `${each}:${number}`);
  const meaning = (family: string, needs: string[], gives: string[]): Meaning => ({
    kind: unit === '%' ? 'percentage' : 'amount',
    family,
    needs: anyOf(...needs),
    gives: [...gives, `number:${number}`],
  });
  if (unit === 'cent') {
    const whole = canonical(value / 100);
    return meaning(
      'money',
      [`$:${whole}`, `EUR:${whole}`, `money:${whole}`],
      [`$:${whole}`, `USD:${whole}`, `EUR:${whole}`],
    );
  }
  if (unit === 'money') return meaning('money', keys('number'), keys('money'));
  if (isCurrency(unit)) {
    // A bare dollar sign stands for any dollar in an output, but bears out only the US dollar.
    const also = unit === '$' ? ['USD'] : DOLLARS.includes(unit) ? ['$'] : [];
    return meaning('money', keys(unit, 'money'), keys(unit, ...also));
  }
  if (unit === 'pound') return meaning('lb', keys('lb', 'GBP', 'money', 'field'), keys('lb', 'GBP'));
  if (unit[0] === '°') return meaning('degree', keys(unit, 'degree', 'unitless', 'field'), keys(unit, 'temperature'));
  if (unit === 'degree') return meaning(unit, keys(unit, 'temperature', 'unitless', 'field'), keys(unit));
  const key = `${base}:${canonical(value * factor)}`;
  const isTime = TIME_UNITS.has(unit) || unit.startsWith('business');
  const loose = isTime || unit === '%' ? keys('field') : keys('field', 'unitless');
  return meaning(isTime ? 'duration' : base, [key, ...loose], [key]);
}

/** Whether two measures in different units agree, within rounding, as in "350°F (175°C)". */
export function areSameMeasure(...pair: readonly { readonly value: number; readonly unit?: string }[]): boolean {
  const [first, second] = pair.map(({ value, unit = '' }) => {
    const [base, factor, offset = 0] = METRIC[unit] ?? [];
    return base && factor ? { unit, base, value: (value + offset) * factor } : undefined;
  });
  if (!first || !second || first.base !== second.base || first.unit === second.unit) return false;
  return Math.abs(first.value - second.value) <= Math.max(first.value * 0.04, first.base === '°C' ? 1 : 0);
}

/** The period after a price, as in "$49/mo", "$49 a month" or "$49 monthly". */
export function periodAt(text: string, index: number): string | undefined {
  const [, noun, adverb = ''] = PERIOD.exec(text.slice(index, index + 16)) ?? [];
  return TIME_UNITS.get(noun ?? adverb.replace('annual', 'year').replace('dai', 'day'));
}
