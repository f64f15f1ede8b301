import { each, matchesOf, type Steps } from '../steps.js';
import { anyOf, type Meaning, type Revision, report, type Scan, take, textBefore } from './fact.js';
import { idKey, namedNumberKey, nameKey } from './identifiers.js';
import { fieldValue, labelOf, scaleNotedIn } from './labels.js';
import {
  canonical,
  digitsValue,
  NUMERAL,
  ORDINAL_WORDS,
  ordinalValue,
  SCALES,
  SHORT_SCALES,
  wordsValue,
} from './numerals.js';
import { hedgeOf } from './rounding.js';
import { bareHourKeys } from './times.js';
import { areSameMeasure, CURRENCY_BEFORE, isCurrency, measure, periodAt, unitAt, unitNamed } from './units.js';

interface Amount {
  start: number;
  end: number;
  value: number;
  scale: number;
  unit?: string;
  /** The unit of a neighbour in a list, which this number may or may not share. */
  likelyUnit?: string;
  bound?: Meaning['bound'];
  /** Whether it only restates the amount before it in another unit. */
  isConversion?: boolean;
  /** With its neighbour, as in "2 hours 30 minutes": the minutes in all. */
  minutes?: number;
  readonly digits?: string;
}

const SCALE = new RegExp(String.raw`(?:[ -]?(${[...SCALES.keys()].join('|')})|(k|mm|mn|m|bn|b| bn| mn))\b`, 'iy');
const IMPLIED = new RegExp(
  String.raw`\b(?:(?:an?|per|each|every|first|next|last) (second|minute|hour|day|week|month|year|inch|foot|mile|pound|cup|dollar|tablespoon|teaspoon)|(${ORDINAL_WORDS}))\b`,
  'gi',
);
const RANGE = /^(?: ?[-–—~] ?|[ -]to[ -]| through )$/;
const LIST = /^(?:,? (?:and|or) |, | ?[x×/] ?| by )$/;
const NOUN_AFTER =
  /^\+?[ -](?!(?:and|or|to|in|on|at|for|of|per|is|was|are|were|with|from|by|as|if|but|when|which|that|the|a|an|each|off|plus|because|so|will|has)\b)[a-z]/;
