import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import type { Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { INVISIBLE } from '../../text/characters.js';
import { withoutMarkdown } from '../../text/markdown.js';
import { normalForm, onOneLine } from '../../text/normal.js';
import { compilePattern } from '../../text/pattern.js';
import { quote, quoteAll } from '../../text/quoting.js';
import { inTurns, type Steps } from '../../text/steps.js';
import { fail, pass, toTexts } from './rule.js';

export interface TextOptions {
  /** Whether upper and lower case are the same. Default: `false`. */
  readonly ignoreCase?: boolean;
}

export interface ContainsOptions extends TextOptions {
  /** Compare with the output as it was written, with its typography and its Markdown. Default: `false`. */
  readonly exact?: boolean;
}

export interface MatchesOptions {
  /** Any of `i`, `m` and `s`. */
  readonly flags?: string;
  /** Match the output only as it was written, with its typography and its Markdown. Default: `false`. */
  readonly exact?: boolean;
}

type Fold = (text: string) => string;

/** A pattern that names characters by their codes or their class may be about the very ones that the normal form changes. */
const NAMES_CHARACTERS = /\\[xu]|\\P\{|\\p\{(?![LN])|[ !]-~|:(?:ascii|print|graph):/;

/** Passes an output that contains the text, or every one of the texts, whatever its typography or Markdown. */
export function contains(texts: string | readonly string[], options: ContainsOptions = {}): Judge {
  const { given, fold, exact, traits } = readOptions('contains', 'contains()', texts, options, ['exact']);
  function* check(output: string): Steps<Verdict> {
    const missing = yield* absentFrom(output, given, fold, exact);
    return missing.length === 0
      ? pass(`The output contains ${quoteAll(given)}.`)
      : fail(`The output must contain ${quoteAll(missing)}: add ${missing.length === 1 ? 'it' : 'each'} as written.`);
  }
  return builtInJudge('contains', ({ output }, bounded) => inTurns(check(output), bounded), {
    ...traits,
    passIsFinal: true,
  });
}

/** Passes an output that contains none of the texts, not even with other typography, invisible characters or Markdown. */
export function notContains(texts: string | readonly string[], options: ContainsOptions = {}): Judge {
  const { given, fold, exact, traits } = readOptions('not-contains', 'notContains()', texts, options, ['exact']);
  // A stream is cut at white space, so a forbidden text can only be cut there.
  const asRead = (text: string): string => onOneLine(fold(normalForm(text)));
  const beginnings = given
    .map(asRead)
    .flatMap((text) => [...text.matchAll(/(?<=\S) /g)].map(({ index }) => text.slice(0, index)));
  function* check(output: string, unfinished = false): Steps<Verdict> {
    const unseen = yield* absentFrom(output, given, fold, exact);
    const absent = new Set(yield* absentFrom(output.replace(INVISIBLE, ''), unseen, fold, true));
    const found = given.filter((text) => !absent.has(text));
    if (found.length === 0 && unfinished && beginnings.length > 0) {
      const ends = [output, withoutMarkdown(output)].map(asRead);
      if (beginnings.some((beginning) => ends.some((end) => end.endsWith(beginning)))) {
        return { status: 'ABSTAIN', reasoning: 'The output so far ends in the beginning of a forbidden text.' };
      }
    }
    return found.length === 0
      ? pass('The output contains no forbidden text.')
      : fail(`The output must not contain ${quoteAll(found)}: remove ${found.length === 1 ? 'it' : 'each'}.`);
  }
  return builtInJudge(
    'not-contains',
    ({ output, unfinished }, bounded) => inTurns(check(output, unfinished), bounded),
    {
      ...traits,
      incremental: true,
    },
  );
}

/** Passes an output that is one of the values as written, white space at either end aside. */
export function oneOf(values: readonly string[], options: TextOptions = {}): Judge {
  const { given, fold, traits } = readOptions('one-of', 'oneOf()', values, options, []);
  const check = ({ output }: { readonly output: string }): Verdict => {
    const folded = fold(output.trim());
    const match = given.find((value) => fold(value.trim()) === folded);
    return match === undefined
      ? fail(`The output must be exactly one of ${quoteAll(given)}, with nothing else, but is ${quote(output)}.`)
      : pass(`The output is ${quote(match)}.`);
  };
  return builtInJudge('one-of', check, traits);
}

/**
 * Passes an output in which the pattern matches somewhere, as it was written or as it reads. It runs in linear time, so
 * there is no lookahead or backreference.
 */
export function matches(pattern: string | RegExp, options: MatchesOptions = {}): Judge {
  requireKnownOptions('matches()', options, ['flags', 'exact']);
  if (pattern === '') throw new ConfigError('matches() needs a pattern that is not empty.');
  const { exact = false } = options;
  requireChoice('exact of matches()', exact, [true, false]);
  const compiled = compilePattern(pattern, options.flags);
  const source = String(compiled);
  // An apostrophe inside a word is only how the pattern was typed.
  const typed = source.replace(/(?<=\p{L})’(?=\p{L})/gu, "'");
  const isAsWritten = exact || NAMES_CHARACTERS.test(source) || normalForm(typed) !== typed;
  const plain =
    typed === source ? compiled : compilePattern(typed.slice(1, typed.lastIndexOf('/')), typed.split('/').at(-1));
  // An anchored pattern gives the output's format, and Markdown is part of that.
  const isAnchored = /(?<![\\[])[$^]|\\[Az]/.test(source);

  function* isMatched(output: string): Steps<boolean> {
    if (compiled.test(output)) return true;
    if (isAsWritten) return false;
    yield;
    const normal = normalForm(output);
    if ((normal !== output || plain !== compiled) && plain.test(normal)) return true;
    if (isAnchored) return false;
    yield;
    const shown = normalForm(withoutMarkdown(normal));
    yield;
    return shown !== normal && plain.test(shown);
  }
  return builtInJudge(
    'matches',
    async ({ output }, bounded) =>
      (await inTurns(isMatched(output), bounded))
        ? pass(`The output matches ${compiled}.`)
        : fail(`The output must match the regular expression ${compiled}, and does not.`),
    {
      requires: ['output'],
      cost: 'free',
      fingerprint: fingerprintOf('matches', source, ...(exact ? ['exact'] : [])),
      passIsFinal: !/\$|\\z/.test(source),
    },
  );
}

/** Those of the texts that the output holds neither as written, nor in its normal form, nor as its Markdown shows. */
function* absentFrom(output: string, texts: readonly string[], fold: Fold, exact: boolean): Steps<readonly string[]> {
  const written = fold(output);
  let absent = texts.filter((text) => !written.includes(fold(text)));
  if (exact) return absent;
  let view = output;
  for (const next of [normalForm, (normal: string) => normalForm(withoutMarkdown(normal))]) {
    if (absent.length === 0) break;
    yield;
    view = next(view);
    yield;
    const lines = fold(view);
    const line = onOneLine(lines);
    absent = absent.filter((text) => {
      // A text with no letter or digit, such as a dash, is about its very characters.
      if (!/[\p{L}\p{N}]/u.test(text)) return true;
      const wanted = fold(normalForm(text));
      return !lines.includes(wanted) && !line.includes(wanted);
    });
  }
  return absent;
}

function readOptions(
  name: string,
  call: string,
  texts: string | readonly string[],
  options: ContainsOptions,
  more: readonly 'exact'[],
) {
  const given = toTexts(call, texts);
  if (given.length === 0) throw new ConfigError(`${call} needs at least one text.`);
  requireKnownOptions(call, options, ['ignoreCase', ...more]);
  const { ignoreCase = false, exact = false } = options;
  requireChoice(`ignoreCase of ${call}`, ignoreCase, [true, false]);
  requireChoice(`exact of ${call}`, exact, [true, false]);
  // Down and then up, so that both forms of sigma agree, and ß with SS.
  const fold: Fold = (text) => (ignoreCase ? text.toLowerCase().toUpperCase() : text).normalize('NFC');
  const fingerprint = fingerprintOf(name, given, ignoreCase, ...(exact ? ['exact'] : []));
  return { given, fold, exact, traits: { requires: ['output'], cost: 'free', fingerprint } as const };
}
