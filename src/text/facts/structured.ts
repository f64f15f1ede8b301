import { isRecord } from '../../core/record.js';
import { type Fact, type Meaning, wordsOf } from './fact.js';
import { identifier } from './identifiers.js';
import { fieldValue, labelOf } from './labels.js';
import { scanFacts } from './read.js';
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
}

const GENERIC = /^(?:|value|result|output|answer|data|text|content|sum)$/i;
const NAMES_A_THING = /^(?:id|ids|number|no|code|ref|reference|sku|order|booking|reservation|ticket|invoice)$/;

/** Visits every scalar in a value, JSON text included, however deep or circular. */
export function visitFields(root: unknown, visit: (field: Field) => void): void {
  const seen = new Set<unknown>();
  const pending: Field[] = [{ name: '', value: root, owner: { name: '' } }];
  for (let field = pending.pop(); field; field = pending.pop()) {
    const value = opened(field.value);
    if (typeof value !== 'object' || value === null) visit({ ...field, value });
    else if (seen.has(value) || ArrayBuffer.isView(value)) continue;
    else if (Array.isArray(value)) for (const item of value.toReversed()) pending.push({ ...field, value: item });
    else {
      const entries =
        value instanceof Map ? [...value].map(([name, item]) => [String(name), item]) : Object.entries(value);
      const owner = ownerOf(entries as [string, unknown][], field);
      for (const [name, item] of entries.reverse()) {
        pending.push({ name, value: item, owner, label: labelOf(name) ?? field.label });
      }
    }
    if (typeof value === 'object') seen.add(value);
  }
}

/** Calls `found` with every fact in a text or a structured value. */
export function scanValue(root: unknown, found: (fact: Fact) => void): void {
  visitFields(root, (field) => scanField(field, found));
}

export function scanField({ name, value, owner, label }: Field, found: (fact: Fact) => void): void {
  // Records are often keyed by an id or a date.
  for (const key of [name, owner.name]) if (key.length < 80 && /\d/.test(key)) scanFacts(key, found);
  if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'bigint') return;
  const text = String(value);
  const give = ({ kind, needs, gives, family }: Meaning): void =>
    found({ kind, needs, gives, family, source: text, text, start: 0, end: text.length });
  const isId = /^[\w-]{1,64}$/.test(text) && NAMES_A_THING.test(wordsOf(name.slice(-80)).at(-1) ?? '');
  if (isId) give(identifier(text));
  if (!/^-?\d{1,15}(?:\.\d{1,20})?$/.test(text)) scanFacts(text, found);
  else if (!isId) {
    const isGeneric = GENERIC.test(name);
    const unit = isGeneric || /^(?:amount|quantity)$/.test(name) || !label ? owner.unit : undefined;
    const meaning = fieldValue(
      Math.abs(Number(text)),
      unit ?? label ?? (isGeneric ? 'anything' : undefined),
      owner.currency,
    );
    give({ ...meaning, gives: [...meaning.gives, ...(meaning.family ? [] : identifier(text).gives)] });
  }
}

function opened(value: unknown): unknown {
  if (value instanceof Date) return value.toJSON();
  if (value instanceof URL) return value.href;
  if (value instanceof Set) return [...value];
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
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
  return { parent, name, currency, unit: unit && unitNamed(unit) };
}
