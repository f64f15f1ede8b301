import type { OnFail } from '../core/criterion.js';
import { type Judgment, overallStatus, type Status, unitScore } from '../core/judgment.js';
import type { Issue } from './evaluation.js';

/** One judge's judgment of a draft, with what the loop makes of it. */
export interface Ruling {
  readonly judgment: Judgment;
  readonly byModel: boolean;
  /** What the judgment asks for, if it is a failure. */
  readonly onFail: OnFail;
  /** The failures, or the doubts of an abstention. An error has none: it says nothing about the draft. */
  readonly issues: readonly Issue[];
  readonly scores: readonly number[];
  /** Advice beyond the issues. */
  readonly advice?: string;
}

/** The innermost checks that explain a failure or an abstention, as issues. */
export function issuesOf(judgment: Judgment, inherited?: string): Issue[] {
  const { name, status, reasoning } = judgment;
  if (status !== 'FAIL' && status !== 'ABSTAIN') return [];
  const criterionId = judgment.criterionId ?? inherited;
  const causes = judgment.checks.filter((check) => check.status === status);
  const own = { message: `${name.replace(/\.$/, '')}: ${reasoning}`, category: criterionId ?? name };
  // A failed check that its parent's reasoning passes over, such as an overruled tier, is not what needs mending.
  const named = causes.filter((cause) => isSummarisedBy(cause, reasoning));
  if (named.length > 0) return named.flatMap((cause) => issuesOf(cause, criterionId));
  return [own, ...causes.flatMap((cause) => issuesOf(cause, criterionId))];
}

function isSummarisedBy(check: Judgment, reasoning: string): boolean {
  if (check.criterionId !== undefined || check.span !== undefined) return true;
  return reasoning.includes(check.name) || reasoning.includes(check.reasoning);
}

/** 1, 0 or the probability, for each check. A negation or an outvoted check counts through its parent instead. */
export function scoresOf(judgment: Judgment): number[] {
  const { status, checks } = judgment;
  if (status === 'ERROR') return [];
  return overallStatus(checks) === status ? checks.flatMap(scoresOf) : [unitScore(judgment)];
}

export function withStatus(rulings: readonly Ruling[], status: Status): Ruling[] {
  return rulings.filter(({ judgment }) => judgment.status === status);
}
