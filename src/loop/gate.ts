import type { Context } from '../core/context.js';
import { identifyCriteria, type OnFail, requireOnFail } from '../core/criterion.js';
import { ConfigError } from '../core/errors.js';
import { askJudge, type Cost, type Judge, requireJudge } from '../core/judge.js';
import { failureMark, type Judgment } from '../core/judgment.js';
import { withUniqueNames } from '../core/names.js';
import { requireKnownOptions } from '../core/options.js';
import { isRecord } from '../core/record.js';
import { issuesOf, type Ruling, scoresOf } from './ruling.js';

/** A mandatory judge, with what its failure means if that is not a retry. */
export type Requirement = Judge | { readonly judge: Judge; readonly onFail?: OnFail };

/** A mandatory judge in its long form. */
export function placed(entry: Requirement): { readonly judge: Judge; readonly onFail?: OnFail } {
  return 'judge' in entry ? entry : { judge: entry };
}

/** Anything that rules on a draft: a judge, or a user's evaluator. */
export interface Gate {
  readonly cost: Cost;
  readonly judge?: Judge;
  readonly onFail?: OnFail;
  ask(context: Context, signal: AbortSignal): Promise<Ruling>;
}

/** Checks a list of judges, and gives each a name of its own. `list` is the option's name. */
export function gatesOf(requirements: readonly Requirement[], list: string): Gate[] {
  if (!Array.isArray(requirements)) throw new ConfigError(`${list} must be a list of judges.`);
  const entries = requirements.map((entry: Requirement, index) => {
    const what = `Item ${index + 1} of ${list}`;
    const isPlaced = isRecord(entry) && 'judge' in entry;
    if (isPlaced) requireKnownOptions(what, entry, ['judge', 'onFail']);
    else if (isRecord(entry) && 'onFail' in entry) {
      throw new ConfigError(`${what} has onFail on the judge itself: write { judge, onFail }.`);
    }
    const { judge, onFail } = isPlaced ? entry : { judge: entry, onFail: undefined };
    requireJudge(judge, what);
    requireOnFail(onFail);
    return { judge, onFail: onFail as OnFail | undefined };
  });
  return withUniqueNames(entries.map(({ judge }) => judge)).map((judge, index) => ({
    cost: judge.cost ?? 'free',
    judge,
    onFail: entries[index]?.onFail,
    async ask(context, signal) {
      const judgment = await askJudge(judge, context, { signal });
      const marks = [entries[index]?.onFail, failureMark(judgment), ...criterionMarks(judgment, context)];
      return {
        judgment,
        byModel: judge.cost === 'model',
        onFail: (['reject', 'review'] as const).find((mark) => marks.includes(mark)) ?? 'retry',
        issues: issuesOf(judgment),
        scores: scoresOf(judgment),
      };
    },
  }));
}

/** A user's judge may answer the request's criteria without copying their marks to its checks. */
function criterionMarks(judgment: Judgment, { criteria = [] }: Context): (OnFail | undefined)[] {
  const failed = judgment.checks.filter((check) => check.status === 'FAIL');
  return identifyCriteria(criteria)
    .filter(({ id }, index) =>
      // Ids by position are only the request's own when the judge brought no criteria of its own.
      failed.some(
        (check) =>
          check.criterionId === id && (hasOwnId(criteria[index]) || judgment.checks.length === criteria.length),
      ),
    )
    .map(({ onFail }) => onFail);
}

function hasOwnId(criterion: unknown): boolean {
  return isRecord(criterion) && criterion.id !== undefined;
}
