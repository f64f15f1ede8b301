import type { Steps } from '../steps.js';
import { anyOf, bySpelling, type Reading, report, type Scan, take } from './fact.js';

const PHONE =
  /(?<![\w$€£.,+-])(?:\+\d{1,3}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){6,12}|(?:1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|\(?0\d{1,4}\)?[ -]\d{3,4}[ -]?\d{3,4})(?![\w]|-\d)/g;
const STREET_WORDS = bySpelling({
  st: 'street st',
  ave: 'avenue ave',
  rd: 'road rd',
  blvd: 'boulevard blvd',
  ln: 'lane ln',
  dr: 'drive dr',
  ct: 'court ct',
  pl: 'place pl',
  sq: 'square sq',
  pkwy: 'parkway pkwy',
  hwy: 'highway hwy',
  ter: 'terrace ter',
  way: 'way',
  plaza: 'plaza',
  loop: 'loop',
  cir: 'circle cir',
});
const COMPASS = bySpelling({ n: 'north', s: 'south', e: 'east', w: 'west' });
const STREET = new RegExp(
  String.raw`(?<![\w$€£.,-])(\d{1,6}[a-z]?),? ((?:(?:[a-z][a-z'’-]{0,24}|[nsew]\.|\d{1,3}(?:st|nd|rd|th)) ){1,4}?(?:${[...STREET_WORDS.keys()].join('|')}))\b`,
  'gi',
);
const POST_BOX = /\b(?:P\.? ?O\.?|post office) box (\d{1,8})\b/gi;
const UK_POSTCODE = /\b([A-Z]{1,2}\d[A-Z\d]?) (\d[A-Z]{2})\b/g;

/** Takes phone numbers and postal addresses. */
export function* takeAddresses(scan: Scan): Steps {
  yield* take(scan, PHONE, ([phone]) => readPhone(phone));
  yield* take(scan, POST_BOX, ([, box]) => ({ kind: 'address', needs: anyOf(`box:${box}`), gives: [`box:${box}`] }));
  yield* take(scan, UK_POSTCODE, ([, area, unit]) => {
    const key = `id:${area}${unit}`;
    return { kind: 'address', needs: anyOf(key), gives: [key] };
  });
  yield* take(scan, STREET, ({ 0: whole, 1: house = '', 2: street = '', index }) => {
    const words = street.toLowerCase().replace(/[.'’]/g, '').split(' ');
    const key = `street:${house.toLowerCase()} ${words.map((word) => STREET_WORDS.get(word) ?? COMPASS.get(word) ?? word).join(' ')}`;
    if (!/(?:^| )[a-z]/.test(street)) return { kind: 'address', needs: anyOf(key), gives: [key, `number:${house}`] };
    // Without capitals it may as well be "5 minute drive", so its number is still to be read.
    report(scan, { kind: 'address', needs: [], gives: [key] }, index, index + whole.length);
    return undefined;
  });
}

function readPhone(phone: string): Reading {
  const digits = phone.replace('(0)', '').replace(/\D/g, '');
  const [kind, id] = ['phone', `id:${digits}`] as const;
  if (!phone.startsWith('+')) {
    const local = digits.replace(/^0|^1(?=\d{10}$)/, '');
    const needs = anyOf(`local:${local}`, `national:${local}`, id);
    return { kind, needs, gives: [`local:${local}`, id, `tail:${digits.slice(-4)}`] };
  }
  // A country code has one to three digits, and one side may leave it out.
  const locals = [1, 2, 3].map((length) => digits.slice(length));
  return {
    kind,
    needs: anyOf(id, ...locals.map((local) => `local:${local}`)),
    gives: [id, `tail:${digits.slice(-4)}`, ...locals.map((local) => `national:${local}`)],
  };
}
