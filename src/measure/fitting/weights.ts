// Fits the weights of the embedded judges: the defaults, and those of `veridict fit`.
import {
  type Features,
  isInDoubt,
  type Staged,
  type Weights,
  weighed,
  weighedInStages,
} from '../../judges/grounding/scale.js';
import { minimize } from './minimize.js';

/** A labelled answer. It passes if each of its claims does. */
export interface Example {
  readonly isGood: boolean;
  /** How much it counts. */
  readonly weight: number;
  /** A rule that has no weight refuses it, as for a figure that stands nowhere. */
  readonly isRefused: boolean;
  readonly claims: readonly Staged[];
}

/** An example as the loss sees it: the claims to weigh, and the log odds of those that are settled already. */
interface Case extends Pick<Example, 'isGood' | 'weight'> {
  readonly open: readonly Features[];
  readonly settled: readonly number[];
}

/** How soft the minimum over an answer's claims is, in log odds. A hard one has no slope for the others. */
const SOFTNESS = 0.3;
const STEPS = 100;

/** The weights that explain the labels best. `pull` holds each weight to its `prior`, and counts as about so many rows. */
export async function fitWeights(examples: readonly Example[], prior: Weights, pull: number): Promise<Weights> {
  const usable = examples.filter(({ isRefused, claims }) => !isRefused && claims.length > 0);
  const quick = fitStage(
    usable.map((example) => ({ ...example, open: example.claims.map(({ features }) => features), settled: [] })),
    prior.quick,
    pull,
  );
  const cases: Case[] = [];
  for (const example of usable) {
    const scored = example.claims.map((claim) => ({ claim, logOdds: weighed(claim.features, quick) }));
    if (scored.some(({ logOdds }) => logOdds < 0 && !isInDoubt(logOdds, prior))) continue;
    const [open, settled]: [Features[], number[]] = [[], []];
    for (const { claim, logOdds } of scored) {
      if (claim.carefully && isInDoubt(logOdds, prior)) open.push(await claim.carefully());
      else settled.push(logOdds);
    }
    if (open.length > 0) cases.push({ ...example, open, settled });
  }
  return { ...prior, quick, careful: fitStage(cases, prior.careful, pull) };
}

/** The log odds that an answer passes, as the judge would give them. It stops at a claim that is surely false. */
export async function logOddsOf({ isRefused, claims }: Example, weights: Weights): Promise<number> {
  if (isRefused) return Number.NEGATIVE_INFINITY;
  const lowest = Math.min(...claims.map(({ features }) => weighed(features, weights.quick)));
  if (lowest < 0 && !isInDoubt(lowest, weights)) return lowest;
  const all: number[] = [];
  for (const claim of claims) all.push((await weighedInStages(claim, weights)).logOdds);
  return Math.min(...all);
}

/** Logistic regression on each case's weakest claim. Features are scaled to one spread, so that the pull is the same on each. */
export function fitStage(cases: readonly Case[], prior: Features, pull: number): Features {
  const names = Object.keys(prior);
  const all = cases.flatMap(({ open }) => open);
  const spreads = names.map((name) => {
    const values = all.map((features) => features[name] ?? 0);
    const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
    return Math.max(Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length) || 0, 0.1);
  });
  const rows = cases.map(({ open, ...rest }) => ({
    ...rest,
    starts: open.map((features) => weighed(features, prior)),
    scaled: open.map((features) => names.map((name, at) => (features[name] ?? 0) / (spreads[at] as number))),
  }));
  const moves = minimize(new Float64Array(names.length), STEPS, (point) => {
    const gradient = point.map((move) => 2 * pull * move);
    let loss = point.reduce((sum, move) => sum + pull * move * move, 0);
    for (const { isGood, weight, starts, scaled, settled } of rows) {
      const scores = scaled.map((row, at) =>
        row.reduce((sum, value, column) => sum + value * (point[column] as number), starts[at] as number),
      );
      const lowest = Math.min(...scores, ...settled);
      const shares = [...scores, ...settled].map((score) => Math.exp((lowest - score) / SOFTNESS));
      const total = shares.reduce((sum, share) => sum + share);
      const margin = (isGood ? 1 : -1) * (lowest - SOFTNESS * Math.log(total));
      loss += weight * (Math.max(-margin, 0) + Math.log1p(Math.exp(-Math.abs(margin))));
      const slope = ((isGood ? -1 : 1) * weight) / (1 + Math.exp(margin)) / total;
      for (const [at, row] of scaled.entries()) {
        for (const [column, value] of row.entries())
          (gradient[column] as number) += slope * (shares[at] as number) * value;
      }
    }
    return { loss, gradient };
  });
  const fitted = (name: string, at: number): number =>
    (prior[name] as number) + (moves[at] as number) / (spreads[at] as number);
  return Object.fromEntries(names.map((name, at) => [name, Number(fitted(name, at).toFixed(2))]));
}
