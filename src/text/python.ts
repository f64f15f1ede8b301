import { isRecord } from '../core/record.js';
import { MAX_JSON_DEPTH } from './json.js';

/** A value and where it ends, or with no `value` the place where the text stopped being one. */
export type Printed = { readonly value: unknown; readonly end: number } | { readonly end: number };

interface Cursor {
  readonly text: string;
  at: number;
}

const NO_VALUE = Symbol('no value');
const SPACE = /\s*/y;
const QUOTE = /([bu]?r?)('''|"""|'|")/y;
const NUMBER = /[-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:e[-+]?\d+)?(?![\w.])/iy;
const NAME = /-?[A-Za-z_][\w.]{0,200}|\.{3}/y;
const KEYWORD = /([A-Za-z_]\w{0,200}) ?=(?!=)/y;
const ANGLED = /<([^<>\n]{1,300})>/y;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|(.))/gs;
const ESCAPES = new Map(Object.entries({ n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', '\n': '' }));
const CONSTANTS = new Map<string, unknown>([
  ...['True', 'true', 'np.True_'].map((name) => [name, true] as const),
  ...['False', 'false', 'np.False_'].map((name) => [name, false] as const),
  ...['None', 'null', 'nan', 'NaN', 'NaT', 'inf', '-inf', '...'].map((name) => [name, null] as const),
]);

/**
 * Reads a text that is one Python value as `print` or `repr` shows it, or gives `undefined`. Nothing is run.
 *
 * Tuples, sets and NumPy arrays become lists, and `Order(id=7)` an object. `Decimal('4.10')`, `UUID('…')` and an enum
 * become what they wrap, a date becomes ISO text, and an integer too long for a number stays text.
 */
export function readPython(text: string): { value: unknown } | undefined {
  const printed = printedValueAt(text, 0);
  return 'value' in printed && text.slice(printed.end).trim() === '' ? { value: printed.value } : undefined;
}

/** Reads the Python or JSON value that starts at a place in a longer text. */
export function printedValueAt(text: string, start: number): Printed {
  const cursor = { text, at: start };
  const value = readValue(cursor, 0);
  return value === NO_VALUE ? { end: cursor.at } : { value, end: cursor.at };
}

function eat(cursor: Cursor, pattern: RegExp): RegExpExecArray | null {
  pattern.lastIndex = cursor.at;
  const match = pattern.exec(cursor.text);
  if (match) cursor.at = pattern.lastIndex;
  return match;
}

/** Steps over white space, and then over the character if it is next. */
function skip(cursor: Cursor, character?: string): boolean {
  if (cursor.text.charCodeAt(cursor.at) <= 32) eat(cursor, SPACE);
  const isNext = character !== undefined && cursor.text[cursor.at] === character;
  if (isNext) cursor.at++;
  return isNext;
}

function readValue(cursor: Cursor, depth: number): unknown {
  if (depth > MAX_JSON_DEPTH) return NO_VALUE;
  if (skip(cursor, '[')) return readItems(cursor, ']', depth)?.items ?? NO_VALUE;
  if (skip(cursor, '(')) return readItems(cursor, ')', depth)?.items ?? NO_VALUE;
  if (skip(cursor, '{')) {
    const read = readItems(cursor, '}', depth);
    if (!read || (read.items.length > 0 && read.named.length > 0)) return NO_VALUE;
    return read.items.length > 0 ? read.items : Object.fromEntries(read.named);
  }
  const quote = eat(cursor, QUOTE);
  if (quote) return readString(cursor, quote[2] as string, quote[1]?.includes('r') ?? false);
  const digits = eat(cursor, NUMBER)?.[0].replaceAll('_', '');
  if (digits) return /^-?(?:\d{16,}|0\d+)$/.test(digits) ? digits : Number(digits);
  const angled = eat(cursor, ANGLED);
  if (angled) return readPython(angled[1]?.split(/^[\w.]+: /)[1] ?? '')?.value ?? angled[0];
  const name = eat(cursor, NAME)?.[0];
  if (name === undefined) return NO_VALUE;
  if (cursor.text[cursor.at] !== '(') return CONSTANTS.has(name) ? CONSTANTS.get(name) : NO_VALUE;
  cursor.at++;
  const read = readItems(cursor, ')', depth);
  return read ? constructed(name.split('.').at(-1) as string, read.items, read.named) : NO_VALUE;
}

function readItems(
  cursor: Cursor,
  close: string,
  depth: number,
): { items: unknown[]; named: [string, unknown][] } | undefined {
  const items: unknown[] = [];
  const named: [string, unknown][] = [];
  while (!skip(cursor, close)) {
    let key = close === ')' ? eat(cursor, KEYWORD)?.[1] : undefined;
    const from = cursor.at;
    let value = readValue(cursor, depth + 1);
    // A keyword's value may be a bare name, as in `dtype=object`.
    if (value === NO_VALUE && key !== undefined && /^[\w.]+$/.test(cursor.text.slice(from, cursor.at))) {
      value = cursor.text.slice(from, cursor.at);
    }
    if (value !== NO_VALUE && close === '}' && skip(cursor, ':')) {
      key = String(value);
      value = readValue(cursor, depth + 1);
    }
    if (value === NO_VALUE) return undefined;
    if (key === undefined) items.push(value);
    else named.push([key, value]);
    // NumPy prints only a space between the items of an array.
    const isSpaced = close === ']' && /\s/.test(cursor.text.charAt(cursor.at));
    if (!skip(cursor, ',') && !isSpaced && cursor.text[cursor.at] !== close) return undefined;
  }
  return { items, named };
}

function readString(cursor: Cursor, quote: string, isRaw: boolean): string | typeof NO_VALUE {
  const { text, at: start } = cursor;
  let end = start;
  for (; !text.startsWith(quote, end); end += text[end] === '\\' ? 2 : 1) {
    if (end >= text.length || (quote.length === 1 && text[end] === '\n')) return NO_VALUE;
  }
  cursor.at = end + quote.length;
  const written = text.slice(start, end);
  if (isRaw || !written.includes('\\')) return written;
  return written.replace(ESCAPE, (whole, byte?: string, unit?: string, point?: string, other = '') => {
    const code = byte ?? unit ?? point;
    if (code) return String.fromCodePoint(Number.parseInt(code, 16));
    return ESCAPES.get(other) ?? (/['"\\/]/.test(other) ? other : whole);
  });
}

/** What a call such as `Decimal('4.10')` or `Order(id=7)` stands for. */
function constructed(name: string, items: readonly unknown[], named: readonly [string, unknown][]): unknown {
  if (/^(?:date|datetime|time)$/.test(name) && items.length > 1 && items.every(Number.isInteger)) {
    const parts = items.map((item) => String(item).padStart(2, '0'));
    const day = name === 'time' ? [] : parts.splice(0, 3);
    return [day.join('-'), parts.slice(0, 3).join(':')].filter(Boolean).join('T');
  }
  if (items.length === 0) return named.length === 0 && /set$/.test(name) ? [] : Object.fromEntries(named);
  const last = items.at(-1);
  if (/dict$/i.test(name) && isRecord(last)) return last;
  if (/dict$/i.test(name) && Array.isArray(last) && last.every(Array.isArray)) return Object.fromEntries(last as []);
  const own = items.length === 1 ? last : items;
  // These keywords say how the value is kept, and are no part of it.
  const fields = named.filter(([key]) => !/^(?:dtype|tz|maxlen)$/.test(key));
  return fields.length === 0 ? own : Object.fromEntries([['value', own], ...fields]);
}
