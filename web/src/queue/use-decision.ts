import { useEffect, useState } from 'preact/hooks';
import { decide, getReview, type Review, type ReviewItem, type ReviewRequest } from '../api/calls.js';
import { type ApiError, toApiError } from '../api/request.js';
import { forgetUnsent } from './unsent.js';

export interface DecisionOptions {
  readonly item: ReviewItem;
  /** The item was in the queue at its last refresh. */
  readonly listed: boolean;
  readonly sending: { current: boolean };
  /** With the reviewer's decision, or without one if the item was closed by someone else. */
  onDone(review?: Review): void;
}

export interface Decision {
  readonly busy: boolean;
  readonly refusal?: ApiError;
  /** Why no decision can be made any more. */
  readonly closed?: Review | 'deleted';
  send(request: ReviewRequest): void;
  dismiss(): void;
}

export function useDecision({ item, listed, sending, onDone }: DecisionOptions): Decision {
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<ApiError>();
  const [closed, setClosed] = useState<Decision['closed']>(item.review);

  const lookUp = (): Promise<void> =>
    getReview(item.id).then(
      ({ review }) => setClosed(review),
      (error) => void (toApiError(error).status === 404 && setClosed('deleted')),
    );
  useEffect(() => {
    if (!listed && !sending.current) void lookUp();
  }, [listed]);

  function finish(review?: Review): void {
    forgetUnsent(item.id);
    onDone(review);
  }
  async function send(request: ReviewRequest): Promise<void> {
    if (sending.current || closed) return;
    sending.current = true;
    setBusy(true);
    setRefusal(undefined);
    try {
      finish((await decide(item.id, request)).review);
    } catch (thrown) {
      const error = toApiError(thrown);
      if (error.status === 404 || error.status === 409) await lookUp();
      setRefusal(error);
    } finally {
      sending.current = false;
      setBusy(false);
    }
  }
  return { busy, refusal, closed, send, dismiss: () => finish() };
}
