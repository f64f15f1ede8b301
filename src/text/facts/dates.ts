import type { Steps } from '../steps.js';
import { anyOf, type Fact, type Meaning, type Reading, type Scan, take, textBefore } from './fact.js';
import { ORDINAL_WORDS, ordinalValue } from './numerals.js';
import { takeTimes } from './times.js';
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
const WEEKDAYS = 'sun mon tue wed thu fri sat'.split(' ');
const WEEKDAY =
  '(?:(?:[Ss]un|[Mm]on|[Tt]ues|[Ww]ednes|[Tt]hurs|[Ff]ri|[Ss]atur)days?|Sun|Mon|Tues?|Wed|Thu|Thurs|Fri|Sat)';
const WEEKDAY_RANGE = new RegExp(
  String.raw`\b(?:(${WEEKDAY})(?:(?: ?[-–] ?| to | through )(${WEEKDAY}))?|[Ww]eek(day|end)s?|[Nn]oon|[Mm]idnight)\b`,
  'g',
);
const BEFORE_MONTH = /\b(?:in|on|by|of|until|till|from|to|through|since|before|after|next|last|early|late|mid)[ -]$/i;
/** Python's, iCalendar's, Oracle's and East Asian dates, each after a quick sign that a text may have one. */
const MACHINE_DATES: readonly (readonly [sign: RegExp, pattern: RegExp])[] = [
  [
    /date/,
    /\bdate(?:time)?\((?<year>[12]\d{3}), (?<month>\d\d?), (?<day>\d\d?)(?:, (?<hour>\d\d?), (?<minute>\d\d?)(?:, \d{1,6}){0,2})?/g,
  ],
  [/\d\dT\d{4}/, /\b(?<year>[12]\d{3})(?<month>\d\d)(?<day>\d\d)T(?<hour>\d\d)(?<minute>\d\d)(?:\d\d)?Z?\b/g],
  [/\d-[A-Z]/, /(?<![\w-])(?<day>\d\d?)-(?<month>[A-Z][A-Za-z]{2})-(?<year>\d\d)(?![\w-])/g],
  [/[年년]/, /(?<!\d)(?<year>[12]\d{3}) ?[年년] ?(?<month>\d\d?) ?[月월] ?(?<day>\d\d?) ?[日일号]/g],
];
const TODAY_BEFORE =
  /(?<![a-z])(?:today(?:'?s)?(?:[ _]?date)?|now|current[ _]?(?:date|day|time|datetime))["'*]{0,2}(?: is| ?[:=,(])[ "'*]{0,3}(?:[a-z]{3,9},? \(?|[\d-]{10},? \(?)?$/i;
const OTHER_DAY_BEFORE = /\b(?:next|last|coming|following) \**$/i;
const OTHER_DAY_AFTER = /^\**,?(?: of)? (?:next|last) week\b/i;
const RELATIVE_DAY = /\b(?:day after tomorrow|day before yesterday|tomorrow|yesterday)\b/gi;
const DAY_MS = 86_400_000;

/** The dates of a text, by the places where they start and end. */
type Edges = Map<number, Meaning>;
type Day = readonly [year: number | undefined, month: number, day: number];

/** Takes dates, times of day, months and days of the week. */
export function* takeDates(scan: Scan): Steps {
  const isFirst = scan.revision === 1;
  const edges: Edges = new Map();
  const takeDays = (pattern: RegExp, read: (match: RegExpExecArray) => Reading): Steps =>
    take(scan, pattern, isFirst ? read : (match) => inItsPlace(scan, match, read(match), edges));
  if (!isFirst && /\d/.test(scan.rest)) {
    for (const [sign, pattern] of MACHINE_DATES) if (sign.test(scan.rest)) yield* takeDays(pattern, readMachineDate);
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
  yield* takeTimes(scan);
  yield* takeDays(WEEKDAY_RANGE, isFirst ? readWeekdays : (match) => readWeekdayOfDate(scan, match, edges));
  if (!isFirst) yield* take(scan, RELATIVE_DAY, readRelativeDay);
}

/** The day and the time, in UTC, of a number that could be seconds or milliseconds since 1970: 2001 to 2100. */
export function unixTimeKeys(digits: string): string[] {
  if (!/^[1-4]\d{9}(?:\d{3}|\d{6}|\d{9}|\.\d{1,9})?$/.test(digits)) return [];
  return momentKeys(new Date(Number(digits.slice(0, 10)) * 1000));
}

/** What a number gives in a field that is named as a date: `20260315`, or seconds since 1970 from before 2001. */
export function datedNumberKeys(digits: string): string[] {
  const [, year, month, day] = /^((?:19|20)\d\d)(\d\d)(\d\d)$/.exec(digits) ?? [];
  if (year) return dayKeys([Number(year), Number(month), Number(day)]);
  return /^\d{9}$/.test(digits) ? momentKeys(new Date(Number(digits) * 1000)) : [];
}

function momentKeys(at: Date): string[] {
  const day = dayKeys([at.getUTCFullYear(), at.getUTCMonth() + 1, at.getUTCDate()]);
  return [...day, `time:${at.getUTCHours()}:${at.toISOString().slice(14, 16)}`];
}

function dayKeys(day: Day): string[] {
  const { gives = [] } = readDays([day]) ?? {};
  return [...gives, ...gives.flatMap((key) => furtherKeys(key, false))];
}

/** What follows from a key of a day: its weekday with its date, and its distance from today. */
function furtherKeys(key: string, isToday: boolean): string[] {
  if (key.startsWith('weekday:')) return isToday ? [] : [key.replace('weekday:', 'not today:')];
  if (!key.startsWith('day:')) return [];
  const [year, month = 0, day] = key.slice(4).split('-').map(Number);
  if (day === undefined) return [];
  const number = Date.UTC(year ?? 0, month - 1, day) / DAY_MS;
  const weekday = new Date(number * DAY_MS).getUTCDay();
  return [`weekday on:${weekday}:${month}-${day}`, `${isToday ? 'today' : 'dated'}:${number}`];
}

/** Adds what the words around a day say. That today is a Friday does not bear out "next Friday". */
function inItsPlace({ source, name }: Scan, match: RegExpExecArray, reading: Reading, edges: Edges): Reading {
  if (typeof reading !== 'object') return reading;
  const [start, end] = [match.index, match.index + (reading.length ?? match[0].length)];
  const before = textBefore(source, start);
  const isOtherDay = OTHER_DAY_BEFORE.test(before.slice(-12)) || OTHER_DAY_AFTER.test(source.slice(end, end + 20));
  const isToday = !isOtherDay && TODAY_BEFORE.test(start < 30 ? `${name.slice(-30)}: ${before}` : before);
  const notToday = (keys: readonly string[]): string[] => keys.map((key) => key.replace('weekday:', 'not today:'));
  // Even a short name, as in "next Fri", is plainly a day here.
  const needs = isOtherDay && match[1] && reading.needs.length === 0 ? [reading.gives] : reading.needs;
  if (reading.family === 'day') edges.set(start, reading).set(end, reading);
  return {
    ...reading,
    needs: isOtherDay ? needs.map(notToday) : needs,
    gives: [...reading.gives, ...reading.gives.flatMap((key) => furtherKeys(key, isToday))],
  };
}

/** In "Friday, March 6" the weekday must be that date's, and not that of another date in the sources. */
function readWeekdayOfDate({ source }: Scan, match: RegExpExecArray, edges: Edges): Reading {
  const reading = readWeekdays(match);
  if (typeof reading !== 'object' || !match[1] || match[2]) return reading;
  const end = match.index + match[0].length;
  const gap = /^(?:,? the |\.?,? \(?)/.exec(source.slice(end, end + 7))?.[0];
  const isAfterDate = source.endsWith(' (', match.index);
  const date = (gap && edges.get(end + gap.length)) || (isAfterDate && edges.get(match.index - 2));
  if (!date) return reading;
  const [weekday = ''] = reading.gives;
  const days = date.gives.filter((key) => /^day:\d\d?-/.test(key)).map((key) => key.slice(4));
  const on = (day: string): string => `${weekday.replace(':', ' on:')}:${day}`;
  // A source that gives no year leaves the weekday open.
  const needs = reading.needs.length > 0 ? days.flatMap((day) => [[on(day)], [`yearless:${day}`, weekday]]) : [];
  return { ...reading, needs, gives: [weekday, ...days.map(on)] };
}

/** By itself it needs nothing. `watchRelativeDays` checks it where the sources say what day it is. */
function readRelativeDay([whole]: RegExpExecArray): Reading {
  const days = (/tomorrow/i.test(whole) ? 1 : -1) * (whole.includes(' ') ? 2 : 1);
  return { kind: 'date', needs: [[]], gives: [`from today:${days}`] };
}

/** Collects the sources' dates, to tell whether "tomorrow" or "yesterday" fits none of them. */
export function watchRelativeDays(facts: readonly Fact[]): {
  see: (stated: Fact) => void;
  contradicts: (fact: Fact) => boolean;
} {
  const distanceOf = ({ gives: [key = ''] }: Fact): number =>
    key.startsWith('from today:') ? Number(key.slice(11)) : 0;
  const isNeeded = facts.some((fact) => distanceOf(fact) !== 0);
  const [todays, dates, said] = [new Set<number>(), new Set<number>(), new Set<number>()];
  return {
    see: (stated) => {
      if (!isNeeded) return;
      said.add(distanceOf(stated));
      for (const key of stated.gives) {
        if (key.startsWith('today:')) todays.add(Number(key.slice(6)));
        else if (key.startsWith('dated:')) dates.add(Number(key.slice(6)));
      }
    },
    contradicts: (fact) => {
      const [distance, [today]] = [distanceOf(fact), todays];
      if (distance === 0 || said.has(distance) || today === undefined || todays.size > 1) return false;
      return dates.size > 0 && !dates.has(today + distance);
    },
  };
}

function readMachineDate({ groups: { year = '', month = '', day, hour, minute = '' } = {} }: RegExpExecArray): Reading {
  const date = readDays([[Number(year.padStart(4, '20')), Number(month) || monthNumber(month), Number(day)]]);
  return date && hour ? { ...date, gives: [...date.gives, `time:${Number(hour)}:${minute.padStart(2, '0')}`] } : date;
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

function readWeekdays([whole, first, last = first, part]: RegExpExecArray): Reading {
  if (!first && !part) return { kind: 'date', needs: [], gives: [/noon/i.test(whole) ? 'time:12:00' : 'time:0:00'] };
  const ends = part === undefined ? [first, last] : part === 'day' ? ['mon', 'fri'] : ['sat', 'sun'];
  const [from = 0, to = 0] = ends.map((name = '') => WEEKDAYS.indexOf(name.slice(0, 3).toLowerCase()));
  const gives = Array.from({ length: ((to - from + 7) % 7) + 1 }, (_, step) => `weekday:${(from + step) % 7}`);
  return { kind: 'date', needs: first?.includes('day') ? [gives] : [], gives };
}
