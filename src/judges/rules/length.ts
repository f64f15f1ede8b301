import { requireWholeNumber } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { charactersOf, countCharacters, isBlank } from '../../text/characters.js';
import { each, inTurns, type Steps } from '../../text/steps.js';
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
    async ({ output }, bounded) => {
      const length = await inTurns(countCharacters(output), bounded);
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
    async ({ output }, bounded) => {
      const length = await inTurns(lengthWithoutPadding(output), bounded);
      return length >= min
        ? pass(`${describeLength(length)}, which meets the minimum of ${min}.`)
        : fail(`${describeLength(length)} and the minimum is ${min}: lengthen it by at least ${min - length}.`);
    },
    { requires: ['output'], cost: 'free', fingerprint: fingerprintOf('min-length', min) },
  );
}

function* lengthWithoutPadding(text: string): Steps<number> {
  let length = 0;
  let gap = 0;
  const count = (character: string): void => {
    if (!isBlank(character)) {
      length += gap + 1;
      gap = 0;
    } else if (length > 0 && /[^\S\uFEFF]/.test(character)) gap++;
  };
  yield* each(charactersOf(text), count, 1024);
  return length;
}

function describeLength(length: number): string {
  return `The output has ${length} ${length === 1 ? 'character' : 'characters'}`;
}
