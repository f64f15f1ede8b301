import type { Context } from '../../core/context.js';
import { normalForm } from '../../text/normal.js';
import { type DataRecord, partsOf, type RecordField } from '../../text/records.js';
import { sentencesInSteps } from '../../text/sentences.js';
import type { Steps } from '../../text/steps.js';
import { packed, type Source, slices } from './sources.js';

/** A sentence of the evidence or a record put into sentences, or part of a long one. */
export interface Passage extends Source {
  readonly position: number;
  readonly isRecord: boolean;
}

/** The passages of a context, with the places at which each word stands. */
export interface Passages {
  readonly all: readonly Passage[];
  readonly places: ReadonlyMap<string, readonly number[]>;
  /** Their characters, all together. */
  readonly length: number;
}

const LONGEST_PASSAGE = 500;
/** A longer value is something that somebody said, as in a transcript, and no field. */
const LONGEST_VALUE = 60;
/** Words are cut to this many letters, so that most forms of one word are the same in any language. */
const STEM = 5;
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)\S*)?$/;
const CLOCK = /^([01]?\d|2[0-3]):([0-5]\d)(?::00)?$/;

/** Reads the evidence and the results of successful calls, each after a sentence that tells of its success. */
export function* passagesOf({ evidence = [], toolCalls = [] }: Context, { tellsSuccess = true } = {}): Steps<Passages> {
  const sources = [
    ...evidence.map((piece) =>
      typeof piece === 'string' ? { id: undefined, value: piece } : { id: piece.id, value: piece.text },
    ),
    ...toolCalls.flatMap(({ name, ok, result }) =>
      ok ? { id: `tool:${name}`, value: tellsSuccess ? [successOf(spokenName(name)), result] : [result] } : [],
    ),
  ];
  const all: Passage[] = [];
  const places = new Map<string, number[]>();
  for (const { id, value } of sources) {
    for (const part of partsOf(value)) {
      for (const [text, isRecord] of yield* typeof part === 'string' ? ofProse(part) : ofRecord(part)) {
        const position = all.length;
        all.push({ id, text, isRecord, position });
        for (const word of wordsIn(text)) if (!places.get(word)?.push(position)) places.set(word, [position]);
        if (position % 8 === 0) yield;
      }
    }
  }
  return { all, places, length: all.reduce((sum, { text }) => sum + text.length, 0) };
}

/** The words of a text in any script, by their first letters. Numbers are whole, and each ideograph is a word. */
export function wordsIn(text: string): Set<string> {
  const words =
    normalForm(text)
      .toLowerCase()
      .match(/\p{N}+|\p{Ideographic}|[^\P{L}\p{Ideographic}][\p{L}\p{M}]*/gu) ?? [];
  return new Set(words.map((word) => (/^\p{N}/u.test(word) ? word : word.replace(/(?<=...)s$/, '').slice(0, STEM))));
}

/** For each passage that holds any of these words, how many: from 0 to 1, where rare and long words count most. */
export function sharedWords({ all, places }: Passages, words: ReadonlySet<string>): Map<Passage, number> {
  const weights = [...words].map((word) => {
    const holders = places.get(word) ?? [];
    const length = /^[a-z]+$/.test(word) ? Math.min(word.length / STEM, 1) ** 2 : 1;
    return { holders, weight: length * Math.log(1 + all.length / Math.max(holders.length, 1)) };
  });
  const total = weights.reduce((sum, { weight }) => sum + weight, 0);
  const shares = new Map<Passage, number>();
  for (const { holders, weight } of weights) {
    // The commonest words tell nothing apart, and would make a search through a large table slow.
    for (const position of holders.slice(0, 1000)) {
      const passage = all[position] as Passage;
      shares.set(passage, (shares.get(passage) ?? 0) + weight / total);
    }
  }
  return shares;
}

/** The passages that share words with a text, the closest first. */
export function byWords(passages: Passages, text: string): Passage[] {
  return [...sharedWords(passages, wordsIn(text))].sort((a, b) => b[1] - a[1]).map(([passage]) => passage);
}

/** A name in any style as words: `refund_order`, `refundOrder`. */
export function spokenName(name: string): string {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/[\s_.-]+/g, ' ')
    .trim()
    .toLowerCase();
}

export function successOf(action: string): string {
  return `The request to ${action} succeeded.`;
}

/** The passages as one text, in the order of the evidence. */
export function joined(passages: readonly Passage[]): string {
  const ordered = passages.toSorted((a, b) => a.position - b.position);
  return ordered.map(({ text }) => text).join('\n');
}

function* ofProse(prose: string): Steps<[text: string, isRecord: boolean][]> {
  return (yield* sentencesInSteps(prose)).flatMap(({ text }) =>
    slices(text, LONGEST_PASSAGE).map((part): [string, boolean] => [part, false]),
  );
}

/** A model of entailment cannot read a bare record. Each part of a long one starts with its first field. */
function* ofRecord({ fields, list }: DataRecord): Steps<[text: string, isRecord: boolean][]> {
  const isSaid = ({ value }: RecordField): boolean => value.length > LONGEST_VALUE || /\s.*[.!?]$/.test(value);
  const said = yield* ofProse(
    fields.flatMap((field) => (isSaid(field) ? `${field.name}: ${field.value}` : [])).join('\n\n'),
  );
  const [first, ...others] = fields.filter((field) => !isSaid(field)).map((field) => ({ text: sentenceOf(field) }));
  if (!first) return said;
  const lead = list ? `Among the ${spokenName(list.slice(-LONGEST_VALUE))}: ${first.text}` : first.text;
  const groups = others.length > 0 ? packed(others, LONGEST_PASSAGE) : [[]];
  return [
    ...groups.map((group): [string, boolean] => [[lead, ...group.map(({ text }) => text)].join(' '), true]),
    ...said,
  ];
}

function sentenceOf({ name, value }: RecordField): string {
  const subject = spokenName(name.slice(-LONGEST_VALUE));
  if (/^(?:true|yes)$/i.test(value)) return `Yes: ${subject}.`;
  if (/^(?:false|no)$/i.test(value)) return `No: not ${subject}.`;
  const [, day, time] = ISO_DATE.exec(value) ?? [];
  const spoken = day ? [spokenDay(day), time && spokenTime(time)].filter(Boolean).join(' at ') : spokenTime(value);
  return `The ${subject} is ${spoken || 'not given'}.`;
}

let fullDate: Intl.DateTimeFormat | undefined;

function spokenDay(day: string): string {
  const date = new Date(day);
  fullDate ??= new Intl.DateTimeFormat('en-US', { dateStyle: 'full', timeZone: 'UTC' });
  return Number.isNaN(date.getTime()) ? day : fullDate.format(date);
}

function spokenTime(value: string): string {
  const [, hours, minutes] = CLOCK.exec(value) ?? [];
  if (hours === undefined) return value;
  return `${Number(hours) % 12 || 12}${minutes === '00' ? '' : `:${minutes}`} ${Number(hours) < 12 ? 'am' : 'pm'} (${value})`;
}
