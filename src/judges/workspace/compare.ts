import { isRecord } from '../../core/record.js';
import { jsonPath, MAX_JSON_DEPTH, readJson } from '../../text/json.js';
import { quote, shorten } from '../../text/quoting.js';

// Each function here gives the first difference as the rest of a sentence about a file, or `undefined` for none.

const WORD_OR_SIGN = /[\p{L}\p{M}\p{N}_]+|\S/gu;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?/g;

/** Compares two texts exactly. */
export function lineDifference(expected: string, actual: string): string | undefined {
  if (expected === actual) return undefined;
  if (actual === `${expected}\n`) return 'ends with a line break that the expected text lacks';
  if (expected === `${actual}\n`) return 'lacks the line break that ends the expected text';
  let at = 0;
  while (expected[at] === actual[at]) at++;
  return differenceAt(expected, at, actual, at);
}

/** Compares words and signs, so that `f( a )` equals `f(a)` but `int x` does not equal `intx`. */
export function wordDifference(expected: string, actual: string): string | undefined {
  const wanted = expected.matchAll(WORD_OR_SIGN);
  const found = actual.matchAll(WORD_OR_SIGN);
  for (;;) {
    const [a, b] = [wanted.next().value, found.next().value];
    if (!a && !b) return undefined;
    if (a?.[0] !== b?.[0])
      return differenceAt(expected, a?.index ?? expected.length, actual, b?.index ?? actual.length);
  }
}

/** Why a text cannot be compared as JSON. */
export function jsonProblem(text: string): string | undefined {
  if ('value' in readJson(text, { uniqueKeys: true })) return undefined;
  return `is not one JSON value with unique keys and at most ${MAX_JSON_DEPTH} levels`;
}

/** Compares two texts that passed `jsonProblem`. The order of keys and the spelling of numbers do not count. */
export function jsonDifference(expected: string, actual: string): string | undefined {
  return valueDifference(parseExactly(expected), parseExactly(actual), []);
}

function differenceAt(expected: string, expectedAt: number, actual: string, actualAt: number): string {
  const line = actual.slice(0, actualAt).split('\n').length;
  return `differs at line ${line}: expected ${excerpt(expected, expectedAt)}, found ${excerpt(actual, actualAt)}`;
}

function excerpt(text: string, at: number): string {
  if (at >= text.length) return 'the end of the file';
  const start = Math.max(text.slice(0, at).lastIndexOf('\n') + 1, at - 60);
  const end = text.indexOf('\n', at);
  return quote(text.slice(start, end < 0 ? undefined : end));
}

// Doubles would make two long ids equal, so numbers are kept as digits. A first letter tells them from strings.
function parseExactly(json: string): unknown {
  const tagged = json.replace(STRING_OR_NUMBER, (token, sign: string, whole?: string, fraction = '', power = '0') => {
    if (whole === undefined) return `"s${token.slice(1)}`;
    const digits = `${whole}${fraction}`.replace(/^0+/, '');
    let end = digits.length;
    while (digits[end - 1] === '0') end--;
    const exponent = BigInt(power) + BigInt(digits.length - end - fraction.length);
    return `"n${end === 0 ? '0' : `${sign}${digits.slice(0, end)}e${exponent}`} ${token}"`;
  });
  return JSON.parse(tagged);
}

function valueDifference(expected: unknown, actual: unknown, keys: readonly string[]): string | undefined {
  const bothLists = Array.isArray(expected) && Array.isArray(actual);
  if (!bothLists && !(isRecord(expected) && isRecord(actual))) {
    if (identity(expected) === identity(actual)) return undefined;
    return `differs at ${jsonPath(keys)}: expected ${describe(expected)}, found ${describe(actual)}`;
  }
  const [wanted, found] = [expected, actual] as [Record<string, unknown>, Record<string, unknown>];
  for (const key of new Set([...Object.keys(wanted), ...Object.keys(found)])) {
    const difference = valueDifference(wanted[key], found[key], [...keys, bothLists ? key : key.slice(1)]);
    if (difference) return difference;
  }
  return undefined;
}

function identity(value: unknown): unknown {
  return typeof value === 'string' && value.startsWith('n') ? value.split(' ')[0] : value;
}

function describe(value: unknown): string {
  if (typeof value === 'string') return value[0] === 's' ? quote(value.slice(1)) : shorten(value.split(' ')[1] ?? '');
  if (value === undefined) return 'nothing';
  return Array.isArray(value) ? 'a list' : isRecord(value) ? 'an object' : String(value);
}
