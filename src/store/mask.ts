import { findSecrets, type Secret } from '../checks/sensitive/find.js';
import { isRecord } from '../core/record.js';

/** Shorter text is not searched. */
export const SHORTEST_SECRET = 6;
const SECRET_FIELD = /(key|secret|token|password|passwd|passphrase|pwd|authorization)$/i;
const PLAIN_NAME = /^[a-z]{0,15}$/i;
const SMALLEST_CARD = 1e12;
const ESCAPE_BEFORE_DIGIT = /(?:\\[nrt]|%[0-7][\da-f])(?=\d{4})/gi;

/** The secrets in a text, in order, with the cards that an escape hides in JSON or a URL, as in `Card:\n4111...`. */
export function secretsIn(text: string): Secret[] {
  const plain = findSecrets(text);
  // What stands in for an escape has its length, and may separate a card's groups.
  const unescaped = text.replace(ESCAPE_BEFORE_DIGIT, ({ length }) => (length === 2 ? '  ' : ' - '));
  if (unescaped === text) return plain;
  let covered = 0;
  return [...plain, ...findSecrets(unescaped, ['card'])]
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .flatMap((secret) => {
      const start = Math.max(secret.start, covered);
      covered = Math.max(secret.end, covered);
      return start < secret.end ? [{ ...secret, start }] : [];
    });
}

/** The text with each secret replaced by its kind. */
export function maskText(text: string, secrets: readonly Secret[] = secretsIn(text)): string {
  const pieces = secrets.map(
    ({ start, label }, index) => `${text.slice(secrets[index - 1]?.end ?? 0, start)}[${label}]`,
  );
  return pieces.join('') + text.slice(secrets.at(-1)?.end ?? 0);
}

/** A value as it is to be stored, and whether masking changed it. */
export function maskIf<T>(mask: boolean, given: T): { value: T; masked: boolean } {
  return mask ? maskJson(given) : { value: given, masked: false };
}

/** A value as JSON would give it back, with secrets masked in its strings, its fields' names and its long numbers. */
export function maskJson<T>(given: T, mask: (text: string) => string = maskText): { value: T; masked: boolean } {
  let masked = false;

  function maskField(text: string, name = ''): string {
    if (text.length < SHORTEST_SECRET) return text;
    // A field's name gives a secret away, as a label does in prose.
    const label = SECRET_FIELD.test(name) && mask(name) === name ? `${name}: ` : '';
    // Most fields hold one word, such as a status, and a search costs about as much for that as for a paragraph.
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
    if (!isRecord(field) || Object.keys(field).every((inner) => PLAIN_NAME.test(inner))) return field;
    return Object.fromEntries(Object.entries(field).map(([inner, value]) => [maskField(inner), value]));
  });
  return { value: JSON.parse(json), masked };
}
