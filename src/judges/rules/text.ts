import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge, JudgeTraits } from '../../core/judge.js';
import type { Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { INVISIBLE } from '../../text/characters.js';
import { compilePattern } from '../../text/pattern.js';
import { quote, quoteAll } from '../../text/quoting.js';
import { fail, pass, toTexts } from './rule.js';

export interface TextOptions {
  /** Default: `false`. */
  readonly ignoreCase?: boolean;
}

export interface MatchesOptions {
  /** Any of `i`, `m` and `s`. */
  readonly flags?: string;
}

type Fold = (text: string) => string;

/** Passes an output that contains the text, or every one of the texts. */
export function contains(texts: string | readonly string[], options: TextOptions = {}): Judge {
  return textJudge('contains', 'contains()', texts, options, { passIsFinal: true }, (output, wanted, fold) => {
    const folded = fold(output);
    const missing = wanted.filter((text) => !folded.includes(fold(text)));
    return missing.length === 0
      ? pass(`The output contains ${quoteAll(wanted)}.`)
      : fail(`The output must contain ${quoteAll(missing)}: add ${missing.length === 1 ? 'it' : 'each'} as written.`);
  });
}

/** Passes an output that contains none of the texts, not even with invisible characters between the letters. */
export function notContains(texts: string | readonly string[], options: TextOptions = {}): Judge {
  return textJudge('not-contains', 'notContains()', texts, options, { incremental: true }, (output, banned, fold) => {
    const views = [fold(output), fold(output.replace(INVISIBLE, ''))];
    const found = banned.filter((text) => views.some((view) => view.includes(fold(text))));
    return found.length === 0
      ? pass('The output contains no forbidden text.')
      : fail(`The output must not contain ${quoteAll(found)}: remove ${found.length === 1 ? 'it' : 'each'}.`);
  });
}

/** Passes an output that is one of the values, white space at either end aside. */
export function oneOf(values: readonly string[], options: TextOptions = {}): Judge {
  return textJudge('one-of', 'oneOf()', values, options, {}, (output, allowed, fold) => {
    const folded = fold(output.trim());
    const match = allowed.find((value) => fold(value.trim()) === folded);
    return match === undefined
      ? fail(`The output must be exactly one of ${quoteAll(allowed)}, with nothing else, but is ${quote(output)}.`)
      : pass(`The output is ${quote(match)}.`);
  });
}

/** Passes an output in which the pattern matches somewhere. It runs in linear time: no lookahead or backreferences. */
export function matches(pattern: string | RegExp, options: MatchesOptions = {}): Judge {
  requireKnownOptions('matches()', options, ['flags']);
  if (pattern === '') throw new ConfigError('matches() needs a pattern that is not empty.');
  const compiled = compilePattern(pattern, options.flags);
  return builtInJudge(
    'matches',
    ({ output }) =>
      compiled.test(output)
        ? pass(`The output matches ${compiled}.`)
        : fail(`The output must match the regular expression ${compiled}, and does not.`),
    {
      requires: ['output'],
      cost: 'free',
      fingerprint: fingerprintOf('matches', String(compiled)),
      passIsFinal: !/\$|\\z/.test(String(compiled)),
    },
  );
}

function textJudge(
  name: string,
  call: string,
  given: string | readonly string[],
  options: TextOptions,
  traits: JudgeTraits,
  check: (output: string, texts: readonly string[], fold: Fold) => Verdict,
): Judge {
  const texts = toTexts(call, given);
  if (texts.length === 0) throw new ConfigError(`${call} needs at least one text.`);
  requireKnownOptions(call, options, ['ignoreCase']);
  const { ignoreCase = false } = options;
  requireChoice(`ignoreCase of ${call}`, ignoreCase, [true, false]);
  // Down and then up, so that both forms of sigma agree, and ß with SS.
  const fold: Fold = (text) => (ignoreCase ? text.toLowerCase().toUpperCase() : text).normalize('NFC');
  return builtInJudge(name, ({ output }) => check(output, texts, fold), {
    ...traits,
    requires: ['output'],
    cost: 'free',
    fingerprint: fingerprintOf(name, texts, ignoreCase),
  });
}
