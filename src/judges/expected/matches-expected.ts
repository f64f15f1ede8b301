import type { Duration } from '../../core/duration.js';
import { ConfigError, VeridictError } from '../../core/errors.js';
import { canonicalJson, fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import type { Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { withoutAbsent } from '../../core/record.js';
import type { ModelLike } from '../../models/to-model.js';
import { readJson } from '../../text/json.js';
import { withoutMarkdown } from '../../text/markdown.js';
import { normalForm, onOneLine } from '../../text/normal.js';
import { modelJudge } from '../criteria/model-judge.js';
import { fail, pass } from '../rules/rule.js';

export const EXPECTED_MODES = ['exact', 'contains', 'meaning'] as const;

export interface MatchesExpectedOptions {
  /** Whether the output must be the expected text, hold it, or mean the same. Default: `meaning` with a model, else `exact`. */
  readonly mode?: (typeof EXPECTED_MODES)[number];
  /** Default: `true` under `contains`, and `false` under `exact`. */
  readonly ignoreCase?: boolean;
  /** The model that compares meanings. */
  readonly model?: ModelLike;
  /** The probability from which a decision model's answer passes. */
  readonly threshold?: number;
  /** For the model's call. */
  readonly timeout?: Duration;
}

const SAME_MEANING =
  'The response gives the same answer as the reference answer in the evidence: it states each fact that the reference states, in any words, and contradicts none.';

// Chinese, Japanese and Thai put no spaces between words, so a word may start anywhere in them.
const WORD = /(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{N}\p{M}]/u;

/**
 * Compares the output with `context.expected`. A miss ends the run, since a revision that is told of it would only
 * copy the right answer.
 *
 * @example matchesExpected({ mode: 'contains' })
 */
export function matchesExpected(options: MatchesExpectedOptions = {}): Judge {
  requireKnownOptions('matchesExpected()', options, ['mode', 'ignoreCase', 'model', 'threshold', 'timeout']);
  const { model, mode = model ? 'meaning' : 'exact', ignoreCase = mode === 'contains', ...asking } = options;
  requireChoice('The mode of matchesExpected()', mode, EXPECTED_MODES);
  requireChoice('ignoreCase of matchesExpected()', ignoreCase, [true, false]);
  if (mode === 'meaning' && !model) throw new ConfigError('matchesExpected() needs a model to compare meanings.');
  if (mode !== 'meaning' && (model ?? asking.threshold ?? asking.timeout) !== undefined) {
    throw new ConfigError(
      `The mode "${mode}" asks no model: leave out model, threshold and timeout, or use "meaning".`,
    );
  }
  const asked = model && modelJudge(model, { ...withoutAbsent(asking), criteria: [SAME_MEANING] });
  const plain = (text: string): string => {
    const line = onOneLine(normalForm(text)).trim();
    return ignoreCase ? line.toLowerCase() : line;
  };
  return builtInJudge(
    'matches-expected',
    async ({ input, output, expected }, { signal }): Promise<Verdict> => {
      const wanted = plain(expected);
      if (wanted === '')
        throw new VeridictError('missing_context', 'context.expected is blank: give the right answer.');
      const forms = [plain(output), plain(withoutMarkdown(output))];
      if (forms.includes(wanted) || isSameJson(output, expected)) return pass('The answer is the expected one.');
      if (asked) {
        const evidence = [`Reference answer: ${expected}`];
        const { name, checks, durationMs, ...verdict } = await asked.evaluate({ input, output, evidence }, { signal });
        if (verdict.status === 'PASS') return { ...verdict, reasoning: 'The answer means what was expected.' };
        if (verdict.status !== 'FAIL') return verdict;
        const reasoning = `The answer does not mean what was expected. ${checks[0]?.reasoning ?? ''}`.trim();
        return { ...verdict, reasoning, onFail: 'reject' };
      }
      if (mode === 'exact') return { ...fail('The answer is not the expected one.'), onFail: 'reject' };
      // A spreadsheet's sentence ends in a full stop, where the answer may go on.
      const sought = wanted.replace(/(?<=[^.])[.。]$/, '');
      if (forms.some((form) => holds(form, sought))) return pass('The answer holds the expected text.');
      return { ...fail('The answer does not hold the expected text.'), onFail: 'reject' };
    },
    {
      requires: ['output', 'expected'],
      cost: asked ? 'model' : 'free',
      models: asked?.models,
      fingerprint: fingerprintOf('matches-expected', mode, ignoreCase, asked?.fingerprint),
    },
  );
}

function isSameJson(...texts: readonly [string, string]): boolean {
  // Whole numbers beyond this length are rounded when read, so that different ones would be equal.
  if (!texts.every((text) => /^\s*[[{]/.test(text) && !/\d{16}/.test(text))) return false;
  const [first, second] = texts.map((text) => readJson(text, { uniqueKeys: true }));
  return (
    !!first &&
    !!second &&
    'value' in first &&
    'value' in second &&
    canonicalJson(first.value) === canonicalJson(second.value)
  );
}

/** "no" is not in "not", nor "$6" in "$60" or "$6.50", nor "5 days" in "3-5 days". */
function holds(text: string, sought: string): boolean {
  const [first = '', last = ''] = [sought[0], sought.at(-1)];
  for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + 1)) {
    const [before, after] = [
      text.slice(Math.max(at - 2, 0), at),
      text.slice(at + sought.length, at + sought.length + 4),
    ];
    const goesBack =
      (WORD.test(first) && WORD.test(before.slice(-1))) ||
      (/\d/.test(first) && /(?:\d[.,:/-]|^-|\s[-.])$/.test(before));
    const goesOn =
      (WORD.test(last) && WORD.test(after.slice(0, 1))) || (/\d/.test(last) && /^(?!\.00(?!\d))[.,:/-]\d/.test(after));
    if (!goesBack && !goesOn) return true;
  }
  return false;
}
