const SURE = 1e-6;

export function logit(probability: number): number {
  const bounded = Math.min(Math.max(probability, SURE), 1 - SURE);
  return Math.log(bounded / (1 - bounded));
}

/** Log odds as 0..1, moved so that the measured `cut`, also in log odds, lies at 0.5. */
export function rescaled(logOdds: number, cut: number): number {
  return 1 / (1 + Math.exp(cut - logOdds));
}

/** Numbers to weigh, or the weight of each, in log odds. */
export type Features = Readonly<Record<string, number>>;

/** What each feature adds to the log odds: at first, and once the careful reader has been asked. */
export interface Weights {
  readonly quick: Features;
  readonly careful: Features;
  /** The careful reader is asked if the quick log odds are closer to even than this. Default: `DOUBT`. */
  readonly doubt?: number;
}

/** What the quick readers make of something. */
export interface Staged {
  readonly features: Features;
  /** The same with the careful reader's opinion, which costs four times as much. */
  readonly carefully?: () => Promise<Features>;
}

export const DOUBT = 1.5;

export function weighed(features: Features, weights: Features): number {
  return Object.entries(weights).reduce((sum, [name, weight]) => sum + weight * (features[name] ?? 0), 0);
}

export function isInDoubt(logOdds: number, { doubt = DOUBT }: Weights): boolean {
  return Math.abs(logOdds) < doubt;
}

/** The log odds, and the features that gave them. */
export async function weighedInStages(
  { features: first, carefully }: Staged,
  weights: Weights,
): Promise<{ logOdds: number; features: Features }> {
  const quick = weighed(first, weights.quick);
  if (!carefully || !isInDoubt(quick, weights)) return { logOdds: quick, features: first };
  const features = await carefully();
  return { logOdds: weighed(features, weights.careful), features };
}
