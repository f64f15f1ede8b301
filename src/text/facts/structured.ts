import { isRecord } from '../../core/record.js';
import { readPython } from '../python.js';
import { atOnce, type Steps } from '../steps.js';
import { datedNumberKeys, unixTimeKeys } from './dates.js';
import { type Fact, factAt, type Meaning, type Revision, wordsOf } from './fact.js';
import { identifier } from './identifiers.js';
import { fieldValue, labelOf, scaleOf } from './labels.js';
import { canonical, digitsValue, PLAIN_NUMBER } from './numerals.js';
import { scanText } from './read.js';
import type { TakeField } from './tables.js';
import { isCurrency, unitNamed } from './units.js';

/** A scalar in a value, with what the fields around it say. */
export interface Field {
  readonly name: string;
  readonly value: unknown;
  /** The object that holds it. */
  readonly owner: Owner;
  readonly label?: string;
}

export interface Owner {
  readonly parent?: Owner;
  /** The name of the field that holds this object. */
  readonly name: string;
  readonly currency?: string;
  readonly unit?: string;
  /** What a field such as `unit: 'USD millions'` multiplies the others by. */
  readonly scale?: number;
}

type Found = (fact: Fact) => void;

const GENERIC = /^(?:|value|result|output|answer|data|text|content|sum)$/i;
const NAMES_A_THING = /^(?:id|ids|number|no|code|ref|reference|sku|order|booking|reservation|ticket|invoice)$/;
const MONEY_OR_TIME = /(?:due|paid|ed)$|^(?:next|last|first)(?!.*(?:amount|total|price))/i;
const NAMES_A_DATE = /(?:[Dd]ate|DATE|[Tt]ime(?:stamp)?|[Dd]ay|_at|At|_on)$/;
/** Records inside a field's text, inside a field's text, and so on. Each level reads the text again. */
const MOST_NESTED_TEXTS = 6;

/** Every scalar in a value, JSON text included, however deep or circular. */
export function fieldsOf(root: unknown, revision: Revision): Generator<Field> {
  return fieldsUnder({ name: '', value: root, owner: { name: '' } }, revision);
}

function* fieldsUnder(root: Field, revision: Revision): Generator<Field> {
  const seen = new Set<unknown>();
  const pending = [root];
  for (let field = pending.pop(); field; field = pending.pop()) {
    const { name, owner, label } = field;
    const value = opened(field.value, revision);
    if (typeof value !== 'object' || value === null) yield { name, value, owner, label };
    else if (seen.has(value) || ArrayBuffer.isView(value)) continue;
    else if (Array.isArray(value))
      for (const item of value.toReversed()) pending.push({ name, value: item, owner, label });
    else {
      const entries: [string, unknown][] =
        value instanceof Map ? [...value].map(([key, item]) => [String(key), item]) : Object.entries(value);
      const inner = ownerOf(entries, field);
      const { year, month, day } = value as Record<string, unknown>;
      if (revision > 1 && [year, month, day].every(Number.isInteger))
        pending.push({ name, value: `${year}-${month}-${day}`, owner });
      for (const [key, item] of entries.reverse()) {
        pending.push({ name: key, value: item, owner: inner, label: labelOf(key, revision) ?? label });
      }
    }
    if (typeof value === 'object') seen.add(value);
  }
}

/** Calls `found` with every fact in a text or a structured value. */
export function scanValue(root: unknown, found: Found, revision?: Revision): void {
  atOnce(scanValueInSteps(root, found, revision));
}

/** `scanValue`, for a value that may be large. */
export function scanValueInSteps(root: unknown, found: Found, revision: Revision = 2): Steps {
  return scanFields(fieldsOf(root, revision), found, revision, 0);
}

function* scanFields(fields: Iterable<Field>, found: Found, revision: Revision, depth: number): Steps {
  let count = 0;
  for (const field of fields) {
    yield* scanField(field, found, revision, depth);
    if (++count % 8 === 0) yield;
  }
}

