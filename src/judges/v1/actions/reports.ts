import { type Context, evidenceTexts } from '../../../core/context.js';
import { holds, wordsOf } from '../../../text/facts/fact.js';
import { type Field, fieldsOf, type Owner, scanField } from '../../../text/facts/structured.js';
import { sentencesInSteps } from '../../../text/sentences.js';
import type { Steps } from '../../../text/steps.js';
import type { Claim } from './claims.js';
import { allows, namedBy, noParticulars, note, type Particulars, particularsOf, sortOf } from './particulars.js';
import { actionOfNoun, LIGHT_PAST, thingsIn, type Verbs } from './vocabulary.js';

/** A source's own statement that something has happened. */
export interface Report {
  readonly actions: readonly string[];
  readonly things: readonly string[];
  /** What it is about: its own sentence or record first, then those around it. */
  readonly about: readonly Particulars[];
  /** Every record has a date of creation, which bears out history but no news. */
  readonly isOrigin?: boolean;
}

const NOT_AN_EVENT =
  /\b(?:not|never|no|cannot|if|unless|once|when|until|after|before|will|would|can|could|may|must|should|be|being|are|within|usually|pending|failed|declined|denied|rejected)\b|n['’]t\b|\?/i;
const FINISHED = /^(?:succeeded|successful|success|complete|confirmed|done|sent|paid)$/;
const MOST_ANCESTORS = 4;

/** The past events that the evidence and the successful tool results report. */
export function* reportsIn({ evidence, toolCalls = [] }: Context, verbs: Verbs): Steps<Report[]> {
  const reports: Report[] = [];
  const sources = [
    ...evidenceTexts(evidence).map((value) => ({ name: '', value })),
    ...toolCalls.filter(({ ok }) => ok).map(({ name, result }) => ({ name, value: result })),
  ];
  for (const source of sources) {
    const records = new Map<Owner, Particulars>();
    const recordOf = (owner: Owner): Particulars =>
      records.get(owner) ?? (records.set(owner, noParticulars()).get(owner) as Particulars);
    for (const field of fieldsOf(source.value, 1)) {
      yield* scanField(field, (fact) => note(recordOf(field.owner), fact), 1);
      yield;
      const around = (): Particulars[] => lineOf(field.owner).map(recordOf);
      if (typeof field.value === 'string' && /\s/.test(field.value)) {
        for (const { text } of yield* sentencesInSteps(field.value, 1)) {
          yield;
          const words = wordsOf(text);
          const actions = isEvent(text) ? actionsIn(words, verbs) : [];
          if (actions.length > 0)
            reports.push({ actions, things: thingsIn(words), about: [yield* particularsOf(text), ...around()] });
        }
      }
      const actions = actionsIn(wordsOfField(field, source.name), verbs);
      if (actions.length > 0)
        reports.push({ actions, things: [], about: around(), isOrigin: /^created/i.test(field.name) });
    }
  }
  return reports;
}

/** Whether a source reports the event that the claim speaks of, and not another of its kind. */
export function isReported(claim: Claim, reports: readonly Report[]): boolean {
  const { amount, names } = namedBy(claim);
  const things = thingsIn(wordsOf(claim.target));
  const fitting = reports.filter(
    (report) =>
      report.actions.includes(claim.action) &&
      (claim.isHistory || !report.isOrigin) &&
      (things.length === 0 || report.things.length === 0 || things.some((thing) => report.things.includes(thing))),
  );
  const facts = amount ? [amount, ...names] : names;
  const isBorneOut = facts.every((fact) =>
    fitting.some(({ about }) => {
      // The nearest record that names anything of this sort decides.
      const nearest = about.find(({ sorts, keys }) => sorts.has(sortOf(fact)) || holds(fact, keys));
      return nearest === undefined || allows([nearest], fact);
    }),
  );
  return fitting.length > 0 && isBorneOut;
}

/** "A refund is issued to the original card" and "Cancelled orders get credit" are policies. */
function isEvent(sentence: string): boolean {
  if (NOT_AN_EVENT.test(sentence.replace(/\bMay\b|\bNo\./g, ''))) return false;
  if (/\b(?:was|were|been|now|successfully|status)\b/i.test(sentence)) return true;
  const isGeneral = /\b(?:is|gets?|each|every|any)\b|ed [a-z]{2,20}s\b/i.test(sentence);
  return !isGeneral || /#\d|[A-Z]-?\d|\d{4}/.test(sentence);
}

function lineOf(owner: Owner): Owner[] {
  const line = [owner];
  for (let next = owner.parent; next && line.length <= MOST_ANCESTORS; next = next.parent) line.push(next);
  return line;
}

/** The words of a field that records an event: `status: "shipped"`, `shipped_at: "…"`, `refund: { status: "issued" }`. */
function wordsOfField({ name, value, owner }: Field, tool: string): string[] {
  if (!value || (typeof value === 'string' && /^(?:no|false|none|null|n\/a|0(?:\.0+)?)$/i.test(value))) return [];
  const key = wordsOf(name.slice(0, 80));
  const state = typeof value === 'string' && /^[a-z_-]{1,40}$/i.test(value) ? wordsOf(value) : [];
  if (NOT_AN_EVENT.test([...key, ...state].join(' ')) || /^(?:scheduled|expected|estimated)$/.test(key[0] ?? ''))
    return [];
  if (key[0] === 'created') return ['booked', 'created', 'account', 'ticket'];
  if (!/^(?:status|state|)$/.test(key.at(-1) ?? '')) return key;
  const subject = key.length > 1 ? key : wordsOf(owner.name.slice(0, 80) || tool);
  const isFinished = state.some((word) => FINISHED.test(word) || LIGHT_PAST.has(word));
  return isFinished ? [...subject, ...state, 'completed'] : state;
}

function actionsIn(words: readonly string[], verbs: Verbs): string[] {
  const actions = words.flatMap((word) => verbs.get(word) ?? (word === 'delivered' ? 'ship' : []));
  const hasLightVerb = words.some((word) => LIGHT_PAST.has(word) || FINISHED.test(word));
  return [...new Set(hasLightVerb ? [...actions, ...words.flatMap((word) => actionOfNoun(word) ?? [])] : actions)];
}
