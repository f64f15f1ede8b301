import { createRequire } from 'node:module';
import { ConfigError, messageOf } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import { quote } from './quoting.js';

/** Validators recurse, so deeper data could overflow the stack. */
export const MAX_JSON_DEPTH = 100;

/** A value, or what is wrong with the text in words that a generator can act on. */
export type Reading<T> = { value: T } | { problems: string[] };

/** Parses text that must be one JSON value and nothing else. */
export function readJson(text: string, { uniqueKeys = false } = {}): Reading<unknown> {
  const { tooDeep, repeatedKey } = outlineJson(text);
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

/** What `JSON.parse` does not tell about a value. It says nothing of whether the value is valid. */
export interface Outline {
  /** Where the value ends. Absent if it never does. */
  readonly end?: number;
  readonly tooDeep?: boolean;
  /** A key that one object has twice, of which `JSON.parse` would keep the last without a word. */
  readonly repeatedKey?: string;
  /** Where each of its own items or keys begins, and the key. */
  readonly members: readonly { readonly offset: number; readonly name: string }[];
}

let jsonc: typeof import('jsonc-parser') | undefined;

/** Outlines the JSON value that starts at a place in a text, and reads nothing after it. */
export function outlineJson(text: string, start = 0, maxDepth = MAX_JSON_DEPTH): Outline {
  jsonc ??= createRequire(import.meta.url)('jsonc-parser') as typeof import('jsonc-parser');
  const scanner = jsonc.createScanner(text, true);
  scanner.setPosition(start);
  const open: (Set<string> | undefined)[] = [];
  const members: { offset: number; name: string }[] = [];
  let repeatedKey: string | undefined;
  let startsMember = false;
  do {
    scanner.scan();
    const offset = scanner.getTokenOffset();
    const token = text[offset];
    if (token === undefined) return { members };
    if (token === '}' || token === ']') open.pop();
    else if (startsMember) {
      const [name, keys] = [scanner.getTokenValue(), open.at(-1)];
      if (open.length === 1) members.push({ offset, name });
      if (keys?.has(name)) repeatedKey ??= name;
      keys?.add(name);
    }
    const opens = token === '{' || token === '[';
    if (opens && open.push(token === '{' ? new Set() : undefined) > maxDepth) return { tooDeep: true, members };
    startsMember = opens || token === ',';
  } while (open.length > 0);
  return { end: scanner.getPosition(), repeatedKey, members };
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
