import { bootstrap, type Estimate, type Labelled, numberGroups, widestInterval } from './bootstrap.js';

export interface Scored extends Labelled {
  readonly score: number;
}

/** The chance that a `pass` row scores above a `fail` row, a tie counting half. `null` when a label is absent. */
export function auroc(rows: readonly Scored[]): Estimate | null {
  const ranked = [...rows].sort((a, b) => a.score - b.score);
  const { groupOf, groups } = numberGroups(ranked);
  const scores = Float64Array.from(ranked, (row) => row.score);
  const isGood = Uint8Array.from(ranked, (row) => Number(row.label === 'pass'));

  function area(timesDrawn: Uint32Array): number {
    let [good, bad, wins, tiedGood, tiedBad] = [0, 0, 0, 0, 0];
    for (let at = 0; at < scores.length; at++) {
      const weight = timesDrawn[groupOf[at] as number] as number;
      if (isGood[at]) tiedGood += weight;
      else tiedBad += weight;
      if (at + 1 < scores.length && scores[at + 1] === scores[at]) continue;
      wins += tiedGood * (bad + tiedBad / 2);
      good += tiedGood;
      bad += tiedBad;
      tiedGood = 0;
      tiedBad = 0;
    }
    return wins / (good * bad);
  }
  return bootstrap(groups, area, (value) => widestInterval(rows, value));
}
