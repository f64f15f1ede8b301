import type { Comparison } from '../baseline.js';
import type { Rate } from '../statistics/rate.js';

/** A share as a percentage. A share that is not quite none or all never reads as 0% or 100%. */
export function percentage(share: number): string {
  const rounded = Number((share * 100).toFixed(1));
  const misleads = (rounded === 0 && share > 0) || (rounded === 100 && share < 1);
  if (!misleads) return `${rounded}%`;
  return rounded === 0 ? `${Number((share * 100).toPrecision(1))}%` : '>99.9%';
}

export function counted(count: number): string {
  return count.toLocaleString('en-US');
}

/** A rate with its base and its interval. */
export function rateInWords({ count, of, rate, low, high }: Rate): string {
  if (rate === null) return '–';
  return `${percentage(rate)} (${counted(count)} of ${counted(of)}; ${percentage(low)} to ${percentage(high)})`;
}

export function chanceInWords(pValue: number): string {
  return pValue < 0.001 ? 'p < 0.001' : `p = ${pValue.toFixed(3)}`;
}

/** How a result differs from an earlier one, and whether that is more than noise. */
export function changeInWords({ paired, added, removed, better, worse, pValue, verdict }: Comparison): string {
  if (paired === 0) return 'No row is in both results, so nothing was compared.';
  const said = verdict === 'noise' ? 'The change may be noise' : `This is ${verdict} by more than noise`;
  const unpaired = added + removed > 0 ? ` (${added} new, ${removed} gone)` : '';
  const test = better + worse > 0 ? ` ${said} (${chanceInWords(pValue)}).` : '';
  return `Of ${paired} rows in both results${unpaired}, ${better} got better and ${worse} worse.${test}`;
}
