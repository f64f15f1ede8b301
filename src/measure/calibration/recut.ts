import { type Judgment, overallStatus, type Status, unitScore } from '../../core/judgment.js';
import type { Cutoffs } from '../../judges/criteria/decision-checks.js';
import { withoutMarks } from '../../judges/jury/marks.js';
import { CUT_SHORT } from '../../loop/once.js';

/**
 * A judgment as it would be at other cut-offs, checks included. It passes exactly when it has a score at or above the
 * threshold and nothing holds it back, and what holds it back does not depend on the threshold. Calibration rests on
 * that: one judgment tells what every threshold would do.
 *
 * `marked` says that a failure would refuse the request or call a person.
 */
export function recut(judgment: Judgment, cutoffs: Cutoffs, marked = false): Judgment {
  const score = numberOf(judgment);
  const isMarked = marked || hasMark(judgment);
  if (score === undefined || (isMarked && judgment.status !== 'PASS')) return judgment;

  const parts = partsOf(judgment, score);
  const checks = judgment.checks.map((check) =>
    parts.has(check) ? recut(check, cutoffs, isMarked) : withoutMarks(check),
  );
  const weak = checks.filter((check, at) => check.status !== 'PASS' && parts.has(judgment.checks[at] as Judgment));
  // A higher threshold is a reason to doubt, and never one to refuse a request that its own judge let through.
  const mayFail = !isMarked && (weak.length === 0 || weak.some(({ status }) => status === 'FAIL'));
  const byScore: Status =
    score >= cutoffs.threshold ? 'PASS' : score < cutoffs.failBelow && mayFail ? 'FAIL' : 'ABSTAIN';
  const status = overallStatus([{ status: byScore }, { status: heldAt(judgment) }]);

  const changed = weak.some((check) => !judgment.checks.includes(check));
  if (status === judgment.status && (status === 'PASS' || !changed)) return { ...judgment, checks };
  const causes = weak.filter((check) => check.status === status);
  const reasoning =
    causes.length > 0
      ? causes.map((check) => `"${check.name}": ${check.reasoning}`).join(' ')
      : explained(judgment, score, cutoffs.threshold);
  const code = status === judgment.status ? judgment.code : undefined;
  const common = { ...judgment, reasoning, checks, code, score: undefined };
  if (status === 'ERROR') return { ...common, status, probability: undefined };
  if (status === 'ABSTAIN') return { ...common, status, probability: byScore === 'PASS' ? undefined : score };
  return { ...common, status, score: { kind: 'numerical', value: score, min: 0, max: 1 } };
}

function numberOf(judgment: Judgment): number | undefined {
  const hasNumber = judgment.score?.kind === 'numerical' || judgment.probability !== undefined;
  return hasNumber && judgment.status !== 'ERROR' ? unitScore(judgment) : undefined;
}

function hasMark({ onFail }: Judgment): boolean {
  return onFail === 'reject' || onFail === 'review';
}

/** The best that any threshold can make of a judgment. A jury's score already speaks for its voters. */
function heldAt(judgment: Judgment): Status {
  const { status, code, checks } = judgment;
  if (status === 'PASS' || numberOf(judgment) === undefined || hasMark(judgment) || code === CUT_SHORT) return status;
  // With full marks, it was not the score that failed it.
  if (numberOf(judgment) === 1) return status;
  const held = checks.filter(({ weight }) => weight === undefined).map((check) => ({ status: heldAt(check) }));
  return overallStatus([{ status: 'PASS' }, ...held]);
}

/** The checks that the score sums up: not one that is negated, nor a failure that was overruled. */
function partsOf({ status, checks }: Judgment, score: number): Set<Judgment> {
  const parts = checks.filter((check) => status !== 'PASS' || check.status === 'PASS' || check.weight !== undefined);
  return new Set(parts.some((part) => unitScore(part) <= score) ? parts : []);
}

function explained({ status, reasoning }: Judgment, score: number, threshold: number): string {
  const rounded = Number(score.toPrecision(3));
  const shown = rounded >= threshold === score >= threshold ? rounded : score;
  if (score >= threshold) return `Its score of ${shown} is enough.`;
  const shortfall = `Its score of ${shown} is below the certified threshold of ${threshold}`;
  return status === 'PASS' ? `${shortfall}, so this is in doubt: ${reasoning}` : `${reasoning} ${shortfall}.`;
}
