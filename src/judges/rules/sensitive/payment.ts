import type { Span } from '../../../text/markdown.js';
import { each, matchesOf, type Steps } from '../../../text/steps.js';
import { passesLuhn } from './detector.js';

const ISSUERS = [
  /^4(?:\d{12}|\d{15}|\d{18})$/, // Visa
  /^(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}$/, // Mastercard
  /^3[47]\d{13}$/, // American Express
  /^(?:6011|64[4-9]\d|6[25]\d\d|35(?:2[89]|[3-8]\d)|220[0-4])\d{12,15}$/, // Discover, UnionPay, JCB, Mir
  /^3(?:0[0-5]|[689]\d)\d{11,13}$/, // Diners Club
  /^(?:50(?:18|20|38)|5893|6304|6759|676[1-3])\d{9,15}$/, // Maestro
];
const DIGIT_GROUP = /\d+/g;
const SEPARATOR = /^(?:\s{1,2}|\s?[-‐‑–]\s?|\.)$/;
const OTHER_NUMBER =
  /\b(?:order|invoice|tracking|ticket|serial|imei|booking|shipment|parcel|transaction)(?:[ _](?:number|no\.?|id))?(?: is)?[\s:#*"]{0,5}$/i;
const ESCAPE_BEFORE_DIGITS = /(?:\\[nrt]|%[0-7][\da-f])(?=\d{4})/gi;
/** The least that a card has: 13 digits, the first 4 together and the rest at most a separator apart. */
const ENOUGH_DIGITS = /\d{4}(?:\D{0,3}\d){9}/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const NAMES_A_CARD = /(?:card|visa|amex|(?<![a-z])(?:cc|pan)|[?&]number)[a-z_-]{0,12}[=:/_-]$/i;
const MOST_GROUPS = 5;

interface Group extends Span {
  readonly digits: string;
  /** Whether only a separator stands between this group and the one before. */
  readonly joined: boolean;
}

/** Card numbers, whole or in groups, that an issuer could have given out. */
export function* findCards(given: string): Steps<Span[]> {
  // In JSON or a URL an escape can hide a card, as in `Card:\n4111...`. A separator of the same length stands in for it.
  const text = given.replace(ESCAPE_BEFORE_DIGITS, ({ length }) => (length === 2 ? '  ' : ' - '));
  if (!ENOUGH_DIGITS.test(text)) return [];
  const groups: Group[] = [];
  yield* each(
    matchesOf(text, DIGIT_GROUP),
    ({ 0: digits, index: start }) => {
      const last = groups.at(-1);
      const joined = last !== undefined && start - last.end <= 3 && SEPARATOR.test(text.slice(last.end, start));
      groups.push({ digits, start, end: start + digits.length, joined });
    },
    1024,
  );
  const cards: Span[] = [];
  yield* each(
    groups,
    ({ digits, start, joined }, index) => {
      const previous = groups[index - 1];
      const afterCard = previous?.end === cards.at(-1)?.end;
      // The middle of a longer number in fours, such as a tracking number, starts no card.
      if (digits.length < 4 || (joined && digits.length === 4 && previous?.digits.length === 4 && !afterCard)) return;
      const end = endOfCard(groups.slice(index, index + MOST_GROUPS));
      if (end === undefined || /^[a-z]/i.test(text.charAt(end))) return;
      const before = text.slice(Math.max(0, start - 40), start);
      if (!/(?:[a-z]|\d\.)$/i.test(before) && !OTHER_NUMBER.test(before) && !isPartOfName(text, start, end))
        cards.push({ start, end });
    },
    256,
  );
  return cards;
}

/** Whether the digits are part of a UUID, a longer code, a file's name or a link, which nothing calls a card. */
function isPartOfName(text: string, start: number, end: number): boolean {
  const before = /[^\s"'<>()[\]|,]*$/.exec(text.slice(Math.max(0, start - 200), start))?.[0] ?? '';
  const after = text.slice(end, end + 40);
  if (UUID.test(before.slice(-36) + text.slice(start, end) + (/^[\da-f-]*/i.exec(after)?.[0] ?? ''))) return true;
  if (NAMES_A_CARD.test(before.slice(-30)) || /\s/.test(text.slice(start, end))) return false;
  // An expiry date or a security code may follow a card after a hyphen, but no letters do.
  return (
    /:\/\/|^www\.|\.[a-z]{2,24}\/|^[.~]{0,2}\/.+\/$|^[a-z]+(?::[a-z]+){2,}:$/i.test(before) ||
    (/[a-z\d][-_]$/i.test(before) && /[a-z]/i.test(before)) ||
    /^(?:[-_]\d*(?!exp|cv)[a-z]|@[a-z]|\.(?:jpe?g|png|pdf|html?|[a-z]{2}\d)\b)/i.test(after)
  );
}

function endOfCard(groups: readonly Group[]): number | undefined {
  let digits = '';
  let end: number | undefined;
  for (const group of groups) {
    if (digits !== '' && !group.joined) break;
    digits += group.digits;
    if (digits.length > 19) break;
    if (digits.length >= 13 && ISSUERS.some((issuer) => issuer.test(digits)) && passesLuhn(digits)) end = group.end;
    if (group.digits.length < 4) break;
  }
  return end;
}

const IBAN_START = /(?<![a-z\d])[a-z]{2}\d\d(?=[ -]?[a-z\d]{4})/gi;
const IBAN_LENGTHS = new Map(
  Object.entries({
    15: 'NO',
    16: 'BE',
    18: 'DK FI FO GL NL',
    19: 'MK SI',
    20: 'AT BA EE KZ LT LU XK',
    21: 'CH HR LI LV',
    22: 'BG BH CR DE GB GE IE ME RS VA',
    23: 'AE GI IL IQ',
    24: 'AD CZ ES MD PK RO SA SE SK TN VG',
    25: 'PT',
    26: 'IS TR',
    27: 'FR GR IT MC MR SM',
    28: 'AL AZ BY CY DO GT HU LB PL SV',
    29: 'BR EG PS QA UA',
    30: 'JO KW MU',
    31: 'MT SC',
  }).flatMap(([length, countries]) => countries.split(' ').map((country) => [country, Number(length)] as const)),
);

/** IBANs with their country's length and the right check digits. */
export function* findIbans(text: string): Steps<Span[]> {
  const spans: Span[] = [];
  yield* each(matchesOf(text, IBAN_START), ({ 0: head, index: start }) => {
    const length = IBAN_LENGTHS.get(head.slice(0, 2).toUpperCase());
    if (length === undefined) return;
    let body = '';
    let end = start + head.length;
    while (body.length < length - head.length) {
      const next = /^[ -]?([a-z\d])/i.exec(text.slice(end, end + 2));
      if (!next) break;
      body += next[1];
      end += next[0].length;
    }
    if (head.length + body.length === length && remainderOf(body + head) === 1) spans.push({ start, end });
  });
  return spans;
}

function remainderOf(characters: string): number {
  return [...characters].reduce((rest, character) => Number(`${rest}${Number.parseInt(character, 36)}`) % 97, 0);
}
