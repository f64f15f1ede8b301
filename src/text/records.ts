import { blocksIn } from './blocks.js';
import { MAX_JSON_DEPTH } from './json.js';

export interface RecordField {
  /** As it was written. A field of an inner object has a dotted name, such as `address.city`. */
  readonly name: string;
  /** A list of plain values is joined by commas. `null` is "null", and an empty list or object is "". */
  readonly value: string;
}

/** A row of a table, a run of `name: value` lines, or an object. */
export interface DataRecord {
  readonly fields: readonly RecordField[];
  /** For an object in a list: the name of that list, such as `items`, and the record that holds the list. */
  readonly list?: string;
  readonly parent?: DataRecord;
}

/** A record, or a stretch of prose. */
export type Part = DataRecord | string;

/**
 * The records of a text or a value, and the prose that is no record, in their order. It reads objects, JSON, printed
 * Python values, CSV, Markdown tables and `name: value` lines, also amid prose and inside a field.
 *
 * @example [...partsOf('Plans:\nplan,price\nPro,19')] // 'Plans:', and { fields: [{ name: 'plan', value: 'Pro' }, …] }
 */
export function partsOf(source: unknown): Generator<Part> {
  return partsUnder(source, {}, []);
}

/** The parts of a text or a value, with records and prose apart. */
export function readRecords(source: unknown): { records: DataRecord[]; prose: string[] } {
  const parts = [...partsOf(source)];
  return {
    records: parts.filter((part) => typeof part !== 'string'),
    prose: parts.filter((part) => typeof part === 'string'),
  };
}

type Place = Omit<DataRecord, 'fields'>;

function* partsUnder(given: unknown, place: Place, ancestors: readonly unknown[]): Generator<Part> {
  const value = plainValue(given);
  if (typeof value === 'string') return yield* partsOfText(value, place, ancestors);
  if (typeof value !== 'object' || value === null) return yield* value == null ? [] : [String(value)];
  if (ancestors.includes(given) || ancestors.length > MAX_JSON_DEPTH) return;
  const line = [...ancestors, given];
  if (Array.isArray(value)) {
    for (const item of value) yield* partsUnder(item, place, line);
    return;
  }
  const fields: RecordField[] = [];
  const inner: [name: string, value: unknown][] = [];
  addFields(value, '', fields, inner, line);
  const record = { ...place, fields };
  if (fields.length > 0) yield record;
  const parent = fields.length > 0 ? record : place.parent;
  for (const [list, items] of inner) yield* partsUnder(items, parent ? { list, parent } : { list }, line);
}

function* partsOfText(text: string, place: Place, ancestors: readonly unknown[]): Generator<Part> {
  for (const block of blocksIn(text)) {
    if (block.kind === 'value') yield* partsUnder(block.value, place, ancestors);
    else if (block.kind === 'prose') {
      const prose = text.slice(block.start, block.end).trim();
      // What is left of a code fence around a record says nothing.
      if (/[\p{L}\p{N}\p{So}]/u.test(prose.replace(/^```\w*$/gm, ''))) yield prose;
    } else if (block.kind !== 'heading') {
      yield { ...place, fields: block.cells.map(({ name, value }) => ({ name, value })) };
    }
  }
}

/** Sorts an object's entries into its own fields, and those that hold further records. */
function addFields(
  object: object,
  prefix: string,
  fields: RecordField[],
  inner: [string, unknown][],
  ancestors: readonly unknown[],
): void {
  for (const [key, given] of Object.entries(object)) {
    const [name, value] = [prefix + key, plainValue(given)];
    if (value === undefined || ancestors.includes(given) || ancestors.length > MAX_JSON_DEPTH) continue;
    if (typeof value === 'string' && holdsRecords(value)) inner.push([name, value]);
    else if (typeof value !== 'object' || value === null) fields.push({ name, value: String(value) });
    else if (Object.keys(value).length === 0) fields.push({ name, value: '' });
    else if (!Array.isArray(value)) addFields(value, `${name}.`, fields, inner, [...ancestors, given]);
    else if (value.map(plainValue).some((item) => typeof item === 'object' && item !== null)) inner.push([name, value]);
    else fields.push({ name, value: value.map((item) => String(plainValue(item))).join(', ') });
  }
}

function holdsRecords(text: string): boolean {
  if (!/^\s*[[{]|\n/.test(text)) return false;
  for (const { kind } of blocksIn(text)) if (kind !== 'prose') return true;
  return false;
}

/** A value of JavaScript's own classes as JSON would hold it. Bytes and functions hold nothing to read. */
export function plainValue(value: unknown): unknown {
  if (typeof value !== 'object') return typeof value === 'function' ? undefined : value;
  if (value instanceof Date || value instanceof URL) return value.toJSON();
  if (value instanceof Set) return [...value];
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [String(key), item]));
  return ArrayBuffer.isView(value) ? undefined : value;
}
