import { createRequire } from 'node:module';
import type LinkifyIt from 'linkify-it';
import { codeSpans, type Span, spanAt } from '../markdown.js';
import type { Steps } from '../steps.js';
import { anyOf, type Reading, type Scan, take, textBefore } from './fact.js';

/** An e-mail address in revision 1. */
const FIRST_EMAIL = /(?<![\w.+%-])[\w.+%-]{1,64}@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu;
const EMAIL = /(?<![\w.+%\u00c0-\u024f-])[\w.+%\u00c0-\u024f-]{1,64}@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu;
const START = String.raw`(?:(?:[hH][tT]{2}[pP][sS]?|s?ftp):\/\/|\bwww\.)`;
/** A link keeps the brackets that it opens itself, and ends at one that the sentence opened. */
const restOf = (character: string, most: number): string =>
  String.raw`(?:${character}|\(${character}{0,200}\)){0,${most}}`;

const IN_FIRST_LINK = String.raw`[^\s<>"\x60|\\\]()¦“”]`;
const FIRST_ENDINGS =
  'com|org|net|edu|gov|info|biz|io|co|ai|app|dev|shop|store|help|support|online|site|xyz|example|test|ly|me|tv|us|uk|ca|au|nz|ie|de|fr|es|nl|eu|ch|se|jp|cn|ru|br';
/** A link in revision 1. */
const FIRST_LINK = new RegExp(
  `${START}${IN_FIRST_LINK}${restOf(IN_FIRST_LINK, 8000)}|` +
    String.raw`(?<![\w.@-])(?:[A-Za-z\d-]{1,63}\.){1,8}(?:${FIRST_ENDINGS})(?![\w-])(?:\.[a-z]{2,24}\b){0,4}(?:(?::\d{2,5}|[/?#])${restOf(IN_FIRST_LINK, 8000)})?`,
  'g',
);

