import type { Steps } from '../steps.js';
import { unixTimeKeys } from './dates.js';
import { anyOf, type Meaning, type Reading, type Scan, take, textBefore } from './fact.js';
import { CURRENCY_BEFORE, startsWithUnit, unitNamed } from './units.js';

const TOKEN = /(?<![A-Za-z\d_]|\d[.,])[A-Za-z\d]+(?:(?:[-_]|(?<=\d)\.(?=\d))[A-Za-z\d]+){0,12}/g;
const LABEL =
  /(?:#|\b(?:order|invoice|ticket|case|booking|reservation|confirmation|reference|ref|account|tracking|flight|id|code|coupon|sku|model|version|section|room|suite|apt|extension|ext|zip|pin|no)s?\.?(?:[ _](?:number|no\.?|id|code))?(?:(?<=number|id|code) is)?)[ :#*"'`]{0,5}$/i;
const CODE_LABEL = /\b(?:code|coupon|id|reference|reservation|booking|confirmation)(?: number)?(?: is)?[ :*"'`]{1,5}$/i;
const TAIL = /(?:\b(?:ending|ends)(?: in| with)?|\blast (?:four|4)(?: digits)?(?: are)?|[*x•]{4})[ :*-]{0,3}$/i;
const NAME = /[a-z,] ([A-Za-z]?[A-Z][A-Za-z]{1,20}) $/;
/** A number or a range with a short ending or hyphenated words: `10kg`, `3rd`, `5-7`, `30-day`. */
const QUANTITY =
  /^\d{1,9}(?:\.\d{1,9})?([a-z]{0,12})(?:-(?:to-)?\d{1,4}(?:\.\d{1,9})?[a-z]{0,12})?(?:-[a-z]{1,20}){0,4}$/i;
const ENDING = /^(?:st|nd|rd|th|s|k|m|b|bn|mn|x|million|billion|[a-z]{4,})?$/i;
/** Ages and decades: `under-25s`, `mid-90s`. */
const AGE_GROUP = /^(?:under|over|early|mid|late)-\d\d?s$/i;

/** The key of an identifier, which ignores case and separators. */
export function idKey(text: string): string {
  return `id:${text.toUpperCase().replace(/[-_ ]|^V(?=\d+\.)/g, '')}`;
}

/** Takes codes that mix letters and digits, and numbers that name a thing and measure nothing. */
export function takeIdentifiers(scan: Scan): Steps {
  return take(scan, TOKEN, ({ 0: token, index, input }) => {
    if (!/\d/.test(token)) return /^[A-Z]{4}/.test(token) ? readLetters(token, textBefore(input, index)) : undefined;
    const before = textBefore(input, index);
    if (/^\d/.test(token) && CURRENCY_BEFORE.test(before.slice(-10))) return undefined;
    const moment = scan.revision > 1 && token.length > 9 && !LABEL.test(before) ? unixTimeKeys(token) : [];
    if (moment.length > 0 && !startsWithUnit(input, index + token.length)) {
      return { ...identifier(token), gives: [...identifier(token).gives, ...moment] };
    }
    if (/^\d+$/.test(token)) return readDigits(token, before, input, index + token.length);
    const ending = QUANTITY.exec(token)?.[1];
    const isQuantity = ending !== undefined && (ENDING.test(ending) || unitNamed(ending) !== undefined);
    if (isQuantity && (!LABEL.test(before) || /^[\d.]+-[a-z]{3}/.test(token))) return undefined;
    if (AGE_GROUP.test(token) && !LABEL.test(before)) return undefined;
    // "USD1200", "mid-2020" and "2x4" hold numbers.
    if (CURRENCY_BEFORE.test(token.slice(0, 3)) && /^.{3}[\d.]+$/.test(token)) return undefined;
    if (/^(?:[A-Z]?[a-z]+-(?:\d\d?|(?:19|20)\d\ds?)(?:-[a-z]+)?|\d{1,4}(?:x\d{1,4}){1,2}(?:-[a-z]+)?)$/.test(token)) {
      if (!LABEL.test(before)) return undefined;
    }
    return identifier(token);
  });
}

/** What an identifier gives: itself, its number without the prefix, and its last four digits. */
export function identifier(token: string): Meaning {
  const gives = [idKey(token), idKey(token).replace('id', 'name')];
  const number = /^[a-z_-]{1,30}(\d{3,})$/i.exec(token)?.[1];
  if (number) gives.push(`id:${number}`);
  if (/\d{4}$/.test(token.slice(-4))) gives.push(`tail:${token.slice(-4)}`);
  if (/^\d+$/.test(token)) gives.push(`number:${token}`, `count:${token}`);
  return { kind: 'identifier', needs: anyOf(idKey(token)), gives };
}

/** Capitals alone are a code only after a word that announces one. They stay, since `USD` may be among them. */
function readLetters(token: string, before: string): Reading {
  if (token !== token.toUpperCase() || unitNamed(token) !== undefined) return undefined;
  return CODE_LABEL.test(before) ? identifier(token) : { kind: 'identifier', needs: [], gives: [idKey(token)] };
}

function readDigits(digits: string, before: string, text: string, end: number): Reading {
  if (/^[,/]\d/.test(text.slice(end, end + 2)) || startsWithUnit(text, end)) return undefined;
  const meaning = identifier(digits);
  if (digits.length === 4 && TAIL.test(before)) {
    return { ...meaning, needs: anyOf(`tail:${digits}`, `id:${digits}`) };
  }
  // In "order 3 shirts" and "no 2 are alike" the label is none.
  const counts = digits.length < 3 && /[a-z] $/i.test(before) && /^ [a-z]/.test(text.slice(end, end + 2));
  if ((LABEL.test(before) && !counts) || digits.length > 8 || /^0\d\d/.test(digits)) return meaning;
  return undefined;
}

/** The key of a name with a number, such as "Windows 10", which a question may supply like any identifier. */
export function namedNumberKey(before: string, digits: string): string | undefined {
  const name = NAME.exec(before)?.[1];
  return name && nameKey(name, digits);
}

export function nameKey(name: string, digits: string): string {
  return `name:${name.toUpperCase()}${digits}`;
}
