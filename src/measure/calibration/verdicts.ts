import type { RowResult } from '../row.js';
import { USUAL_CUT } from './certificate.js';
import type { Calibration } from './conclude.js';

/** The results with the verdicts that a certified threshold gives them, or the usual one if there is none. */
export function atThreshold(
  results: readonly RowResult[],
  { threshold, failBelow }: Calibration,
  recorded: boolean,
): RowResult[] {
  return results.map((row) => {
    const { status, score } = row;
    if (status === 'ERROR' || score === undefined) return row;
    // No threshold accepts such a row, so it must not lift a curve either.
    if (!recorded && status !== 'PASS') return { ...row, score: status === 'FAIL' ? 0 : undefined };
    const [pass, fail] = [threshold ?? USUAL_CUT, failBelow ?? USUAL_CUT];
    if (score >= pass) return { ...row, status: 'PASS', reasoning: `Its score is at or above ${pass}.` };
    return {
      ...row,
      status: score < fail ? 'FAIL' : 'ABSTAIN',
      reasoning: `Its score is below ${pass}.${weakest(row)}`,
    };
  });
}

function weakest({ parts, score }: RowResult): string {
  const part = parts.findLast((candidate) => candidate.score === score);
  return part ? ` Weakest: ${part.criterion ?? part.judge}` : '';
}