/** These scripts put no space after a link, so it ends where they follow a Latin letter or a digit. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`;
const IN_LINK = String.raw`(?:(?!(?<=[A-Za-z\d])[${UNSPACED}])[^\s<>"\x60|\\\[\]()¦“”‘«»–—…।،؛؟\u3000-\u303f\uff00-\uff65\p{Co}\p{Extended_Pictographic}]|\\_|\[\w{0,40}\](?==))`;
const LABEL = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d-]`;
/** What could be a link. Whether it is one, and where it ends, is left to the libraries. */
const CANDIDATE = new RegExp(
  String.raw`${START}(?:\[[\da-fA-F:]{2,45}\]|${IN_LINK})${restOf(IN_LINK, 8000)}|` +
    String.raw`(?<!${LABEL}|[_@]|\w\.)(?<host>(?:${LABEL}{1,63}\.){1,8}${LABEL}{2,63})(?<path>(?::\d{2,5}|[/?#])${restOf(IN_LINK, 1000)})?`,
  'gu',
);
/** The endings that are set aside for examples and private networks, and so are in no list. */
const RESERVED = ['example', 'test', 'invalid', 'internal', 'local', 'onion'];
/** Nothing but a domain ends so, even in code. */
const PLAINLY_A_DOMAIN = /\.(?:com|org|edu|gov|co\.[a-z]{2})$|^[^.]+-.+\.[a-z]+$/i;
/** These are also the endings of files, of which only the first kinds often have a hyphen in their names. */
const FILE_ENDING = /\.(?:py|md|sh|java)$|^[^-]*\.(?:rs|cc|so|tf|ps|zip|mov|pub)$/;
const SENDS_THERE = /\b(?:visit|at|go to|head to)[ :*`"]{1,4}$/i;
/** After these a domain is a publisher's name, and sends the reader nowhere. */
const CREDIT = /\b(?:according to|based on|(?:provided|published|reported) by) $/i;
const DEFAULT_PORT = /(?<=^https:\/\/[^/]{1,253}):443\b|(?<=^http:\/\/[^/]{1,253}):80\b/;
const TRACKING =
  /^(?:(?:utm|hsa|mtm)_[a-z_]+|\w{1,4}clid|[gw]braid|msclkid|srsltid|igshid|mc_[ce]id|mkt_tok|_ga|_gl|_hs\w+)=/i;

const load = createRequire(import.meta.url);
let endings: ReadonlySet<string> | undefined;
let linkifier: LinkifyIt | undefined;

/** Takes e-mail addresses and links, which may hold anything that looks like another fact. */
export function* takeLinks(scan: Scan): Steps {
  if (scan.revision === 1) {
    yield* take(scan, FIRST_LINK, ({ 0: link, index, input }) =>
      input[index + link.length] === '@' ? undefined : readLink(withoutClosingMarks(link), textBefore(input, index)),
    );
    if (scan.rest.includes('@')) yield* take(scan, FIRST_EMAIL, readEmail);
  } else {
    let code: Span[] | undefined;
    const isInCode = (index: number): boolean => {
      code ??= codeSpans(scan.source);
      return spanAt(code, index) !== undefined;
    };
    if (/\.[^\s\d]|:\/\//.test(scan.rest)) yield* take(scan, CANDIDATE, (match) => readCandidate(match, isInCode));
    if (scan.rest.includes('@')) yield* take(scan, EMAIL, ([address]) => readEmail([withoutUnspacedTail(address)]));
  }
}

function withoutUnspacedTail(address: string): string {
  return address.replace(/(?<=\.[a-z]{2,24})[\u0e00-\ud7ff].*$/i, '');
}

function readEmail([address = '']: readonly string[]): Reading {
  const key = `email:${address.toLowerCase()}`;
  const gives = [key, `host:${key.slice(key.indexOf('@') + 1)}`];
  return { kind: 'email', needs: anyOf(key), gives, length: address.length };
}

function readCandidate(
  { 0: whole, index, input, groups }: RegExpExecArray,
  isInCode: (at: number) => boolean,
): Reading {
  let candidate = whole;
  const before = textBefore(input, index);
  const { host, path = '' } = groups ?? {};
  if (host !== undefined) {
    if (/^[\w.+%-]{0,64}@/.test(input.slice(index + host.length, index + host.length + 66))) return undefined;
    // Where a space was forgotten, as in "acme.com.Then", the domain ends before the last word.
    const domain = hasKnownEnding(host) ? host : /^.+\.(?:com|org|net)(?=\.)/.exec(host)?.[0];
    if (domain === undefined) return undefined;
    if (domain !== host) candidate = domain;
    if (!/^(?:\/\w|:\d)/.test(path) && !SENDS_THERE.test(before)) {
      const isCode = input[index + domain.length] === '(' || before.endsWith('<code>') || isInCode(index);
      if (FILE_ENDING.test(domain) || (isCode && !PLAINLY_A_DOMAIN.test(domain))) return undefined;
    }
  }
  const link = withoutClosingMarks(candidate.slice(0, lengthOfLink(candidate)).replace(/~~\W?$/, ''));
  return { ...readLink(comparable(link), before), length: link.length };
}

/** A capital after the dot starts a sentence, as in "free.Now", unless the name is in capitals or hyphenated ones. */
function hasKnownEnding(host: string): boolean {
  const [ending = '', name = ''] = host.split('.').reverse();
  const isShouted = (host === host.toUpperCase() && name.length > 4) || /-[A-Z]/.test(name) || ending === 'Com';
  if (!/\p{L}/u.test(name) || (ending !== ending.toLowerCase() && !isShouted)) return false;
  endings ??= new Set([...(load('tlds') as string[]), ...RESERVED]);
  return endings.has(ending.toLowerCase()) || ending.startsWith('xn--');
}

/** What the library cannot read, such as a host with an underscore, is checked whole. */
function lengthOfLink(candidate: string): number {
  if (!/[,;!'{}]|\.\./.test(candidate.slice(0, -1))) return candidate.length;
  linkifier ??= new (load('linkify-it') as typeof LinkifyIt)();
  const scheme = /^[a-z]+:\/\//i.test(candidate) ? '' : 'http://';
  return (linkifier.matchAtStart(scheme + candidate)?.lastIndex ?? Number.POSITIVE_INFINITY) - scheme.length;
}

/** A link without what leads to the same page: tracking tags, a text to highlight, and escapes. */
function comparable(link: string): string {
  const [, page = '', query = '', fragment = ''] =
    /^([^?#]*)(?:\?([^#]*))?(.*)$/.exec(link.replaceAll('\\_', '_').replace(DEFAULT_PORT, '')) ?? [];
  const kept = query.split(/&(?:amp;)?/).filter((part) => part !== '' && !TRACKING.test(part));
  const plain = `${page}${kept.length > 0 ? '?' : ''}${kept.join('&')}${fragment.replace(/#?:~:text=.*|#$/, '')}`;
  try {
    return decodeURI(plain);
  } catch {
    return plain;
  }
}

function readLink(link: string, before: string): Exclude<Reading, string | undefined> {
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
