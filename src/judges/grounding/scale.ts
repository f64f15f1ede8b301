const SURE = 1e-6;

export function logit(probability: number): number {
  const bounded = Math.min(Math.max(probability, SURE), 1 - SURE);
  return Math.log(bounded / (1 - bounded));
}

/** Log odds as 0..1, moved so that the measured `cut`, also in log odds, lies at 0.5. */
export function rescaled(logOdds: number, cut: number): number {
  return 1 / (1 + Math.exp(cut - logOdds));
}
