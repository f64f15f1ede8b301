import { useEffect, useRef, useState } from 'preact/hooks';
import { previewApproval, type ReviewItem, type ReviewRequest } from '../api/calls.js';
import { toApiError } from '../api/request.js';
import { type Claiming, useClaim } from './claim.js';
import { post } from './outbox.js';
import { forgetUnsent } from './unsent.js';

/** Nobody has read an answer in less time, so a press that comes sooner was meant for the one before. */
const READING_MS = 800;

export interface DecisionOptions {
  readonly item: ReviewItem;
  /** The item was in the queue at its last refresh. */
  readonly listed: boolean;
  /** The item has been decided, here or by someone else. */
  onDone(): void;
}

export interface Decision extends Claiming {
  readonly ready: boolean;
  /** Why the last try decided nothing. */
  readonly refusal?: { readonly title: string; readonly message: string };
  /** True if the decision is on its way. */
  make(request: ReviewRequest): Promise<boolean>;
  dismiss(): void;
  /** Starts the time for reading again, after a press that was meant for the answer before. */
  waitForReading(): void;
}

/** `onServed` gets the text that would be served, if that is not the edit as it was typed. */
export function useDecision({ item, listed, onDone }: DecisionOptions, onServed: (text: string) => void): Decision {
  const claiming = useClaim(item, listed);
  const [read, setRead] = useState(false);
  const reading = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<Decision['refusal']>();
  const now = useRef({ shown: true, checking: false, onDone });
  now.current.onDone = onDone;
  function waitForReading(): void {
    clearTimeout(reading.current);
    reading.current = setTimeout(() => setRead(true), READING_MS);
  }
  useEffect(() => {
    waitForReading();
    return () => {
      clearTimeout(reading.current);
      now.current.shown = false;
    };
  }, []);

  /** Whatever would refuse the decision is found now, while its answer is still in view. */
  async function isFit({ decision, response }: ReviewRequest): Promise<boolean> {
    if ((await claiming.renew()).closed) {
      setRefusal({ title: 'Not saved.', message: 'Your decision was not saved.' });
      return false;
    }
    if (decision === 'reject' || !item.held) return true;
    const served = await previewApproval(item.id, response);
    if (response === undefined || served === response) return true;
    onServed(served);
    const message =
      'A card number cannot be stored. Your edit now reads exactly as it would be sent: approve it again.';
    setRefusal({ title: 'Not sent yet.', message });
    return false;
  }

  async function make(request: ReviewRequest): Promise<boolean> {
    if (now.current.checking || claiming.closed) return false;
    // An edit shows that its answer was read.
    if (!read && request.response === undefined) {
      waitForReading();
      return false;
    }
    now.current.checking = true;
    setBusy(true);
    setRefusal(undefined);
    try {
      if (!(await isFit(request))) return false;
      post(item, request);
      if (now.current.shown) now.current.onDone();
      return true;
    } catch (thrown) {
      const { status, message } = toApiError(thrown);
      if (status === 404 || status === 409) await claiming.renew();
      setRefusal({ title: 'Not saved.', message });
      return false;
    } finally {
      now.current.checking = false;
      setBusy(false);
    }
  }

  function dismiss(): void {
    forgetUnsent(item.id);
    onDone();
  }
  return { ...claiming, ready: read && !busy, refusal, make, dismiss, waitForReading };
}