const FIELD_BEFORE = /([A-Za-z][\w ()]{1,30}?)(?:["'*]{0,2} ?[:=] ?["'*]{0,2}| (?:is|was|of|are)) ?-?$/;
/** A field that no reader of records took: `rent=4150` in a log, or `wait_time: 10` amid prose. */
const LOOSE_FIELD =
  /(?:([A-Za-z][\w.]{0,38})=(?:\w{1,12}\()?["']?|(?:([A-Za-z]\w{0,19}_\w{1,19})|^([A-Za-z][\w ]{1,30}))["']?: ["']?)-?$/;
/** The edges of a cell in a table that no reader of records took, such as one that is laid out with spaces. */
const CELL_BEFORE = /(?:\S {2,}|\t|\| ?|<([\w:-]{1,30})>|[A-Za-z"],)-?$/;
const CELL_AFTER = /^(?:\r?\n|$|\t| {2}| ?\||<\/|,\S)/;
const ISO_DURATION = /\bP(?=T?\d)(?:(\d{1,4})D)?(?:T(?:(\d{1,4})H)?(?:(\d{1,4})M)?(?:(\d{1,6})S)?)?\b/g;
const NEIGHBOURING = 9;

/** Reads every number that is left, with its currency or unit. */
export function* readAmounts(scan: Scan): Steps {
  const { rest: text, revision } = scan;
  const noted = revision === 1 ? 1 : scaleNotedIn(scan.source);
  // Neighbours share units, so amounts are reported once a gap ends their run.
  let run: Amount[] = [];
  function* reportRun(): Steps {
    for (let index = run.length - 1; index > 0; index--) {
      shareUnit(text, run[index - 1] as Amount, run[index] as Amount);
      if (index % 256 === 0) yield;
    }
    yield* each(run, (amount) => {
      const meaning = meaningOf(text, amount, revision);
      report(scan, revision === 1 ? meaning : withOtherReadings(meaning, amount, noted), amount.start, amount.end);
    });
    run = [];
  }
  for (const match of matchesOf(text, NUMERAL)) {
    const lastEnd = run.at(-1)?.end ?? 0;
    if (match.index < lastEnd) continue;
    const amount = amountAt(text, match);
    if (run.length >= 32 && amount.start - lastEnd > NEIGHBOURING) yield* reportRun();
    if (run.push(amount) % 32 === 0) yield;
  }
  yield* reportRun();
  // "A month" and "third" bear out "1 month" and "3rd", but are too often figures of speech to be checked.
  yield* each(matchesOf(text, IMPLIED), ({ 0: whole, 1: unit, 2: ordinal = '', index }) => {
    const gives = unit ? measure(1, unitNamed(unit) ?? unit).gives : [`ordinal:${ordinalValue(ordinal)}`];
    report(scan, { kind: 'amount', needs: [], gives }, index, index + whole.length);
  });
}

/** Takes durations as ISO 8601 writes them, such as `PT1H30M`. */
export function takeDurations(scan: Scan): Steps {
  return take(scan, ISO_DURATION, ([whole, days, hours, minutes, seconds]) => {
    const all = ((Number(days ?? 0) * 24 + Number(hours ?? 0)) * 60 + Number(minutes ?? 0)) * 60 + Number(seconds ?? 0);
    const [duration, code] = [measure(all, 'second'), idKey(whole)];
    return { ...duration, needs: [...duration.needs, [code]], gives: [...duration.gives, code] };
  });
}

function withOtherReadings(meaning: Meaning, { value, scale, unit, minutes }: Amount, noted: number): Meaning {
  if (minutes !== undefined) {
    const { needs, gives } = measure(minutes, 'minute');
    return {
      ...meaning,
      needs: meaning.needs.length > 0 ? [...meaning.needs, ...needs] : [],
      gives: [...meaning.gives, ...gives],
    };
  }
  if (noted === 1 || scale > 1 || (unit !== undefined && !isCurrency(unit))) return meaning;
  return { ...meaning, gives: [...meaning.gives, ...measure(value * noted, unit ?? 'money').gives] };
}

function amountAt(text: string, { 0: written, 1: digits, index }: RegExpExecArray): Amount {
  const sign = digits ? CURRENCY_BEFORE.exec(textBefore(text, index, 10)) : null;
  let unit = sign ? unitNamed(sign[1] ?? sign[2] ?? sign[3] ?? '') : undefined;
  let end = index + written.length;
  let scale = 1;
  SCALE.lastIndex = end;
  const [scaled, word, short = ''] = SCALE.exec(text) ?? [];
  // "5m" is metres, unless it is money.
  if (scaled && (word || unit || !/^mm?$/.test(short) || isCurrency(unitAt(text, end + scaled.length)?.unit))) {
    scale = SCALES.get(word?.toLowerCase() ?? '') ?? SHORT_SCALES[short.trim().charAt(0).toLowerCase()] ?? 1;
    end += scaled.length;
  }
  const after = unitAt(text, end);
  if (after && (unit === undefined || unit === after.unit || (unit === '$' && isCurrency(after.unit)))) {
    ({ unit, end } = after);
  }
  const value = digits ? digitsValue(digits, unit === 'EUR' && scale === 1) : wordsValue(written);
  return { start: index - (sign?.[0].length ?? 0), end, value, scale, unit, digits };
}

/** In "5-7 days", "$10-20" and "1 to 2 million", one end of a range speaks for both. */
function shareUnit(text: string, first: Amount, second: Amount): void {
  if (second.start - first.end > NEIGHBOURING) return;
  const gap = text.slice(first.end, second.start);
  second.isConversion = /^(?: ?\((?:about |~)?| or |\/)$/.test(gap) && areSameMeasure(first, second);
  if (first.unit === 'hour' && second.unit === 'minute' && /^(?:,| and)? ?$/.test(gap)) {
    first.minutes = 60 * first.value + second.value;
    second.minutes = first.minutes;
  }
  const isRange = RANGE.test(gap) || (gap === ' and ' && /between $/i.test(textBefore(text, first.start, 8)));
  if (!isRange) {
    if (LIST.test(gap)) first.likelyUnit = second.unit ?? second.likelyUnit;
    return;
  }
  const sameUnit = !first.unit || !second.unit || first.unit === second.unit;
  if (sameUnit && first.scale === 1 && first.value < second.value) first.scale = second.scale;
  if (isCurrency(first.unit) && first.value * first.scale < second.value * second.scale) second.unit ??= first.unit;
  if (/^(?:19|20)\d\d$/.test(first.digits ?? '') && first.value > second.value) first.likelyUnit = second.unit;
  else first.unit ??= second.unit;
  // "From $20 to $15" is a change and no range.
  if (first.unit && (first.value < second.value || !/[a-z]/.test(gap))) [first.bound, second.bound] = ['low', 'high'];
}

function meaningOf(text: string, amount: Amount, revision: Revision): Meaning {
  const { start, end, unit, likelyUnit, digits } = amount;
  const value = amount.value * amount.scale;
  // Small numbers in words are mostly the writer's own counting: "two ways", "one day you may".
  const checked = digits !== undefined || value > 12 || (unit !== undefined && (value > 1 || isBound(text, start)));
  const meaning = unit === undefined ? bareNumber(text, amount, value, revision) : measure(value, unit);
  const likely = unit === undefined && likelyUnit !== undefined ? measure(value, likelyUnit) : undefined;
  const ordinal = digits && /^(?:st|nd|rd|th)\b/i.test(text.slice(end, end + 3)) && `ordinal:${value}`;
  if (ordinal) return { kind: 'amount', needs: anyOf(ordinal, `count:${value}`), gives: [ordinal, ...meaning.gives] };
  const hedge =
    revision > 1 && amount.bound === undefined ? hedgeOf(text, { start, end, value, digits, scale: amount.scale }) : {};
  return {
    rounds: hedge.rounds,
    isHedged: hedge.isHedged,
    kind: meaning.kind,
    family: meaning.family,
    bound: amount.bound,
    per: isCurrency(unit) ? periodAt(text, end) : undefined,
    needs: checked && !amount.isConversion ? [...meaning.needs, ...(likely?.needs ?? [])] : [],
    gives: likely ? [...meaning.gives, ...likely.gives] : meaning.gives,
  };
}

/** Whether "one" is meant as a figure, as in "within one day" or "a one-year warranty". */
function isBound(text: string, start: number): boolean {
  return /\b(?:within|for|after|to|of|in|an?|takes?|is|than|least) $/i.test(textBefore(text, start, 8));
}

function bareNumber(text: string, { start, end, digits = '' }: Amount, value: number, revision: Revision): Meaning {
  const number = canonical(value);
  const before = textBefore(text, start);
  const counts = NOUN_AFTER.test(text.slice(end, end + 10));
  const needs = anyOf(`${counts ? 'count' : 'number'}:${number}`);
  const gives = [`number:${number}`, `count:${number}`];
  if (/^\d+$/.test(digits)) {
    gives.push(`id:${digits}`, `tail:${digits.slice(-4)}`);
    const word = /[A-Za-z]{2,20}(?=[ -]$)/.exec(before.slice(-21))?.[0];
    if (word) gives.push(idKey(word + digits), nameKey(word, digits));
    const asName = namedNumberKey(before, digits);
    if (asName) needs.push([asName]);
    // A number that the user gave as an identifier may come back without its label.
    if (digits.length > 3 && !counts) needs.push([nameKey('', digits)]);
  }
  if (revision > 1 && !counts) needs.push(...anyOf(...bareHourKeys(digits, before.slice(-16))));
  const cell = revision > 1 && CELL_AFTER.test(text.slice(end, end + 2)) ? CELL_BEFORE.exec(before) : null;
  const loose =
    revision > 1 && /[=:]/.test(before.slice(-16))
      ? LOOSE_FIELD.exec(before.slice(before.lastIndexOf('\n') + 1))
      : null;
  const named = loose?.[1] ?? loose?.[2] ?? (/^\r?\n|^$/.test(text.slice(end, end + 2)) ? loose?.[3] : undefined);
  const name = named ?? (cell ? (cell[1] ?? '') : undefined);
  if (name !== undefined) gives.push(...fieldValue(value, labelOf(name, revision), undefined, revision).gives);
  else if (!counts) {
    gives.push(`unitless:${number}`);
    const field = /(?:[:=]| is| was| of| are)[ "'*-]{0,4}$/.test(before.slice(-8))
      ? FIELD_BEFORE.exec(before)?.[1]
      : undefined;
    const label = field === undefined ? undefined : labelOf(field.split(' ').slice(-3).join(' '), 1);
    if (label) gives.push(...fieldValue(value, label, undefined, revision).gives);
  }
  return { kind: 'amount', family: counts ? 'count' : undefined, needs, gives };
}