export function* scanField(field: Field, found: Found, revision: Revision, depth = 0): Steps {
  const { name, value, owner } = field;
  // Records are often keyed by an id or a date.
  for (const key of [name, owner.name])
    if (key.length < 80 && /\d/.test(key)) yield* scanText(key, found, { revision });
  if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'bigint') return;
  const text = String(value);
  const give = (meaning: Meaning): void => found(factAt(meaning, text, 0, text.length));
  const isId = /^[\w-]{1,64}$/.test(text) && NAMES_A_THING.test(wordsOf(name.slice(-80)).at(-1) ?? '');
  if (isId) give(identifier(text));
  if (revision === 1 ? /^-?\d{1,15}(?:\.\d{1,20})?$/.test(text) : PLAIN_NUMBER.test(text)) {
    if (!isId) give(numberIn(field, text, revision));
    return;
  }
  let record: { cells: unknown; owner: Owner } | undefined;
  const takeField: TakeField = (key, inner, cells) => {
    if (record?.cells !== cells)
      record = {
        cells,
        owner: ownerOf(
          cells.map((cell) => [cell.name, cell.value]),
          field,
        ),
      };
    const under = { name: key, value: inner, owner: record.owner, label: labelOf(key, revision) };
    if (typeof inner === 'string') return scanField(under, found, revision, depth + 1);
    return scanFields(fieldsUnder(under, revision), found, revision, depth + 1);
  };
  yield* scanText(text, found, { revision, name, takeField: depth < MOST_NESTED_TEXTS ? takeField : undefined });
}

function numberIn({ name, owner, label }: Field, text: string, revision: Revision): Meaning {
  const isGeneric = GENERIC.test(name);
  const unit = (isGeneric || /^(?:amount|quantity)$/.test(name) || !label ? owner.unit : undefined) ?? label;
  const written = revision === 1 ? Math.abs(Number(text)) : digitsValue(text.replace(/^[-+]/, ''), false);
  const scale = revision === 1 ? 1 : scaleOf(name);
  const meaning = fieldValue(written * scale, unit ?? (isGeneric ? 'anything' : undefined), owner.currency, revision);
  const gives = [...meaning.gives, ...(meaning.family ? [] : identifier(text).gives)];
  if (revision === 1) return { ...meaning, gives };
  gives.push(`number:${canonical(written)}`);
  if (scale === 1 && owner.scale) gives.push(...fieldValue(written * owner.scale, label, owner.currency, 2).gives);
  // A sum or a count may have ten digits too, but `due` and `refunded` hold times as often as sums.
  const mayBeTime = unit === undefined || unit === 'second' || (unit === 'money' && MONEY_OR_TIME.test(name));
  if (mayBeTime && text.length > 9 && !/phone|mobile|fax/i.test(name)) gives.push(...unixTimeKeys(text));
  if (text.length > 7 && NAMES_A_DATE.test(name)) gives.push(...datedNumberKeys(text));
  return { ...meaning, gives };
}

function opened(value: unknown, revision: Revision): unknown {
  if (value instanceof Date) return value.toJSON();
  if (value instanceof URL) return value.href;
  if (value instanceof Set) return [...value];
  if (typeof value !== 'string') return value;
  if (revision > 1 && /^(?:\(|[\w.]{1,40}\()/.test(value)) return readPython(value)?.value ?? value;
  if (!/^\s*[[{]/.test(value)) return value;
  try {
    // Long ids would lose their last digits as numbers.
    const parsed: unknown = JSON.parse(value.replace(/(?<=": ?)\d{16,40}(?=\s{0,20}[,}])/g, '"$&"'));
    return isRecord(parsed) || Array.isArray(parsed) ? parsed : value;
  } catch {
    return value;
  }
}

function ownerOf(entries: readonly [string, unknown][], { name, owner: parent }: Field): Owner {
  const named = (pattern: RegExp): string | undefined => {
    const value = entries.find(([key, item]) => typeof item === 'string' && pattern.test(key))?.[1];
    return typeof value === 'string' ? (unitNamed(value) ?? value.slice(0, 20).toUpperCase()) : undefined;
  };
  const unit = named(/^units?$/i);
  const currency = named(/currency(?:_?code)?$/i) ?? (isCurrency(unit) ? unit : parent.currency);
  const scale = scaleOf(unit ?? '');
  return { parent, name, currency, unit: unit && unitNamed(unit), ...(scale > 1 && { scale }) };
}
