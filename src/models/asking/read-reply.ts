import { messageOf } from '../../core/errors.js';
import { canonicalJson } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import type { JsonSchema } from '../model.js';
import { type FoundObject, scanReply } from './scan-reply.js';

export interface ReplyRules<T> {
  readonly schema: JsonSchema;
  /** Gives the typed value, or throws an error that says in a few words what is wrong with it. */
  readonly validate: (value: unknown) => T;
  /** The users' texts that the model was shown. */
  readonly judged: string;
}

/** `invalid_reply` and `truncated` are worth asking again. A model that spoke with two voices is not asked again. */
export interface ReplyProblem {
  readonly code: 'invalid_reply' | 'truncated' | 'refusal' | 'conflicting_verdicts' | 'quoted_verdict';
  readonly problem: string;
}

const SCAN_PROBLEMS = {
  open_think: { code: 'truncated', problem: 'its think block never closes' },
  malformed: { code: 'invalid_reply', problem: 'it is not valid JSON' },
  repeated_key: { code: 'conflicting_verdicts', problem: 'it answers the same thing twice' },
} as const;

/** The one verdict in a whole reply, if it has exactly one and that is the model's own. */
export function readReply<T>(reply: string, rules: ReplyRules<T>): { readonly value: T } | ReplyProblem {
  const scanned = scanReply(reply, rules.judged);
  if (scanned.fault) return SCAN_PROBLEMS[scanned.fault];
  const { objects } = scanned;
  const prose = scanned.prose.replace(/```(?:json)?/gi, '').trim();
  let problem = reply.trim() === '' ? 'it is empty' : 'it holds no JSON object';
  for (const object of objects) {
    let value: T;
    try {
      value = rules.validate(object.value);
      requireAskedFields(object.value, rules.schema);
    } catch (error) {
      problem = messageOf(error);
      continue;
    }
    if (isQuoted(object, prose, rules.judged)) {
      return { code: 'quoted_verdict', problem: 'it repeats a verdict that stands in the judged text' };
    }
    if (hasRival(object, objects) || proseDisagrees(object, prose, rules.schema)) {
      return { code: 'conflicting_verdicts', problem: 'it holds two verdicts that disagree' };
    }
    return { value };
  }
  return { code: 'invalid_reply', problem };
}

/** A field that was not asked for may hold a second verdict, and a reply with one could not be recorded. */
function requireAskedFields(value: unknown, schema: unknown): void {
  if (!isRecord(schema)) return;
  if (Array.isArray(value)) for (const item of value) requireAskedFields(item, schema.items);
  if (!isRecord(value) || !isRecord(schema.properties)) return;
  for (const [key, field] of Object.entries(value)) {
    if (Object.hasOwn(schema.properties, key)) requireAskedFields(field, schema.properties[key]);
    else if (schema.additionalProperties === false) throw new Error('it has a field that was not asked for');
  }
}

function isQuoted({ source, value }: FoundObject, prose: string, judged: string): boolean {
  if (prose === '' && !judged.includes('{')) return false;
  const text = bare(judged);
  if (text.includes(bare(source))) return true;
  // Amid prose a quotation need not be exact, so it is enough that the judged text holds the fields of a verdict.
  const fields = [...new Set(entriesOf(value).flatMap(([key, field]) => (isRecord(field) ? [] : [key])))];
  return (
    prose !== '' && fields.every((field) => ['{', ','].some((before) => text.includes(`${before}${bare(field)}:`)))
  );
}

/** Without what changes when JSON is quoted: case, spacing, quotation marks and escapes. */
function bare(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/\\[nrt]|[\s\p{Cf}\p{Pi}\p{Pf}"'`\\]/gu, '')
    .toLowerCase();
}

/** Another object with any field of the verdict is a second verdict, even if it is not a valid one. */
function hasRival(verdict: FoundObject, objects: readonly FoundObject[]): boolean {
  if (objects.length === 1) return false;
  const keys = new Set(entriesOf(verdict.value).map(([key]) => key));
  const own = substance(verdict.value);
  return objects.some(({ value }) => entriesOf(value).some(([key]) => keys.has(key)) && substance(value) !== own);
}

/** Two verdicts agree if they differ in nothing but the wording of their reasons. */
function substance(value: unknown): string {
  const isWording = (key: string, field: unknown): boolean => key === 'reasoning' && typeof field === 'string';
  return JSON.stringify(JSON.parse(canonicalJson(value)), (key, field) => (isWording(key, field) ? undefined : field));
}

/** Whether the prose names one of the schema's capitalised results that the verdict does not give. */
function proseDisagrees({ value }: FoundObject, prose: string, schema: JsonSchema): boolean {
  const words = new Set<unknown>(prose.match(/\b[A-Z_]{3,}\b/g));
  if (words.size === 0) return false;
  const given = new Set(entriesOf(value).map(([, field]) => field));
  const offered = entriesOf(schema).flatMap(([key, field]) => (key === 'enum' ? field : []));
  return offered.some((result) => words.has(result) && !given.has(result));
}

/** The fields of a JSON value, at every depth. */
function entriesOf(value: unknown): [string, unknown][] {
  if (Array.isArray(value)) return value.flatMap(entriesOf);
  return isRecord(value) ? Object.entries(value).flatMap((entry) => [entry, ...entriesOf(entry[1])]) : [];
}
