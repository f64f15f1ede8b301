import type { Steps } from '../steps.js';
import { anyOf, type Meaning, type Reading, type Scan, take, textBefore } from './fact.js';
import { wordsValue } from './numerals.js';
import { startsWithUnit } from './units.js';

const TIME =
  /(?<![\w$€£]|\d[.,:])(?:(\d\d?)(?:[:.]([0-5]\d))?(?= ?(?:[-–]|to) ?(\d\d?)(?::\d\d)? ?([ap])\.?m\b)|(\d\d?)(?:[:.]([0-5]\d))?(?::\d\d)? ?([ap])(?:m\b|\.m\b\.?)|(\d\d?):([0-5]\d)(?::\d\d(?:\.\d{1,9})?(?:[+-]\d\d:\d\d)?)?Z?(?!\d))/gi;
const NAMED_TIME = /(?<![\w:])(?:12(?::00)? ?)?(?:noon|midday|midnight)\b/gi;
const HOUR = 'one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve';
const MINUTES = 'fifteen|(?:twenty|thirty|forty|fifty)(?:[ -]five)?';
/** "Half past 3", "four thirty pm", "7 o'clock tonight". Most matches are mere numbers, which the reader turns down. */
const SPOKEN = new RegExp(
  String.raw`(?<![\w$€£]|\d[.,:])(?:(?<offset>half|quarter) (?<way>past|after|to) )?` +
    String.raw`(?<hour>\d\d?|${HOUR})(?:[:.](?<minute>[0-5]\d)| (?<said>${MINUTES}))?(?![\w%]|[.,:]\d)` +
    String.raw`(?<clock> o['’"]? ?clock)?(?: (?<part>[ap](?:m\b|\.m\b\.?)|in the (?:morning|afternoon|evening)|at night|tonight|this (?:morning|afternoon|evening)))?`,
  'gi',
);
const MAY_BE_SPOKEN = new RegExp(
  String.raw`clock|morning|afternoon|evening|night|(?:half|quarter) (?:past|after|to) |(?:${HOUR}|ty|teen) [ap]\.?m\b`,
  'i',
);
/** What makes "3 in the morning" a time, where "take 2 in the morning" has none. */
const BEFORE_TIME = /\b(?:at|by|from|to|until|till|before|after|around|for|between|and|is) \**$/i;
const CONTINENTAL = /(?<=\b(?:at|by|until|till|à) )([01]?\d|2[0-3])h([0-5]\d)\b/gi;

/** Takes times of day. */
export function* takeTimes(scan: Scan): Steps {
  if (scan.revision > 1) {
    yield* take(scan, NAMED_TIME, readNamedTime);
    if (MAY_BE_SPOKEN.test(scan.rest)) yield* take(scan, SPOKEN, readSpoken);
    if (/\dh\d/.test(scan.rest))
      yield* take(scan, CONTINENTAL, ([, hour, minute]) => timeAt([60 * Number(hour) + Number(minute)]));
  }
  yield* take(scan, TIME, readTime);
}

/** The keys of the times that a bare hour may be, as in "at 3" or "from 9 to 5". */
export function bareHourKeys(digits: string, before: string): string[] {
  if (!/^(?:1?\d|2[0-3])$/.test(digits) || !/\b(?:at|by|from|until|till|from \S{1,5} to) $/i.test(before)) return [];
  return timeAt(eitherHalf(Number(digits)).map((hour) => 60 * hour)).gives.slice();
}

function eitherHalf(hour: number): number[] {
  return hour > 12 ? [hour] : [hour % 12, (hour % 12) + 12];
}

/** A time that may be any of these minutes since midnight. */
function timeAt(minutes: readonly number[]): Meaning {
  const keys = minutes
    .map((minute) => (minute + 1440) % 1440)
    .map((minute) => `time:${Math.floor(minute / 60)}:${String(minute % 60).padStart(2, '0')}`);
  return { kind: 'date', family: 'time', needs: anyOf(...keys), gives: keys };
}

function readSpoken({ 0: whole, groups = {}, input, index }: RegExpExecArray): Reading {
  const { offset, way = '', hour: written = '', minute, said, clock, part = '' } = groups;
  const inDigits = /\d/.test(written);
  const hour = inDigits ? Number(written) : wordsValue(written);
  const isAmOrPm = /^[ap]\.?m/i.test(part);
  if (hour > 24 || (offset && (minute ?? said))) return undefined;
  if (offset && !part && !clock) {
    // "Half to 3 cups" and "a quarter to one third" are ranges.
    const isRange = /half to/i.test(whole) || /^[ -](?:third|half)/.test(input.slice(index + whole.length).slice(0, 8));
    if (isRange || startsWithUnit(input, index + whole.length)) return undefined;
  } else if (!offset && !clock) {
    const isPlainlyTime = isAmOrPm ? !inDigits : (minute ?? said) || BEFORE_TIME.test(textBefore(input, index, 12));
    if (!part || !isPlainlyTime) return undefined;
  }
  const shift = offset ? (/half/i.test(offset) ? 30 : 15) * (/to/i.test(way) ? -1 : 1) : 0;
  const minutes = shift + (said ? wordsValue(said) : Number(minute ?? 0));
  const isEarly = /^a\.?m|morning/i.test(part) || (/night/i.test(part) && hour % 12 < 5);
  const hours = part && hour <= 12 ? [(hour % 12) + (isEarly ? 0 : 12)] : eitherHalf(hour);
  const time = timeAt(hours.map((each) => 60 * each + minutes));
  // "For 2 tonight" may as well count people, so the bare number bears it out too.
  if (offset || clock || isAmOrPm || (minute ?? said) || /\bat \**$/i.test(textBefore(input, index, 6))) return time;
  const number = [`number:${hour}`, `count:${hour}`];
  return { ...time, needs: [...time.needs, ...anyOf(...number)], gives: [...time.gives, ...number] };
}

function readNamedTime([whole]: RegExpExecArray): Meaning {
  const isMidnight = /midnight/i.test(whole);
  const key = isMidnight ? 'time:0:00' : 'time:12:00';
  // A deadline of 23:59 is commonly called midnight.
  const needs = anyOf(key, ...(isMidnight ? ['time:23:59'] : []));
  return { kind: 'date', family: 'time', needs, gives: whole.startsWith('12') ? [key, 'number:12'] : [key] };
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
  return timeAt(hours.map((each) => 60 * each + Number(minute)));
}
