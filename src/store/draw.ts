/**
 * Picks at most one of a run's drafts with one random number from 0 up to 1. The number line is cut into a stretch of
 * length `share` for each draft, so each has that chance however many its run has.
 *
 * Where the stretches do not fit (`share` times the drafts is above 1), the final draft keeps its full chance, so that
 * the audit stays fair, and the others split the rest.
 */
export function drawAttempt(
  attempts: readonly number[],
  final: number,
  share: number,
  random: number,
): number | undefined {
  if (attempts.length === 0) return undefined;
  if (random < share) return final;
  const others = attempts.filter((attempt) => attempt !== final);
  const stretch = Math.min(share, (1 - share) / others.length);
  return others[Math.floor((random - share) / stretch)];
}
