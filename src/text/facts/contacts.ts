import { anyOf, bySpelling, type Reading, report, type Scan, take, textBefore } from './fact.js';

const EMAIL = /(?<![\w.+%-])[\w.+%-]{1,64}@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu;
const ENDINGS =
  'com|org|net|edu|gov|info|biz|io|co|ai|app|dev|shop|store|help|support|online|site|xyz|example|test|ly|me|tv|us|uk|ca|au|nz|ie|de|fr|es|nl|eu|ch|se|jp|cn|ru|br';
const IN_LINK = String.raw`[^\s<>"\x60|\\\]()¦“”]`;
/** A link keeps the brackets that it opens itself, and ends at one that the sentence opened. */
const REST_OF_LINK = String.raw`(?:${IN_LINK}|\(${IN_LINK}{0,200}\)){0,8000}`;
const LINK = new RegExp(
  String.raw`(?:(?:[hH][tT]{2}[pP][sS]?|s?ftp):\/\/|\bwww\.)${IN_LINK}${REST_OF_LINK}|` +
    String.raw`(?<![\w.@-])(?:[A-Za-z\d-]{1,63}\.){1,8}(?:${ENDINGS})(?![\w-])(?:\.[a-z]{2,24}\b){0,4}(?:(?::\d{2,5}|[/?#])${REST_OF_LINK})?`,
  'g',
);
/** After these a domain is a publisher's name, and sends the reader nowhere. */
const CREDIT = /\b(?:according to|based on|(?:provided|published|reported) by) $/i;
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

/** Takes e-mail addresses and links, which may hold anything that looks like another fact. */
export function takeLinks(scan: Scan): void {
  take(scan, LINK, ({ 0: link, index }) =>
    scan.rest[index + link.length] === '@' ? undefined : readLink(link, textBefore(scan.rest, index)),
  );
  if (!scan.rest.includes('@')) return;
  take(scan, EMAIL, ([address]) => {
    const key = `email:${address.toLowerCase()}`;
    return { kind: 'email', needs: anyOf(key), gives: [key, `host:${key.slice(key.indexOf('@') + 1)}`] };
  });
}

export function takeAddresses(scan: Scan): void {
  take(scan, PHONE, ([phone]) => readPhone(phone));
  take(scan, POST_BOX, ([, box]) => ({ kind: 'address', needs: anyOf(`box:${box}`), gives: [`box:${box}`] }));
  take(scan, UK_POSTCODE, ([, area, unit]) => {
    const key = `id:${area}${unit}`;
    return { kind: 'address', needs: anyOf(key), gives: [key] };
  });
  take(scan, STREET, ({ 0: whole, 1: house = '', 2: street = '', index }) => {
    const words = street.toLowerCase().replace(/[.'’]/g, '').split(' ');
    const key = `street:${house.toLowerCase()} ${words.map((word) => STREET_WORDS.get(word) ?? COMPASS.get(word) ?? word).join(' ')}`;
    if (!/(?:^| )[a-z]/.test(street)) return { kind: 'address', needs: anyOf(key), gives: [key, `number:${house}`] };
    // Without capitals it may as well be "5 minute drive", so its number is still to be read.
    report(scan, { kind: 'address', needs: [], gives: [key] }, index, index + whole.length);
    return undefined;
  });
}

function readLink(written: string, before: string): Reading {
  const link = withoutClosingMarks(written);
  const address = link.replace(/^[a-z]+:\/\//i, '').replace(/^www\./i, '');
  const host = (/^[^/?#]*/.exec(address)?.[0] ?? '').toLowerCase();
  const path = address.slice(host.length).replace(/\/(?=$|[?#])/, '');
  const key = `link:${host}${path.replaceAll('&amp;', '&')}`;
  // A bare domain names a site, and any page of that site bears it out.
  const namesSite = link === address && path === '';
  return {
    kind: 'link',
    length: link.length,
    needs: anyOf(namesSite ? `host:${host}` : key, ...(namesSite && CREDIT.test(before) ? [`name:${host}`] : [])),
    gives: [key, key.split('#')[0] ?? key, `host:${host}`, `name:${host}`],
  };
}

/** Drops the punctuation of the sentence around a link. */
function withoutClosingMarks(link: string): string {
  let end = link.length;
  while (end > 1 && ".,;:!?*_'’}".includes(link.charAt(end - 1))) end--;
  return link.slice(0, end);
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
