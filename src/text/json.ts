import { ConfigError, messageOf } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import { quote } from './quoting.js';

/** Validators recurse, so deeper data could overflow the stack. */
export const MAX_JSON_DEPTH = 100;

/** A value, or what is wrong with the text in words that a generator can act on. */
export type Reading<T> = { value: T } | { problems: string[] };

/** Parses text that must be one JSON value and nothing else. */
export function readJson(text: string, { uniqueKeys = false } = {}): Reading<unknown> {
  const { tooDeep, repeatedKey } = survey(text);
  if (tooDeep) return { problems: [`The output nests more than ${MAX_JSON_DEPTH} levels deep: write flatter JSON.`] };
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (thrown) {
    const problem = text.trimStart().startsWith('```')
      ? 'The output is not valid JSON: remove the code fence and write the JSON alone.'
      : `The output is not valid JSON (${messageOf(thrown).replace(/\s+/g, ' ')}): write one JSON value and nothing else.`;
    return { problems: [problem] };
  }
  // Parsers differ on which of the two they keep, so one of them would reach a reader unchecked.
  if (uniqueKeys && repeatedKey !== undefined) {
    return { problems: [`The key ${quote(repeatedKey)} appears twice in one object: give it once.`] };
  }
  return { value };
}

function survey(text: string): { tooDeep?: boolean; repeatedKey?: string } {
  const open: (Set<string> | undefined)[] = [];
  let repeatedKey: string | undefined;
  let lastString = '';
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      const start = at++;
      while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
      lastString = text.slice(start, at + 1);
    } else if (character === '{' || character === '[') {
      if (open.push(character === '{' ? new Set() : undefined) > MAX_JSON_DEPTH) return { tooDeep: true };
    } else if (character === '}' || character === ']') open.pop();
    else if (character === ':') {
      const key = decodeKey(lastString);
      // Not JSON, which the parser will say better.
      if (key === undefined) return {};
      if (open.at(-1)?.has(key)) repeatedKey ??= key;
      open.at(-1)?.add(key);
      lastString = '';
    }
  }
  return { repeatedKey };
}

function decodeKey(literal: string): string | undefined {
  try {
    return JSON.parse(literal) as string;
  } catch {
    return undefined;
  }
}

/** A copy of a setting that must be plain JSON, so that it can be hashed. Throws `ConfigError` naming `what`. */
export function copyJson<T>(what: string, value: T, depth = 0): T {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return value;
  if (depth >= MAX_JSON_DEPTH) {
    throw new ConfigError(`${what} nests more than ${MAX_JSON_DEPTH} levels deep, or contains itself: flatten it.`);
  }
  if (Array.isArray(value)) return Array.from(value, (item) => copyJson(what, item, depth + 1)) as T;
  if (!isRecord(value) || Object.prototype.toString.call(value) !== '[object Object]') {
    throw new ConfigError(`${what} must be plain JSON: objects, lists, strings, finite numbers, booleans and null.`);
  }
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(fields.map(([key, field]) => [key, copyJson(what, field, depth + 1)])) as T;
}

/** A place in a JSON value, such as `$.items[0].price`. */
export function jsonPath(keys: readonly PropertyKey[]): string {
  const steps = keys.map(String).map((key) => {
    if (/^\d+$/.test(key)) return `[${key}]`;
    return /^[A-Za-z_]\w{0,99}$/.test(key) ? `.${key}` : `[${quote(key)}]`;
  });
  return `$${steps.join('')}`;
}
