import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { isRecord } from '../core/record.js';
import type { Path, Source } from './source.js';

/** Zod's names for types, in plain words. Any other is some kind of object. */
export const KINDS: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
};

/** The share of a word's letters that may differ in a slip of the fingers. */
const MOST_MISTYPED = 0.4;

/** What to do about an unknown word: take the valid one that it resembles, or else the `otherwise`. */
export function suggestion(word: string, valid: readonly string[], otherwise: string): string {
  const plain = (text: string): string => text.slice(0, 100).normalize('NFKC').toLowerCase().replace(/[-_ ]/g, '');
  const typed = plain(word);
  const gap = (candidate: string): number => {
    const other = plain(candidate);
    const [short, long] = typed.length < other.length ? [typed, other] : [other, typed];
    // A word that is only the lesser end of another, as "version" is of "promptVersion", means something else.
    const overlaps =
      short.length > 2 && (long.startsWith(short) || (long.includes(short) && short.length > 0.6 * long.length));
    return distance(typed, other) / Math.max(typed.length, other.length) / (overlaps ? 3 : 1);
  };
  const [nearest] = valid.filter((candidate) => gap(candidate) <= MOST_MISTYPED).sort((a, b) => gap(a) - gap(b));
  return nearest === undefined ? `${otherwise}.` : `did you mean "${nearest}"?`;
}

/** Checks a mapping against its fields, and throws the first problem with its line. `subject` names the mapping. */
export function readFields<Fields extends z.ZodRawShape>(
  fields: Fields,
  value: unknown,
  { source, path, subject }: { readonly source: Source; readonly path: Path; readonly subject: string },
): z.output<z.ZodObject<Fields>> {
  if (!isRecord(value)) throw source.error(path, `Write ${subject} as a mapping of keys to values.`);
  const keys = Object.keys(fields);
  const unknown = Object.keys(value).find((key) => !keys.includes(key));
  if (unknown !== undefined) {
    const cutAtComma = value[unknown] === null && unknown.includes(' ') ? ' Text with a comma needs quotes here.' : '';
    const message = `Unknown key ${JSON.stringify(unknown)} in ${subject}: ${suggestion(unknown, keys, `remove it, or use one of ${keys.join(', ')}`)}`;
    throw source.error([...path, unknown], message + cutAtComma);
  }
  const result = z.object(fields).safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const issue = mostTelling(result.error.issues[0] as z.core.$ZodIssue);
  const key = issue.path.filter((step) => typeof step === 'string').join('.');
  throw source.error([...path, ...issue.path], `"${key}" in ${subject} ${describe(issue)}.`);
}

/** Of a union's complaints, that of the branch which the value came closest to. */
function mostTelling(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  if (issue.code !== 'invalid_union') return issue;
  const firsts = issue.errors.flatMap((branch) => branch.slice(0, 1));
  const inner = firsts.find(({ code, path }) => code !== 'invalid_type' || path.length > 0) ?? firsts[0];
  return inner ? mostTelling({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}

function describe(issue: z.core.$ZodIssue): string {
  const input: unknown = issue.input;
  const given = JSON.stringify(input)?.slice(0, 60);
  switch (issue.code) {
    case 'invalid_type': {
      const kind = KINDS[issue.expected] ?? 'a mapping of keys to values';
      if (input === null) return `has no value: give it ${kind}`;
      if (input === undefined) return `is missing: give it ${kind}`;
      return `must be ${kind}, not ${given}${issue.expected === 'string' && !Array.isArray(input) ? ': put it in quotes' : ''}`;
    }
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}${input == null ? '' : `, not ${given}`}`;
    case 'too_small':
      if (issue.origin === 'array' && issue.minimum > 1) return `must have at least ${issue.minimum} items`;
      return issue.origin === 'array' || issue.origin === 'string'
        ? 'is empty: fill it in, or remove it'
        : `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}, not ${given}`;
    case 'too_big':
      if (issue.origin === 'array') return `must have at most ${issue.maximum} items`;
      return `must be at most ${issue.maximum}, not ${given}`;
    case 'unrecognized_keys':
      return `has the unknown key "${issue.keys[0]}": correct or remove it`;
    default:
      return `${issue.message}${given === undefined ? '' : `, not ${given}`}`;
  }
}
