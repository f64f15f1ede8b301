import { requireWholeNumber } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { charactersOf, countCharacters, isBlank } from '../../text/characters.js';
import { fail, pass } from './rule.js';

/** Passes an output that shows something: white space and invisible characters alone are blank. */
export function nonEmpty(): Judge {
  return builtInJudge(
    'non-empty',
    ({ output }) =>
      isBlank(output) ? fail('The output is blank: write an answer.') : pass('The output is not blank.'),
    { requires: ['output'], cost: 'free', fingerprint: fingerprintOf('non-empty') },
  );
}

/** Passes an output of at most `max` characters, counted as people count them. */
export function maxLength(max: number): Judge {
  requireWholeNumber('The limit of maxLength()', max, 0);
  return builtInJudge(
    'max-length',
    ({ output }) => {
      const length = countCharacters(output);
      return length <= max
        ? pass(`${describeLength(length)}, within the limit of ${max}.`)
        : fail(`${describeLength(length)} and the limit is ${max}: shorten it by at least ${length - max}.`);
    },
    { requires: ['output'], cost: 'free', incremental: true, fingerprint: fingerprintOf('max-length', max) },
  );
}

/** Passes an output of at least `min` characters. Invisible ones, and white space at either end, do not count. */
export function minLength(min: number): Judge {
  requireWholeNumber('The limit of minLength()', min, 0);
  return builtInJudge(
    'min-length',
    ({ output }) => {
      const length = lengthWithoutPadding(output);
      return length >= min
        ? pass(`${describeLength(length)}, which meets the minimum of ${min}.`)
        : fail(`${describeLength(length)} and the minimum is ${min}: lengthen it by at least ${min - length}.`);
    },
    { requires: ['output'], cost: 'free', fingerprint: fingerprintOf('min-length', min) },
  );
}

function lengthWithoutPadding(text: string): number {
  let length = 0;
  let gap = 0;
  for (const character of charactersOf(text)) {
    if (!isBlank(character)) {
      length += gap + 1;
      gap = 0;
    } else if (length > 0 && /[^\S\uFEFF]/.test(character)) gap++;
  }
  return length;
}

function describeLength(length: number): string {
  return `The output has ${length} ${length === 1 ? 'character' : 'characters'}`;
}
