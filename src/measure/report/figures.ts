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
