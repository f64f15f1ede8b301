/** A round top for an axis with a line at its middle, so that the middle is a round, whole number too. */
export function axisTop(highest: number): number {
  const half = Math.max(highest / 2, 1);
  const unit = 10 ** Math.floor(Math.log10(half));
  const rounded = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8].map((step) => step * unit);
  return 2 * (rounded.find((value) => value >= half && Number.isInteger(value)) ?? 10 * unit);
}
