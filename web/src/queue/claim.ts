import { useEffect, useRef, useState } from 'preact/hooks';
import { type Claimed, claimReview, type Review, type ReviewItem, releaseReview } from '../api/calls.js';
import { toApiError } from '../api/request.js';
import { isDecided } from './outbox.js';
import { hasUnsent } from './unsent.js';

const RENEW_MS = 10_000;
/** Someone who has touched nothing for this long has left their desk, and their claim is let run out. */
const IDLE_MS = 600_000;

let open: { readonly id: string; readonly asked: Promise<unknown> } | undefined;
let activeAt = Date.now();
for (const type of ['keydown', 'pointerdown', 'wheel']) {
  addEventListener(type, () => (activeAt = Date.now()), { capture: true, passive: true });
}
addEventListener('pagehide', () => open && !isDecided(open.id) && releaseClaim());

/** Claims an item, and lets go of the one before, unless the reviewer has decided it or is still writing on it. */
export function claim(id: string, force = false): Promise<Claimed> {
  const before = open;
  const asked = claimReview(id, force);
  open = { id, asked: asked.catch(() => {}) };
  if (before && before.id !== id && !isDecided(before.id) && !hasUnsent(before.id)) {
    // A release that overtook its claim would leave the item claimed.
    before.asked.then(() => (open?.id === before.id ? undefined : releaseReview(before.id))).catch(() => {});
  }
  return asked;
}

export function releaseClaim(): void {
  if (open) releaseReview(open.id).catch(() => {});
  open = undefined;
}

export interface Standing {
  /** The colleague who has it open. */
  readonly rival?: string;
  /** Why no decision can be made any more. */
  readonly closed?: Review | 'deleted';
}

export interface Claiming extends Standing {
  /** Renews the claim now. If the server cannot be asked, the item stands as it did. */
  renew(force?: boolean): Promise<Standing>;
}

/** Keeps the claim on the item in view, and learns what colleagues do with it. */
export function useClaim({ id, review }: ReviewItem, listed: boolean): Claiming {
  const [standing, setStanding] = useState<Standing>({ closed: review });
  const latest = useRef(standing);
  async function renew(force?: boolean): Promise<Standing> {
    if (latest.current.closed) return latest.current;
    try {
      const { yours, claim: theirs, review: closed } = await claim(id, force);
      latest.current = { rival: yours ? undefined : theirs?.reviewer, closed };
    } catch (error) {
      if (toApiError(error).status === 404) latest.current = { closed: 'deleted' };
    }
    setStanding(latest.current);
    return latest.current;
  }
  useEffect(() => {
    const whilePresent = (): void => void (document.hidden || Date.now() - activeAt > IDLE_MS || renew());
    const timer = setInterval(whilePresent, RENEW_MS);
    document.addEventListener('visibilitychange', whilePresent);
    void renew();
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', whilePresent);
    };
  }, [listed]);
  return { ...standing, renew };
}
