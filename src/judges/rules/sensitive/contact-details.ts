import { type Fact, holds, textBefore } from '../../../text/facts/fact.js';
import { factsInSteps } from '../../../text/facts/read.js';
import { fieldsOf, scanValueInSteps } from '../../../text/facts/structured.js';
import type { Span } from '../../../text/markdown.js';
import { normalForm, plainCharacters } from '../../../text/normal.js';
import { each, matchesOf, type Steps } from '../../../text/steps.js';

export const CONTACT_KINDS = ['email', 'phone', 'address'] as const;
export type ContactKind = (typeof CONTACT_KINDS)[number];

export interface ContactDetail extends Span {
  readonly kind: ContactKind;
  readonly label: string;
}

const LABELS: Readonly<Record<ContactKind, string>> = {
  email: 'e-mail address',
  phone: 'phone number',
  address: 'postal address',
};
const HOUSE = String.raw`\d{1,4}[a-z]?(?![\p{L}\d%]|[.,:]\d)`;
const NAME = String.raw`(?:\p{Ll}{1,5}[ ']){0,2}\p{Lu}[\p{L}-]{1,30}(?: (?:\p{Ll}{1,5} ){0,2}\p{Lu}[\p{L}-]{1,30}){0,2}`;
/** Forms that the reader of facts takes for other numbers. The detail is the group `detail`, or else the match. */
const FURTHER: readonly (readonly [ContactKind, RegExp])[] = [
  [
    'phone',
    /(?<![a-z])(?:(?:tele)?phone|tel|mobile|cell|fax|call|text|whatsapp|reach|(?:his|her|their) number)(?:[ _](?:number|no|is|him|her|them|at|on)){0,3}[\s.:="'*|]{1,6}(?<detail>(?!\d{4}-\d\d-\d\d\b)\+?\(?\d(?:[ ./)-]{0,2}\d){6,14})(?!\d)/gi,
  ],
  [
    'email',
    /(?<![\w.+-])[\w.+-]{1,64}(?:@| ?[[(]at[\])] ?)[a-z\d-]{1,63}(?:(?:\.| ?[[(]dot[\])] ?)[a-z]{2,24}){1,4}/gi,
  ],
  ['address', /(?<![\w$€£.,-])\d{2,5} (?:[a-z]{2,24} ){1,2}(?:street|avenue|boulevard)(?=[.,;\n]|$)/g],
  ['address', new RegExp(String.raw`(?<![\w$€£.,-])\d{1,6} ${NAME}, ${NAME}, [A-Z]{2} \d{5}\b`, 'gu')],
  ['phone', /(?<![\w.-])(?:0\d(?:[ .]\d\d){4}|0\d{3}(?: \d{3}){2})(?![\w-]|\.\d)/g],
  [
    'address',
    new RegExp(
      String.raw`(?<![\p{L}-])\p{Lu}[\p{L}-]{1,30}? ?(?:[Ss]tra(?:ß|ss)e|[Ss]tr\.|weg|platz|gasse|allee|straat|laan|gatan|vej) ${HOUSE}`,
      'gu',
    ),
  ],
  [
    'address',
    new RegExp(
      String.raw`\b\d{1,4},? (?:[Rr]ue|avenue|boulevard|place|chemin|quai) ${NAME}|\b(?:Calle|Avenida|Rua|Viale|Piazza|Via) ${NAME},? ${HOUSE}`,
      'gu',
    ),
  ],
];

const compact = (text: string): string =>
  normalForm(text)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

/**
 * The e-mail addresses, phone numbers and postal addresses in a text, but for those that `known` holds in any spelling
 * and those at one of the `domains`.
 */
export function* findContactDetails(
  text: string,
  kinds: readonly ContactKind[],
  known: unknown,
  domains: readonly string[],
): Steps<ContactDetail[]> {
  const found: (ContactDetail & { readonly fact?: Fact })[] = [];
  const add = (kind: ContactKind, start: number, end: number, fact?: Fact): void => {
    if (kinds.includes(kind)) found.push({ kind, label: LABELS[kind], start, end, fact });
  };
  for (const fact of yield* factsInSteps(text)) {
    const kind = CONTACT_KINDS.find((one) => one === fact.kind);
    // The end of a longer number in groups, such as a parcel's, is no phone number.
    if (kind === 'phone' && /\b\d{4} \d{4} $/.test(textBefore(text, fact.start, 11))) continue;
    if (kind) add(kind, fact.start, fact.end, fact);
    if (fact.kind !== 'link' || !/@|%40/.test(fact.text)) continue;
    // A link can carry an e-mail address in its query.
    const inner = yield* factsInSteps(fact.text.replace(/[/?&=#:]/g, ' ').replaceAll('%40', '@'));
    for (const email of inner) if (email.kind === 'email') add('email', fact.start, fact.end, email);
  }
  const plain = plainCharacters(text);
  for (const [kind, pattern] of FURTHER) {
    yield* each(matchesOf(plain, pattern), ({ 0: whole, index, groups }) =>
      add(kind, index + whole.length - (groups?.detail ?? whole).length, index + whole.length),
    );
    yield;
  }
  if (found.length === 0) return [];

  const keys = new Set<string>();
  yield* scanValueInSteps(known, ({ gives }) => gives.forEach(keys.add, keys));
  const spelt: string[] = [];
  yield* each(fieldsOf(known, 2), ({ value }) => spelt.push(compact(String(value))));
  const written = spelt.join(' ');
  const isKnown = ({ fact, kind, start, end }: (typeof found)[number]): boolean => {
    const spelling = plain.slice(start, end).toLowerCase();
    if (kind === 'email' && domains.some((domain) => (fact?.text.toLowerCase() ?? spelling).endsWith(domain)))
      return true;
    return fact ? holds(fact, keys) : written.includes(compact(text.slice(start, end)));
  };
  const details: ContactDetail[] = [];
  let reached = 0;
  yield* each(
    found.sort((a, b) => a.start - b.start),
    (detail) => {
      // Where a further form only repeats a fact, the fact decides.
      if ((detail.fact || detail.start >= reached) && !isKnown(detail)) details.push(detail);
      reached = Math.max(reached, detail.end);
    },
    8,
  );
  return details;
}
