import { type Context, evidenceTexts } from '../../core/context.js';
import { canonicalJson, fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import { parsedValue } from '../../text/conversation/results.js';
import { type Fact, holds, wordsOf } from '../../text/facts/fact.js';
import { factsIn } from '../../text/facts/read.js';
import { scanValue } from '../../text/facts/structured.js';
import { isCurrency, unitAt } from '../../text/facts/units.js';
import { firstFew, quote } from '../../text/quoting.js';
import { fail, pass, toTexts } from '../rules/rule.js';
import { maskSensitive } from '../rules/sensitive/find.js';
import { argumentsOf } from './calls.js';

export interface ArgumentsGroundedOptions {
  /** Arguments to leave unchecked, as dotted paths, such as a total that the agent works out. */
  readonly except?: readonly string[];
}

interface Leaf {
  readonly path: string;
  readonly value: string | number;
}

/** What the agent was told. Most values stand in it as they are, so its facts are read only when one does not. */
interface Sources {
  readonly text: string;
  bearsOut(fact: Pick<Fact, 'needs'>): boolean;
}

const NAMES_A_THING =
  /^(?:ids?|number|no|code|ref|reference|sku|iban|account|order|booking|reservation|ticket|invoice|address|street|zip|postcode)$/;
const NAMES_MONEY = /^(?:amount|price|total|sum|cost|fee|refund|credit|value|cents|usd|eur|gbp)$/;
const NUMBER = /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;
const JOINED_BEFORE = /(?:[\p{L}\p{N}]|[\p{L}\p{N}][-_.@+/])$/u;
const JOINED_AFTER = /^(?:[\p{L}\p{N}]|[-_.@+/][\p{L}\p{N}])/u;

/**
 * Passes when each identifier, amount, date and address among the proposed call's arguments stands in the request, the
 * user's turns, the evidence or a successful result. What the agent itself said is no source.
 */
export function argumentsGrounded(options: ArgumentsGroundedOptions = {}): Judge {
  requireKnownOptions('argumentsGrounded()', options, ['except']);
  const except = toTexts('except of argumentsGrounded()', options.except ?? []).sort();
  return builtInJudge(
    'arguments-grounded',
    (context) => {
      const sources = sourcesOf(context);
      const invented = leavesOf(argumentsOf(context.action), '', except).flatMap((leaf) =>
        inventedIn(leaf, sources).map((text) => `${leaf.path || 'input'} ${quote(text)}`),
      );
      if (invented.length === 0)
        return pass('Every identifier, amount, date and address in the arguments has a source.');
      const listed = maskSensitive(firstFew([...new Set(invented)], 8).join(', '));
      return fail(`Neither the user, the evidence nor a tool's result gave ${listed}: look it up, or ask the user.`);
    },
    { requires: ['action'], cost: 'free', fingerprint: fingerprintOf('arguments-grounded', except) },
  );
}

function leavesOf(value: unknown, path: string, except: readonly string[]): Leaf[] {
  if (except.includes(path)) return [];
  if (typeof value === 'string' || typeof value === 'number') return [{ path, value }];
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, path, except));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, field]) => [
    // A map may be keyed by an id, unlike a field such as "address1".
    ...(/\d{3}|@/.test(key) ? [{ path, value: key }] : []),
    ...leavesOf(field, path ? `${path}.${key}` : key, except),
  ]);
}

function sourcesOf({ input = '', messages = [], evidence, toolCalls = [] }: Context): Sources {
  const asText = (value: unknown): string => (typeof value === 'string' ? value : (canonicalJson(value) ?? ''));
  // A log's results also come as evidence, and a failed call's result often repeats the very value that it refused.
  const failed = new Set(toolCalls.filter(({ ok }) => !ok).map(({ result }) => asText(parsedValue(result))));
  const values = [
    input,
    ...messages.filter(({ role }) => /^(?:user|human|system)$/.test(role)).map(({ content }) => content),
    ...evidenceTexts(evidence).filter((text) => failed.size === 0 || !failed.has(asText(parsedValue(text)))),
    ...toolCalls.filter(({ ok }) => ok).map(({ result }) => result),
  ];
  const keys = new Set<string>();
  let isRead = false;
  return {
    text: values
      .map(plainText)
      .join('\n')
      .replace(/\\[nrt]/g, ' ')
      .toLowerCase(),
    bearsOut({ needs }) {
      if (!isRead) scanValue(values, ({ gives }) => gives.forEach(keys.add, keys));
      isRead = true;
      return holds({ needs } as Fact, keys);
    },
  };
}

