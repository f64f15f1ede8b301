import type { RowResult } from '../row.js';
import { type Rate, rateOf } from '../statistics/rate.js';
import { percentage, rateInWords } from './figures.js';
import { html, type Markup } from './markup.js';
import { pageData, plainTable } from './page.js';

const SLIDER_STEPS = 200;
const TABLE_LINES = 9;

/** The rows that one threshold accepts, by label. */
interface Cut {
  readonly threshold: number;
  readonly good: number;
  readonly bad: number;
}

/** Both error rates at any threshold, as a slider and a table. There is none unless both labels have fine scores. */
export function thresholdsSection(
  results: readonly RowResult[],
  used?: number | null,
  limit?: number,
): Markup | undefined {
  const cuts = cutsOf(results);
  const [goodRows = 0, badRows = 0] = ['pass', 'fail'].map(
    (wanted) => results.filter(({ label }) => label === wanted).length,
  );
  if (goodRows === 0 || badRows === 0 || cuts.every(({ threshold }) => threshold === 0 || threshold === 1))
    return undefined;
  const ratesAt = ({ good, bad }: Cut): [Rate, Rate] => [rateOf(bad, badRows), rateOf(goodRows - good, goodRows)];
  const errors = ({ good, bad }: Cut): number => bad / badRows + 1 - good / goodRows;
  const notes = new Map<Cut, string[]>();
  const note = (cut: Cut | undefined, text: string): unknown =>
    cut && notes.set(cut, [...(notes.get(cut) ?? []), text]);
  const best = cuts.reduce((least, cut) => (errors(cut) < errors(least) ? cut : least));
  const inUse = used == null ? undefined : cuts.find(({ threshold }) => threshold >= used);
  note(best, 'the best balanced accuracy');
  note(inUse, 'as judged');
  const within = limit === undefined ? undefined : cuts.find(({ bad }) => bad / badRows <= limit);
  note(within, `the lowest within ${percentage(limit ?? 0)} of false accepts`);
  const spread = (count: number): Cut[] => {
    const last = cuts.length - 1;
    const chosen = new Set(Array.from({ length: count }, (_, at) => Math.round((at * last) / (count - 1))));
    return cuts.filter((cut, at) => chosen.has(at) || notes.has(cut));
  };
  const wordsOf = (cut: Cut): string[] => [
    shortest(cut.threshold, cuts[cuts.indexOf(cut) - 1]?.threshold),
    ...ratesAt(cut).map(rateInWords),
  ];
  const steps = spread(SLIDER_STEPS);
  const shown = steps.map(wordsOf).map(([threshold, accepts, rejects]) => ({ threshold, accepts, rejects }));
  const lines = spread(TABLE_LINES).map((cut) => [...wordsOf(cut), notes.get(cut)?.join('; ') ?? '']);
  const titles = { threshold: 'Threshold', accepts: 'False accepts', rejects: 'Good answers not accepted' };
  return html`<section class="card" id="thresholds"><h2>Which threshold?</h2>
${limit !== undefined && !within && html`<p>No threshold that accepts a row keeps false accepts within ${percentage(limit)}.</p>`}
<input id="slider" type="range" aria-label="Threshold" min="0" max="${steps.length - 1}" value="${steps.indexOf(inUse ?? best)}">
<div class="tiles">${Object.entries(titles).map(([key, title]) => html`<p><span class="note">${title}</span><br><output id="at-${key}"></output></p>`)}</div>
${plainTable([...Object.values(titles), ''], lines)}
<p class="note">A row is accepted if its score is at or above the threshold, and never if it has no score. Intervals are at
95%. A threshold picked on these rows does better on them than on new ones: <code>veridict calibrate</code> allows for that.</p>
${pageData('steps', shown)}</section>`;
}

/** A cut at each score, from the most lenient to the strictest. */
function cutsOf(results: readonly RowResult[]): Cut[] {
  const ranked = results
    .flatMap(({ label, score }) => (label === undefined || score === undefined ? [] : [{ label, score }]))
    .sort((a, b) => b.score - a.score);
  const cuts: Cut[] = [];
  let good = 0;
  for (const [at, { label, score }] of ranked.entries()) {
    good += Number(label === 'pass');
    if (ranked[at + 1]?.score !== score) cuts.push({ threshold: score, good, bad: at + 1 - good });
  }
  return cuts.reverse();
}

/** A short number that accepts the same rows as `score`, so that it can be copied into a policy. */
function shortest(score: number, below = Number.NEGATIVE_INFINITY): string {
  for (let scale = 100; scale < 1e12; scale *= 10) {
    const rounded = [Math.round, Math.floor].map((round) => round(score * scale) / scale).find((near) => near <= score);
    if (rounded !== undefined && rounded > below) return String(rounded);
  }
  return String(score);
}
