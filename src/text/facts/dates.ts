import type { Steps } from '../steps.js';
import { anyOf, type Meaning, type Reading, type Scan, take, textBefore } from './fact.js';
import { ORDINAL_WORDS, ordinalValue } from './numerals.js';
import { startsWithUnit } from './units.js';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const FULL_MONTH = 'january|february|march|april|may|june|july|august|september|october|november|december';
const MONTH = String.raw`(?<month>${FULL_MONTH}|(?:sept|${MONTHS.join('|')})\b\.?)(?![a-z])`;
const DAY = String.raw`(?:(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?|${ORDINAL_WORDS})`;
const UNTIL = '(?: ?[-–] ?| (?:to|through|and|or) )';
const YEAR = String.raw`(?<year>[12]\d{3})(?![\d%]|[.,]\d)`;
const NO_MORE = String.raw`(?![\w%]|[.,:]\d| ?[ap]\.?m\b)`;
const ALONE = String.raw`(?<![\w$€£#/-]|\d[.,:])`;

const YEAR_FIRST = new RegExp(String.raw`${ALONE}([12]\d{3})([-/.])(\d\d?)\2(\d\d?)(?:T(?=\d)|(?![\w]|-\d))`, 'g');
const YEAR_LAST = new RegExp(String.raw`${ALONE}(\d\d?)([-/.])(\d\d?)\2([12]\d{3}|(?<=/)\d\d)(?![\w]|[-/.]\d)`, 'g');
const DAY_FIRST = new RegExp(
  `${ALONE}(?<day>${DAY})(?:${UNTIL}(?<last>${DAY}))?(?: of |[ -]?)${MONTH}(?:(?:,? |-)${YEAR})?`,
  'gi',
);
const MONTH_FIRST = new RegExp(
  String.raw`\b${MONTH} (?:the )?(?<day>${DAY})${NO_MORE}(?:${UNTIL}(?<last>${DAY})${NO_MORE})?(?:(?:, ?| | of )${YEAR})?`,
  'gi',
);
const MONTH_ALONE = new RegExp(String.raw`\b${MONTH}(?:(?:,| of)? ${YEAR})?`, 'gi');
const SLASHED = new RegExp(String.raw`${ALONE}(\d\d?)/(\d\d?|20\d\d)(?![\w/])`, 'g');
const TIME =
  /(?<![\w$€£]|\d[.,:])(?:(\d\d?)(?:[:.]([0-5]\d))?(?= ?(?:[-–]|to) ?(\d\d?)(?::\d\d)? ?([ap])\.?m\b)|(\d\d?)(?:[:.]([0-5]\d))?(?::\d\d)? ?([ap])(?:m\b|\.m\b\.?)|(\d\d?):([0-5]\d)(?::\d\d(?:\.\d{1,9})?(?:[+-]\d\d:\d\d)?)?Z?(?!\d))/gi;
const WEEKDAYS = 'sun mon tue wed thu fri sat'.split(' ');
const WEEKDAY =
  '(?:(?:[Ss]un|[Mm]on|[Tt]ues|[Ww]ednes|[Tt]hurs|[Ff]ri|[Ss]atur)days?|Sun|Mon|Tues?|Wed|Thu|Thurs|Fri|Sat)';