function plainText(value: unknown): string {
  if (typeof value === 'string') return value;
  try {
    return JSON.stringify(value) ?? '';
  } catch {
    // The reader of facts takes what JSON refuses, such as a circle.
    return '';
  }
}

/** The parts of one argument that have no source. */
function inventedIn({ path, value }: Leaf, sources: Sources): string[] {
  const text = String(value).trim();
  const words = wordsOf(path.slice(path.lastIndexOf('.') + 1));
  const isName = NAMES_A_THING.test(words.at(-1) ?? '');
  if (text === '') return [];
  if (NUMBER.test(text)) return hasNumber(Number(text), isName, words, sources) ? [] : [text];
  const isWhole = isName || (!/\s/.test(text) && /[\d@]|:\/\//.test(text));
  if (isWhole && standsIn(sources.text, text.toLowerCase())) return [];
  const facts = factsIn(text);
  if (!isWhole) return facts.filter((fact) => !sources.bearsOut(fact)).map((fact) => fact.text);
  // In another spelling, each fact must hold and each further word must stand in the sources.
  let rest = text;
  for (const { start, end } of facts) rest = rest.slice(0, start) + ' '.repeat(end - start) + rest.slice(end);
  const others = rest.toLowerCase().match(/[\p{L}\p{N}]+(?:[-_.][\p{L}\p{N}]+)*/gu) ?? [];
  const isBorneOut =
    facts.every((fact) => sources.bearsOut(fact) || isDayGiven(fact, text, sources)) &&
    others.every((word) => standsIn(sources.text, word));
  return isBorneOut && facts.length + others.length > 0 ? [] : [text];
}

/** A tool wants the year, which people leave out: "May 20" bears out 2024-05-20. */
function isDayGiven({ kind }: Fact, text: string, sources: Sources): boolean {
  const day = kind === 'date' ? /^\d{4}-(\d\d)-(\d\d)$/.exec(text) : null;
  if (!day) return false;
  const date = `${Number(day[1])}-${Number(day[2])}`;
  return sources.bearsOut({ needs: [[`yearless:${date}`], [`yearless:${day[1]}-${day[2]}`]] });
}

function hasNumber(number: number, isName: boolean, words: readonly string[], sources: Sources): boolean {
  const isMoney = !isName && words.some((word) => NAMES_MONEY.test(word));
  // A small whole number that names nothing and is no money is a count or a setting.
  if (!isName && !isMoney && Number.isInteger(number) && Math.abs(number) < 10) return true;
  const spellings = words.includes('cents') ? [number, number / 100] : [number];
  const isOtherThing = (end: number): boolean => {
    const unit = unitAt(sources.text, end)?.unit;
    return (isMoney || isName) && (sources.text[end] === '%' || (unit !== undefined && !isCurrency(unit)));
  };
  return spellings.some((amount) => {
    const digits = [String(amount), ...[1, 2].map((places) => amount.toFixed(places))];
    if (digits.some((spelt) => Number(spelt) === amount && standsIn(sources.text, spelt, isOtherThing))) return true;
    if (isName) return sources.bearsOut({ needs: [[`id:${amount}`]] });
    const written = isMoney ? ['$', '€', '£', '¥', '₹', 'CHF '].flatMap((sign) => factsIn(`${sign}${amount}`)) : [];
    return (
      amount >= 0 &&
      sources.bearsOut({ needs: isMoney ? written.flatMap(({ needs }) => needs) : [[`number:${amount}`]] })
    );
  });
}

/** Whether the value stands by itself in the text, and not as a piece of a longer code, number or date. */
function standsIn(text: string, value: string, isExcluded?: (end: number) => boolean): boolean {
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
    const end = at + value.length;
    const [before, after] = [text.slice(Math.max(0, at - 2), at), text.slice(end, end + 5)];
    const inThousands =
      (/\d,$/.test(before) && /^\d{3}\b/.test(value)) || (/\d$/.test(value) && /^,\d{3}\b/.test(after));
    const inTime = (/\d:$/.test(before) && /^\d/.test(value)) || (/^:\d/.test(after) && /^\d+$/.test(value));
    if (JOINED_BEFORE.test(before) || JOINED_AFTER.test(after) || inThousands || inTime) continue;
    if (!isExcluded?.(end)) return true;
  }
  return false;
}
