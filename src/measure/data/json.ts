import { messageOf } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import { type Outline, outlineJson } from '../../text/json.js';
import { type Columns, LIST_NAMES } from './columns.js';
import { dataError, type Entry, MAX_ROW_LENGTH, type Place, quoted, ROW_TOO_LONG } from './entry.js';
import { exportedRows, transposed } from './exports.js';
import { type Text, wholeText } from './text.js';

const MAX_DOCUMENT_MIB = 64;
const STRING_OR_NON_NUMBER = /("[^"\\]*(?:\\.[^"\\]*)*")|\bNaN\b|-?\bInfinity\b/g;

/** JSON Lines: one object a line. */
export async function* jsonLinesEntries(text: Text): AsyncGenerator<Entry> {
  let line = 0;
  let rest = '';
  function* entriesOf(lines: readonly string[]): Generator<Entry> {
    for (const given of lines) {
      const own = ++line;
      // Files that were joined with `cat` bring their byte-order marks along.
      const source = given.trim();
      if (source === '') continue;
      const indent = given.indexOf(source[0] as string);
      const placeOf = (offset: number): Place => ({ line: own, column: indent + offset + 1 });
      yield entryOf(text.name, source, parse(text.name, source, placeOf), 0, placeOf);
    }
  }
  for await (const chunk of text.chunks()) {
    const lines = chunk.split('\n');
    lines[0] = rest + lines[0];
    if (lines[0].length > MAX_ROW_LENGTH) throw dataError(text.name, { line: line + 1 }, ROW_TOO_LONG);
    rest = lines.pop() as string;
    yield* entriesOf(lines);
  }
  yield* entriesOf([rest]);
}

/** JSON: a list of objects, an object that holds such a list or a list for each column, or one row. */
export async function* jsonEntries(text: Text, columns: Columns): AsyncGenerator<Entry> {
  const source = await wholeText(text, MAX_DOCUMENT_MIB);
  const placeOf = (offset: number): Place => {
    const before = source.slice(0, offset);
    return { line: before.split('\n').length, column: offset - before.lastIndexOf('\n') };
  };
  let value = parse(text.name, source, placeOf);
  let start = source.search(/\S/);
  if (isRecord(value)) {
    const record = value;
    const keys = keysOf(text.name, source, start, placeOf);
    const table = transposed(record, columns);
    if (table) {
      const names = Object.keys(record);
      const place: Entry['place'] = (at) => placeOf(keys.find(({ name }) => name === names[at ?? -1])?.offset ?? start);
      for (const values of table) yield { names, values, place, isScattered: true };
      return;
    }
    const lists = keys.filter(({ name }) => LIST_NAMES.includes(name.toLowerCase()) && Array.isArray(record[name]));
    const [list, second] = lists;
    if (second) {
      throw dataError(
        text.name,
        placeOf(second.offset),
        `Both "${list?.name}" and "${second.name}" could be the rows: keep one.`,
      );
    }
    if (list) [value, start] = [record[list.name], source.indexOf('[', list.offset)];
    for (const key of (list ? undefined : exportedRows(record, columns)) ?? []) {
      const offset = keysOf(text.name, source, start, placeOf).find(({ name }) => name === key)?.offset;
      value = (value as Record<string, unknown>)[key];
      start = source.indexOf(Array.isArray(value) ? '[' : '{', offset);
    }
  }
  if (!Array.isArray(value)) return yield entryOf(text.name, source, value, start, placeOf);
  const offsets = membersOf(source, start).map(({ offset }) => offset);
  for (const [index, item] of value.entries()) {
    if (item !== null) yield entryOf(text.name, source, item, offsets[index] as number, placeOf);
  }
}

type PlaceOf = (offset: number) => Place;

function entryOf(file: string, source: string, value: unknown, start: number, placeOf: PlaceOf): Entry {
  if (!isRecord(value)) {
    throw dataError(file, placeOf(start), `A row must be an object, such as {"output": "..."}, not ${quoted(value)}.`);
  }
  const keys = keysOf(file, source, start, placeOf);
  return {
    names: keys.map(({ name }) => name),
    values: keys.map(({ name }) => value[name]),
    place: (index) => placeOf(keys[index ?? -1]?.offset ?? start),
  };
}

/** An object's keys in the order written. `JSON.parse` would keep the last of two equal ones without a word. */
function keysOf(file: string, source: string, start: number, placeOf: PlaceOf): { name: string; offset: number }[] {
  const seen = new Set<string>();
  return membersOf(source, start).map(({ name, offset }) => {
    if (seen.has(name)) throw dataError(file, placeOf(offset), `The key ${quoted(name)} is given twice: keep one.`);
    seen.add(name);
    return { name, offset };
  });
}

/** The members of the valid object or list that opens at `start`. */
function membersOf(source: string, start: number): Outline['members'] {
  return outlineJson(source, start, Number.POSITIVE_INFINITY).members;
}

function parse(file: string, given: string, placeOf: PlaceOf): unknown {
  // Python writes a score that could not be computed as NaN, which is no JSON.
  const source = /NaN|Infinity/.test(given) ? given.replace(STRING_OR_NON_NUMBER, (_, text) => text ?? 'null') : given;
  try {
    return JSON.parse(source);
  } catch (thrown) {
    const offset = faultOffset(source, messageOf(thrown));
    const found =
      offset < source.trimEnd().length ? `at ${quoted(source.slice(offset, offset + 20))}` : 'as it ends too soon';
    throw dataError(
      file,
      placeOf(offset),
      `This is not valid JSON, ${found}: mend it, or name the format with --format.`,
    );
  }
}

function faultOffset(source: string, message: string): number {
  const isTokenFault = (said: string): boolean => said.endsWith('is not valid JSON');
  if (!isTokenFault(message)) return Number(/position (\d+)/.exec(message)?.[1] ?? source.length);
  // For this one kind of fault the engine gives no position: it is the end of the shortest text that shows it.
  let [low, high] = [0, source.length];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    try {
      JSON.parse(source.slice(0, middle));
      low = middle;
    } catch (thrown) {
      if (isTokenFault(messageOf(thrown))) high = middle;
      else low = middle;
    }
  }
  return low;
}
