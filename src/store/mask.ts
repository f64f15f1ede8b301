import { isRecord } from '../core/record.js';
import { findSecrets, maskSensitive, type Secret, secretsInSteps } from '../judges/rules/sensitive/find.js';
import { inTurns, type Steps } from '../text/steps.js';

/** Shorter text is not searched. */
export const SHORTEST_SECRET = 6;
const SECRET_FIELD = /(key|secret|token|password|passwd|passphrase|pwd|authorization)$/i;
const PLAIN_NAME = /^[a-z]{0,15}$/i;
const SMALLEST_CARD = 1e12;
/** Less text than this is masked faster than a pause would take. */
const LITTLE_TEXT = 20_000;

export type FindSecrets = (text: string) => readonly Secret[];

export interface Masked<T> {
  readonly value: T;
  readonly json: string;
  /** Masking changed it. */
  readonly masked: boolean;
}

/**
 * Searches the texts in these values in turns, and gives a `findSecrets` that knows the results. Masking a large request
 * then holds up neither other callers nor a transaction.
 */
export async function searchAhead(...values: readonly unknown[]): Promise<FindSecrets> {
  const found = new Map<string, readonly Secret[]>();
  function* search(): Steps {
    const [seen, texts] = [new Set(values), new Set<string>()];
    let length = 0;
    for (const value of seen) {
      if (typeof value === 'string' && value.length >= SHORTEST_SECRET) {
        texts.add(value);
        length += value.length;
      }
      if (typeof value === 'object' && value !== null) for (const inner of Object.values(value)) seen.add(inner);
      if (length > LITTLE_TEXT) yield;
    }
    for (const text of length > LITTLE_TEXT ? texts : []) {
      found.set(text, yield* secretsInSteps(text));
      yield;
    }
  }
  await inTurns(search());
  return (text) => found.get(text) ?? findSecrets(text);
}

/** A value as it is to be stored. */
export function maskIf<T>(mask: boolean, given: T, find: FindSecrets = findSecrets): Masked<T> {
  if (!mask) return { value: given, json: JSON.stringify(given), masked: false };
  return maskJson(given, (text) => maskSensitive(text, find(text)));
}

/** A value as JSON would give it back, with secrets masked in its strings, its fields' names and its long numbers. */
export function maskJson<T>(given: T, mask: (text: string) => string = maskSensitive): Masked<T> {
  let masked = false;

  function maskField(text: string, name = ''): string {
    if (text.length < SHORTEST_SECRET) return text;
    // A field's name gives a secret away, as a label does in prose.
    const label = SECRET_FIELD.test(name) && mask(name) === name ? `${name}: ` : '';
    // Most fields hold one word, such as a status.
    if (label === '' && PLAIN_NAME.test(text)) return text;
    const labelled = mask(label + text);
    const result = labelled.startsWith(label) ? labelled.slice(label.length) : mask(text);
    masked ||= result !== text;
    return result;
  }

  const json = JSON.stringify(given, (name, field: unknown) => {
    if (typeof field === 'string') return maskField(field, name);
    if (Number.isInteger(field) && Math.abs(field as number) >= SMALLEST_CARD) {
      const digits = maskField(String(field));
      return digits === String(field) ? field : digits;
    }
    if (!isRecord(field) || Object.keys(field).every((inner) => maskField(inner) === inner)) return field;
    return Object.fromEntries(Object.entries(field).map(([inner, value]) => [maskField(inner), value]));
  });
  return { value: JSON.parse(json), json, masked };
}