const WEEKDAY_RANGE = new RegExp(
  String.raw`\b(?:(${WEEKDAY})(?:(?: ?[-–] ?| to | through )(${WEEKDAY}))?|[Ww]eek(day|end)s?|[Nn]oon|[Mm]idnight)\b`,
  'g',
);
const BEFORE_MONTH = /\b(?:in|on|by|of|until|till|from|to|through|since|before|after|next|last|early|late|mid)[ -]$/i;
const NAMED_TIME = /(?<![\w:])(?:12(?::00)? ?)?(?:noon|midday|midnight)\b/gi;
const PYTHON_DATE = /\bdate(?:time)?\(([12]\d{3}), (\d\d?), (\d\d?)(?:, (\d\d?), (\d\d?)(?:, \d{1,6}){0,2})?/g;
const TODAY_BEFORE =
  /(?<![a-z])(?:today(?:'?s)?(?:[ _]?date)?|now|current[ _]?(?:date|day|time|datetime))["'*]{0,2}(?: is| ?[:=,(])[ "'*]{0,3}(?:[a-z]{3,9},? \(?|[\d-]{10},? \(?)?$/i;
const OTHER_DAY_BEFORE = /\b(?:next|last|coming|following) \**$/i;

type Day = readonly [year: number | undefined, month: number, day: number];

/** Takes dates, times of day, months and days of the week. */
export function* takeDates(scan: Scan): Steps {
  const takeDays = (pattern: RegExp, read: (match: RegExpExecArray) => Reading): Steps =>
    take(scan, pattern, scan.revision === 1 ? read : (match) => relativeToToday(scan, match.index, read(match)));
  if (scan.revision > 1 && scan.rest.includes('date')) {
    yield* takeDays(PYTHON_DATE, ([, year, month, day, hour, minute = '']) => {
      const date = readDays([[Number(year), Number(month), Number(day)]]);
      return date && hour ? { ...date, gives: [...date.gives, `time:${hour}:${minute.padStart(2, '0')}`] } : date;
    });
  }
  yield* takeDays(YEAR_FIRST, ([, year, , month, day]) => readDays([[Number(year), Number(month), Number(day)]]));
  yield* takeDays(YEAR_LAST, ([, first, , second, year = '']) =>
    readDays(bothOrders(Number(year.padStart(4, '20')), Number(first), Number(second))),
  );
  // Every pattern with a month's name is slow to fail, and most texts have none.
  if (/(?<![a-z])(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)/i.test(scan.rest)) {
    yield* takeDays(MONTH_FIRST, (match) => (isDayFirst(match) ? undefined : readNamed(match)));
    yield* takeDays(DAY_FIRST, readNamed);
    yield* take(scan, MONTH_ALONE, readMonth);
  }
  yield* take(scan, SLASHED, readSlashed);
  if (scan.revision > 1) yield* take(scan, NAMED_TIME, readNamedTime);
  yield* take(scan, TIME, readTime);
  yield* takeDays(WEEKDAY_RANGE, readWeekdays);
}

/** The day and the time, in UTC, of a number that could be seconds or milliseconds since 1970: 2001 to 2100. */
export function unixTimeKeys(digits: string): string[] {
  if (!/^[1-4]\d{9}(?:\d{3}|\d{6}|\d{9}|\.\d{1,9})?$/.test(digits)) return [];
  const at = new Date(Number(digits.slice(0, 10)) * 1000);
  const day = readDays([[at.getUTCFullYear(), at.getUTCMonth() + 1, at.getUTCDate()]])?.gives ?? [];
  return [...day, `not today:${at.getUTCDay()}`, `time:${at.getUTCHours()}:${at.toISOString().slice(14, 16)}`];
}

/** That today is a Friday does not bear out "next Friday". */
function relativeToToday({ source, name }: Scan, index: number, reading: Reading): Reading {
  if (typeof reading !== 'object') return reading;
  const before = textBefore(source, index);
  const notToday = (key: string): string => key.replace('weekday:', 'not today:');
  const isToday = TODAY_BEFORE.test(index < 30 ? `${name.slice(-30)}: ${before}` : before);
  const isOtherDay = OTHER_DAY_BEFORE.test(before.slice(-12));
  const others = isToday && !isOtherDay ? [] : reading.gives.filter((key) => key.startsWith('weekday:')).map(notToday);
  const needs = isOtherDay ? reading.needs.map((keys) => keys.map(notToday)) : reading.needs;
  return { ...reading, needs, gives: [...reading.gives, ...others] };
}

function readNamedTime([whole]: RegExpExecArray): Meaning {
  const isMidnight = /midnight/i.test(whole);
  const key = isMidnight ? 'time:0:00' : 'time:12:00';
  // A deadline of 23:59 is commonly called midnight.
  const needs = anyOf(key, ...(isMidnight ? ['time:23:59'] : []));
  return { kind: 'date', family: 'time', needs, gives: whole.startsWith('12') ? [key, 'number:12'] : [key] };
}

/** In "3 March 14 people came", the month belongs to the number before it. */
function isDayFirst({ input, index, groups }: RegExpExecArray): boolean {
  return !groups?.year && /(?:^|[^\d:.,$])(?:3[01]|[12]\d|0?[1-9]) $/.test(textBefore(input, index, 5));
}

function monthNumber(name: string): number {
  return MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1;
}

function bothOrders(year: number | undefined, first: number, second: number): Day[] {
  return [
    [year, first, second],
    [year, second, first],
  ];
}

/** A date that may be any one of these days. */
function readDays(readings: readonly Day[]): Meaning | undefined {
  const needs: string[][] = [];
  const gives: string[] = [];
  for (const [year, month, day] of readings) {
    if (month < 1 || month > 12 || day < 1 || day > 31) continue;
    const date = `${month}-${day}`;
    gives.push(`day:${date}`, `month:${month}`, `ordinal:${day}`);
    if (year === undefined) {
      needs.push([`day:${date}`]);
      gives.push(`yearless:${date}`);
    } else {
      needs.push([`day:${year}-${date}`], [`yearless:${date}`, `number:${year}`]);
      const weekday = new Date(Date.UTC(year, month - 1, day)).getUTCDay();
      gives.push(`day:${year}-${date}`, `month:${year}-${month}`, `weekday:${weekday}`, ...yearKeys(year));
    }
  }
  return needs.length > 0 ? { kind: 'date', family: 'day', needs, gives } : undefined;
}

function yearKeys(year: number | string): string[] {
  return [`number:${year}`, `count:${year}`];
}

function readNamed({ 0: whole, groups = {}, input, index }: RegExpExecArray): Reading {
  const { month = '', day = '', last, year } = groups;
  // "The first may fail" and "5 may apply" hold no date.
  if (/^(?:may|march)/.test(month) && !year && !/\d(?:st|nd|rd|th)/.test(day)) {
    if (!BEFORE_MONTH.test(textBefore(input, index))) return undefined;
  }
  const read = (written: string): Meaning | undefined =>
    readDays([[year ? Number(year) : undefined, monthNumber(month), ordinalValue(written)]]);
  const [from, to] = [read(day), last === undefined ? undefined : read(last)];
  if (!from || !to) return from;
  if (!year && startsWithUnit(input, index + whole.length)) return { ...from, length: whole.indexOf(day) + day.length };
  const needs = from.needs.flatMap((first) => to.needs.map((second) => [...first, ...second]));
  return { ...from, needs, gives: [...from.gives, ...to.gives] };
}

function readMonth({ groups = {}, input, index }: RegExpExecArray): Reading {
  const { month: name = '', year } = groups;
  const month = monthNumber(name);
  if (year) {
    const needs = [[`month:${year}-${month}`], [`yearless:${month}`, `number:${year}`]];
    return { kind: 'date', needs, gives: [`month:${year}-${month}`, `month:${month}`, ...yearKeys(year)] };
  }
  if (/^ma[ry]/.test(name)) return undefined;
  // With no preposition it may be someone's name.
  const checked = BEFORE_MONTH.test(textBefore(input, index));
  return {
    kind: 'date',
    needs: checked ? anyOf(`month:${month}`) : [],
    gives: [`month:${month}`, `yearless:${month}`],
  };
}

function readSlashed([whole, top, bottom]: RegExpExecArray): Reading {
  const [first, second] = [Number(top), Number(bottom)];
  if (first < second && [2, 3, 4, 8, 16].includes(second) && !whole.startsWith('0')) return undefined;
  const key = second > 99 ? `month:${second}-${first}` : `slashed:${first}/${second}`;
  const date = whole === '24/7' ? undefined : readDays(bothOrders(undefined, first, second));
  return {
    kind: date || second > 99 ? 'date' : 'amount',
    needs: [[key], ...(date?.needs ?? [[`number:${first}`, `number:${second}`]])],
    gives: [key, `number:${first}`, `number:${second}`, ...(date?.gives ?? [])],
  };
}

function readTime(match: RegExpExecArray): Reading {
  const hour = Number(match[1] ?? match[5] ?? match[8]);
  const minute = match[2] ?? match[6] ?? match[9] ?? '00';
  if (hour > 24) return undefined;
  const half = (match[4] ?? match[7])?.toLowerCase();
  // The range "9-5 pm" starts in the other half of the day.
  const crosses = match[3] !== undefined && hour % 12 > Number(match[3]) % 12;
  let hours = [hour % 24];
  if (half && hour <= 12) hours = [(hour % 12) + ((half === 'p') !== crosses ? 12 : 0)];
  else if (hour < 12 && !match[0].startsWith('0') && match[0].length <= 5) hours.push(hour + 12);
  const keys = hours.map((each) => `time:${each}:${minute}`);
  return { kind: 'date', family: 'time', needs: anyOf(...keys), gives: keys };
}

function readWeekdays([whole, first, last = first, part]: RegExpExecArray): Reading {
  if (!first && !part) return { kind: 'date', needs: [], gives: [/noon/i.test(whole) ? 'time:12:00' : 'time:0:00'] };
  const ends = part === undefined ? [first, last] : part === 'day' ? ['mon', 'fri'] : ['sat', 'sun'];
  const [from = 0, to = 0] = ends.map((name = '') => WEEKDAYS.indexOf(name.slice(0, 3).toLowerCase()));
  const gives = Array.from({ length: ((to - from + 7) % 7) + 1 }, (_, step) => `weekday:${(from + step) % 7}`);
  return { kind: 'date', needs: first?.includes('day') ? [gives] : [], gives };
}
