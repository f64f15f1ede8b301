import { failureMark, type Judgment } from '../../core/judgment.js';

/** Whether a failure asks for a refusal or a person, which no vote may overturn. */
export function isVeto(judgment: Judgment): boolean {
  const mark = failureMark(judgment);
  return mark === 'reject' || mark === 'review';
}

/** The same judgment with no `onFail` mark that `failureMark` would find, for a failure that is not the last word. */
export function withoutMarks(judgment: Judgment): Judgment {
  if (failureMark(judgment) === undefined) return judgment;
  const { onFail: _, ...rest } = judgment;
  return { ...rest, checks: judgment.checks.map(withoutMarks) };
}
