import { type Decision, Evaluation } from './evaluation.js';
import type { Reason } from './outcome.js';
import { type Ruling, withStatus } from './ruling.js';

/** A row of the decision table. An error leads to no decision. */
export interface Row {
  readonly decision?: Decision;
  /** How the run ends if this attempt is its last. */
  readonly reason: Reason;
  /** The rulings that made this row apply. */
  readonly causes: readonly Ruling[];
}

/** The first row of the decision table that applies to the mandatory judges' rulings. */
export function decide(mandatory: readonly Ruling[]): Row {
  const failed = withStatus(mandatory, 'FAIL');
  const rows: readonly Row[] = [
    { decision: 'REJECT', reason: 'rejected', causes: failed.filter(({ onFail }) => onFail === 'reject') },
    { decision: 'HUMAN_REVIEW', reason: 'review_required', causes: failed.filter(({ onFail }) => onFail === 'review') },
    { reason: 'judge_error', causes: withStatus(mandatory, 'ERROR') },
    { decision: 'RETRY', reason: 'attempts_exhausted', causes: failed },
    { decision: 'HUMAN_REVIEW', reason: 'judge_unsure', causes: withStatus(mandatory, 'ABSTAIN') },
    { decision: 'ACCEPT', reason: 'accepted', causes: withStatus(mandatory, 'PASS') },
  ];
  return rows.find(({ causes }) => causes.length > 0) ?? { reason: 'judge_error', causes: [] };
}

/** An attempt's evaluation. Preferred judges add to its score and feedback, but open no issue. */
export function evaluationOf(
  decision: Decision,
  mandatory: readonly Ruling[],
  preferred: readonly Ruling[],
): Evaluation {
  const all = [...mandatory, ...preferred];
  const scores = all.flatMap((ruling) => ruling.scores);
  return new Evaluation({
    decision,
    passed: decision === 'ACCEPT',
    score: scores.reduce((sum, score) => sum + score, 0) / Math.max(scores.length, 1),
    issues: mandatory.flatMap((ruling) => ruling.issues),
    feedback: asFeedback(pointsOf(all)),
  });
}

/** What a revision can act on: failures, but never a judge's doubts or faults. */
export function pointsOf(rulings: readonly Ruling[]): string[] {
  const points = withStatus(rulings, 'FAIL').flatMap(({ issues, advice }) => [
    ...issues.map(({ message }) => message),
    ...(advice ? [advice] : []),
  ]);
  return [...new Set(points)];
}

export function asFeedback(points: readonly string[]): string {
  return points.map((point) => `- ${point}`).join('\n');
}
