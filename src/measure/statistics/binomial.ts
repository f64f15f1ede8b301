const LANCZOS = [
  676.5203681218851, -1259.1392167224028, 771.3234287776531, -176.6150291621406, 12.507343278686905,
  -0.13857109526572012, 9.984369578019572e-6, 1.5056327351493116e-7,
];

/** ln(n!), by Lanczos's approximation. */
function logFactorial(n: number): number {
  const series = LANCZOS.reduce((sum, term, index) => sum + term / (n + index + 1), 0.9999999999998099);
  return 0.5 * Math.log(2 * Math.PI) + (n + 0.5) * Math.log(n + 7.5) - (n + 7.5) + Math.log(series);
}

/** The chance of at most `count` events in `of` trials that each have the chance `p`. */
export function binomialCdf(count: number, of: number, p: number): number {
  if (count < 0) return 0;
  if (count >= of || p <= 0) return 1;
  if (p >= 1) return 0;
  // Only the smaller tail is summed: its terms shrink from the first, so a few thousand suffice for a million trials.
  return count <= of * p ? lowerTail(count, of, p) : 1 - lowerTail(of - count - 1, of, 1 - p);
}

function lowerTail(count: number, of: number, p: number): number {
  if (p >= 1) return 0;
  const ways = logFactorial(of) - logFactorial(count) - logFactorial(of - count);
  let term = Math.exp(ways + count * Math.log(p) + (of - count) * Math.log1p(-p));
  let sum = term;
  for (let k = count; k > 0 && term > sum * 1e-17; k--) {
    term *= (k * (1 - p)) / ((of - k + 1) * p);
    sum += term;
  }
  return Math.min(1, sum);
}
