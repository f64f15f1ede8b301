/** Counts a request. Gives 0 if it may go ahead, else the seconds until one may. */
export type RateLimit = (holder: string) => number;

/** A token bucket for each holder of a key: it holds a minute's requests, and fills evenly. */
export function rateLimit(perMinute: number): RateLimit {
  const buckets = new Map<string, { tokens: number; at: number }>();
  return (holder) => {
    const now = performance.now();
    const { tokens: left, at } = buckets.get(holder) ?? { tokens: perMinute, at: now };
    const tokens = Math.min(perMinute, left + ((now - at) * perMinute) / 60_000);
    if (tokens < 1) return ((1 - tokens) * 60) / perMinute;
    buckets.set(holder, { tokens: tokens - 1, at: now });
    return 0;
  };
}
