import type { Span } from '../../../text/markdown.js';
import { plainCharacters, withoutInvisible } from '../../../text/normal.js';
import { atOnce, type Steps } from '../../../text/steps.js';
import { findPrivateKeys, KEY_DETECTORS } from './credentials.js';
import type { Detector } from './detector.js';
import { NATIONAL_ID_DETECTORS } from './national-ids.js';
import { PASSWORD_DETECTORS } from './passwords.js';
import { findCards, findIbans } from './payment.js';

export const SECRET_KINDS = ['card', 'iban', 'api-key', 'private-key', 'password', 'national-id'] as const;
export type SecretKind = (typeof SECRET_KINDS)[number];

export interface Secret extends Span {
  readonly kind: SecretKind;
  /** What to call it in place of its text. */
  readonly label: string;
}

const KINDS: Readonly<Record<SecretKind, readonly [label: string, detectors: readonly Detector[]]>> = {
  card: ['card number', [findCards]],
  iban: ['IBAN', [findIbans]],
  'api-key': ['API key or token', KEY_DETECTORS],
  'private-key': ['private key', [findPrivateKeys]],
  password: ['password', PASSWORD_DETECTORS],
  'national-id': ['national id number', NATIONAL_ID_DETECTORS],
};
/** One pass over a shorter text is too quick to need a pause after it. */
const LONG_TEXT = 20_000;

/** The secrets in a text, in order. Those that overlap are joined. */
export function findSecrets(text: string, kinds: readonly SecretKind[] = SECRET_KINDS): Secret[] {
  return atOnce(secretsInSteps(text, kinds));
}

/** `findSecrets`, for a text that may be long. */
export function* secretsInSteps(text: string, kinds: readonly SecretKind[] = SECRET_KINDS): Steps<Secret[]> {
  const { visible, placeOf } = withoutInvisible(plainCharacters(text, { keepLongDashes: true }));
  const found: (Secret & { end: number })[] = [];
  for (const kind of kinds) {
    const [label, detectors] = KINDS[kind];
    for (const detect of detectors) {
      if (text.length > LONG_TEXT) yield;
      for (const { start, end } of yield* detect(visible)) {
        found.push({ kind, label, start: placeOf(start), end: placeOf(end - 1) + 1 });
      }
    }
  }
  const secrets: typeof found = [];
  for (const secret of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = secrets.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else secrets.push(secret);
  }
  return secrets;
}

/** The text with each secret replaced by its kind, such as `[card number]`. */
export function maskSensitive(text: string, secrets: readonly Secret[] = findSecrets(text)): string {
  let masked = '';
  let from = 0;
  for (const { start, end, label } of secrets) {
    masked += `${text.slice(from, start)}[${label}]`;
    from = end;
  }
  return masked + text.slice(from);
}
