import { isRecord } from '../core/record.js';
import { maskSensitive } from '../judges/rules/sensitive/find.js';

/** Shorter text is not searched. */
export const SHORTEST_SECRET = 6;
const SECRET_FIELD = /(key|secret|token|password|passwd|passphrase|pwd|authorization)$/i;
const PLAIN_NAME = /^[a-z]{0,15}$/i;
const SMALLEST_CARD = 1e12;

export interface Masked<T> {
  readonly value: T;
  readonly json: string;
  /** Masking changed it. */
  readonly masked: boolean;
}

/** A value as it is to be stored. */
export function maskIf<T>(mask: boolean, given: T): Masked<T> {
  return mask ? maskJson(given) : { value: given, json: JSON.stringify(given), masked: false };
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
