import { createRequire } from 'node:module';
import { isRegExp } from 'node:util/types';
import { ConfigError, messageOf } from '../core/errors.js';
import { shorten } from './quoting.js';

/** A user's regular expression, which runs in time linear in the text. */
export interface Pattern {
  /** Whether it matches anywhere in the text. */
  test(text: string): boolean;
  /** `/source/flags`, which is all that decides a match: fit for a message or a fingerprint. */
  toString(): string;
}

const MAX_PATTERN_LENGTH = 10_000;
const UNSUPPORTED = 'patterns run in linear time, so lookahead and backreferences are not supported';

// RE2's \s is ASCII only, and users expect JavaScript's.
const SPACES = String.raw`\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`;
const NON_SPACES =
  String.raw`\x00-\x08\x0e-\x1f!-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
  String.raw`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;
const IN_CLASS: Readonly<Record<string, string>> = { '\\s': SPACES, '\\S': NON_SPACES, '\\b': '\\x08' };
const OUTSIDE_CLASS: Readonly<Record<string, string>> = {
  '\\s': `[${SPACES}]`,
  '\\S': `[${NON_SPACES}]`,
  '[^]': '(?s:.)',
  '[]': '[^\\x00-\\x{10ffff}]',
};

/** Compiles a pattern in JavaScript's syntax. `flags` add to a RegExp's own. Throws `ConfigError` if it is invalid. */
export function compilePattern(pattern: string | RegExp, flags = ''): Pattern {
  const source: unknown = isRegExp(pattern) ? pattern.source : pattern;
  if (typeof source !== 'string') throw new ConfigError('A pattern must be a string or a RegExp.');
  if (source.length > MAX_PATTERN_LENGTH) {
    throw new ConfigError(`A pattern may have up to ${MAX_PATTERN_LENGTH} characters, not ${source.length}: split it.`);
  }
  const allFlags = `${isRegExp(pattern) ? pattern.flags : ''}${flags}`;
  if (!/^[imsugd]*$/.test(allFlags)) {
    throw new ConfigError(`The flags "${allFlags}" are not supported: use i, m or s (g, u and d change nothing).`);
  }
  const modes = [...'ims'].filter((flag) => allFlags.includes(flag)).join('');
  const shown = `/${source}/${modes}`;
  const { RE2JS } = createRequire(import.meta.url)('re2js') as typeof import('re2js');
  try {
    const translated = RE2JS.translateRegExp(withJavaScriptMeaning(withRe2Spelling(source), modes.includes('s')));
    const compiled = RE2JS.compile(modes ? `(?${modes})${translated}` : translated, RE2JS.LOOKBEHINDS);
    return { test: (text) => compiled.test(text), toString: () => shown };
  } catch (cause) {
    const problem = `${shorten(shown)} cannot be used (${shorten(messageOf(cause))})`.replace(/\s+/g, ' ');
    throw new ConfigError(`The pattern ${problem}: ${UNSUPPORTED}.`, { cause });
  }
}

function withJavaScriptMeaning(source: string, dotAll: boolean): string {
  const keepsDot = dotAll || /\(\?[im]*s/.test(source);
  return source.replace(/\\.|\[(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]|\./gs, (token) => {
    // The translator would take \k<name> and \8 for plain text, and so match something else without a word.
    if (/^\\[1-9k]$/.test(token)) throw new Error(`${token} is a backreference`);
    if (token === '.') return keepsDot ? token : String.raw`[^\n\r\x{2028}\x{2029}]`;
    return OUTSIDE_CLASS[token] ?? (token[0] === '[' ? token.replace(/-?\\[sS]-?|\\./gs, inClass) : token);
  });
}

function inClass(part: string): string {
  const spaces = IN_CLASS[part.replaceAll('-', '')];
  if (spaces === undefined) return part;
  // A hyphen beside \s stands for itself, and must not start or end a range.
  return part.includes('-') ? `${spaces}\\-` : spaces;
}

/** Respells what RE2 writes otherwise: a surrogate pair as one code point, and \p{Script=Greek} as \p{Greek}. */
function withRe2Spelling(source: string): string {
  const spellings = /\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(\\[pP]\{)(?:Script|sc|General_Category|gc)=|\\./gs;
  return source.replace(spellings, (token, property?: string) => {
    return property ?? (token.length > 2 ? (JSON.parse(`"${token}"`) as string) : token);
  });
}
