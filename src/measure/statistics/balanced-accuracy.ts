import { bootstrap, type Estimate, type Labelled, numberGroups, widestInterval } from './bootstrap.js';

export interface Decided extends Labelled {
  /** `ABSTAIN` and `ERROR` are right for neither label. */
  readonly status: string;
}

/** The mean of `PASS` among `pass` rows and `FAIL` among `fail` rows. `null` when a label is absent. */
export function balancedAccuracy(rows: readonly Decided[]): Estimate | null {
  const { groupOf, groups } = numberGroups(rows);
  const cells = Uint8Array.from(rows, ({ label, status }) =>
    label === 'pass' ? Number(status === 'PASS') : 2 + Number(status === 'FAIL'),
  );

  function accuracy(timesDrawn: Uint32Array): number {
    const counts = new Float64Array(4);
    for (let at = 0; at < cells.length; at++) {
      (counts[cells[at] as number] as number) += timesDrawn[groupOf[at] as number] as number;
    }
    const [goodMissed = 0, goodPassed = 0, badMissed = 0, badFailed = 0] = counts;
    return (goodPassed / (goodPassed + goodMissed) + badFailed / (badFailed + badMissed)) / 2;
  }
  return bootstrap(groups, accuracy, (value) => widestInterval(rows, value));
}
