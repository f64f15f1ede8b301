import type { RowResult } from '../row.js';

/** What one threshold would do. All shares are of the labelled rows, errors and abstentions included. */
export interface CurvePoint {
  readonly falseAccept: number;
  readonly trueAccept: number;
  /** The share of all rows that is accepted. */
  readonly coverage: number;
}

const MOST_POINTS = 600;

/** The points from the strictest threshold to the most lenient. None unless both labels, and real scores, exist. */
export function curveOf(results: readonly RowResult[]): CurvePoint[] {
  const labelled = results.filter(({ label }) => label !== undefined);
  const goodRows = labelled.filter(({ label }) => label === 'pass').length;
  const ranked = labelled
    .flatMap(({ label, score }) => (score === undefined ? [] : [{ label, score }]))
    .sort((a, b) => b.score - a.score);
  if (goodRows === 0 || goodRows === labelled.length || ranked.every(({ score }) => score === 0 || score === 1))
    return [];

  const points = [pointOf(0, 0, goodRows, labelled.length)];
  let [good, lastKept] = [0, 0];
  for (const [at, { label, score }] of ranked.entries()) {
    good += Number(label === 'pass');
    if (ranked[at + 1]?.score === score) continue;
    const point = pointOf(good, at + 1 - good, goodRows, labelled.length);
    const travelled = point.falseAccept + point.trueAccept;
    if (travelled - lastKept < 2 / MOST_POINTS && at + 1 < ranked.length) continue;
    points.push(point);
    lastKept = travelled;
  }
  return points;
}

/** Where the verdicts as they were given lie. */
export function operatingPoint(results: readonly RowResult[]): CurvePoint {
  const [good, bad] = (['pass', 'fail'] as const).map((wanted) => results.filter(({ label }) => label === wanted));
  const accepted = (rows: readonly RowResult[] = []): number => rows.filter(({ status }) => status === 'PASS').length;
  const goodRows = good?.length ?? 0;
  return pointOf(accepted(good), accepted(bad), goodRows, goodRows + (bad?.length ?? 0));
}

function pointOf(good: number, bad: number, goodRows: number, rows: number): CurvePoint {
  return { falseAccept: bad / (rows - goodRows), trueAccept: good / goodRows, coverage: (good + bad) / rows };
}
