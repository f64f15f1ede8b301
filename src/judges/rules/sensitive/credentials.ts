import type { Span } from '../../../text/markdown.js';
import { matchesOf, type Steps } from '../../../text/steps.js';
import { type Detector, matching } from './detector.js';

const KEY_FORMATS = [
  String.raw`sk-[\w-]{20,}`, // OpenAI, Anthropic and others
  String.raw`(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,}`, // Stripe
  String.raw`(?:AKIA|ASIA)[A-Z\d]{16}\b`, // AWS
  String.raw`gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}`,
  String.raw`(?:xox[abeprs]|xapp)-[A-Za-z\d-]{20,}`, // Slack
  String.raw`hooks\.slack\.com/services/[\w/]{30,}`,
  String.raw`AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,}`, // Google
  String.raw`(?:hf|npm|gsk|r8|shpat|shpss|dop_v1)_[A-Za-z\d]{30,}|(?:xai|pplx|pypi)-[\w-]{40,}`,
  String.raw`SG\.[\w-]{16,64}\.[\w-]{30,}`, // SendGrid
  String.raw`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{10,}`, // JSON Web Tokens
];
const KNOWN_KEY = new RegExp(String.raw`(?<![\w-])(?:${KEY_FORMATS.join('|')})`, 'g');
const ASSIGNED = String.raw`["'*\x60]{0,3}(?: ?[:=]| is:?)[ "'*\x60]{0,5}`;
const LABELLED_KEY = new RegExp(
  String.raw`(?:(?:api|access|secret|account|private)[ _-]?key|secret|token)${ASSIGNED}(?<secret>[\w+/-][\w+/.-]{14,}[\w+/-]={0,2})`,
  'gi',
);
const AUTHORIZATION = /(?:\bBearer|Authorization: Basic) (?<secret>[\w+/.~-]{15,}[\w+/~-]={0,2})/gi;
const PLACEHOLDER = /^[<[{$%]\{?[a-z_ -]+[>\]}%]*$|x{6}|\*{3}|•|\.{3}|…|example|placeholder|redacted|\byour[_-]/i;
const KEY_HEADER = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_FOOTER = /^-----END [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;

/** Whether it is no placeholder or mask. */
export const isReal = (secret: string): boolean => !PLACEHOLDER.test(secret);
/** Tells a generated value from a word or a variable's name. */
const looksRandom = (secret: string): boolean => isReal(secret) && /\d/.test(secret) && /[a-z]/i.test(secret);

export const KEY_DETECTORS: readonly Detector[] = [
  matching(KNOWN_KEY, (key) => isReal(key) && /[A-Z\d]/.test(key)),
  matching(LABELLED_KEY, (key) => looksRandom(key) && !key.startsWith('pk_')),
  matching(AUTHORIZATION, looksRandom),
];

/** PEM, OpenSSH and PGP private keys, with or without their last line. A header alone gives nothing away. */
export function* findPrivateKeys(text: string): Steps<Span[]> {
  const spans: Span[] = [];
  for (const { 0: header, index: start } of matchesOf(text, KEY_HEADER)) {
    yield;
    const from = start + header.length;
    const dashes = text.indexOf('-----', from);
    const body = text.slice(from, dashes < 0 ? undefined : dashes);
    const lastLine = [...body.matchAll(/[A-Za-z\d+/=]{20,}/g)].at(-1);
    if (!lastLine) continue;
    const footer = KEY_FOOTER.exec(text.slice(from + body.length, from + body.length + 60))?.[0];
    spans.push({ start, end: from + (footer ? body.length + footer.length : lastLine.index + lastLine[0].length) });
  }
  return spans;
}
