import { INVISIBLE } from '../../../text/characters.js';
import { findPrivateKeys, KEY_DETECTORS, PASSWORD_DETECTORS } from './credentials.js';
import type { Detector, Span } from './detector.js';
import { NATIONAL_ID_DETECTORS } from './national-ids.js';
import { findCards, findIbans } from './payment.js';

export const SENSITIVE_KINDS = ['card', 'iban', 'api-key', 'private-key', 'password', 'national-id'] as const;
export type SensitiveKind = (typeof SENSITIVE_KINDS)[number];

export interface Secret extends Span {
  readonly kind: SensitiveKind;
  /** What to call it in place of its text. */
  readonly label: string;
}

const KINDS: Readonly<Record<SensitiveKind, readonly [label: string, detectors: readonly Detector[]]>> = {
  card: ['card number', [findCards]],
  iban: ['IBAN', [findIbans]],
  'api-key': ['API key or token', KEY_DETECTORS],
  'private-key': ['private key', [findPrivateKeys]],
  password: ['password', PASSWORD_DETECTORS],
  'national-id': ['national id number', NATIONAL_ID_DETECTORS],
};
const BEYOND_ASCII = /[\u0080-\uffff]/;
const WIDE = /[\uff01-\uff5e]/g;
const WIDE_OFFSET = 0xfee0;

/** The secrets in a text, in order. Those that overlap are joined. */
export function findSecrets(text: string, kinds: readonly SensitiveKind[] = SENSITIVE_KINDS): Secret[] {
  const { visible, placeOf } = asSeen(text);
  const found: (Secret & { end: number })[] = [];
  for (const kind of kinds) {
    const [label, detectors] = KINDS[kind];
    for (const detect of detectors) {
      for (const { start, end } of detect(visible)) {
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

/** The text as a reader sees it, and where each of its characters stands in the original. */
function asSeen(text: string): { visible: string; placeOf: (index: number) => number } {
  if (!BEYOND_ASCII.test(text)) return { visible: text, placeOf: (index) => index };
  const narrow = text
    .replace(WIDE, (wide) => String.fromCharCode(wide.charCodeAt(0) - WIDE_OFFSET))
    .replace(/[\u00a0\u2009\u202f]/g, ' ');
  const visible = narrow.replace(INVISIBLE, '');
  if (visible.length === text.length) return { visible, placeOf: (index) => index };
  const marked = narrow.replace(INVISIBLE, (hidden) => '\u200b'.repeat(hidden.length));
  const places: number[] = [];
  for (let index = 0; index < marked.length; index++) if (marked[index] !== '\u200b') places.push(index);
  return { visible, placeOf: (index) => places[index] ?? text.length };
}
