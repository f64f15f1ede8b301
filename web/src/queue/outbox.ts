import { useLayoutEffect, useState } from 'preact/hooks';
import { decide, getReview, type Review, type ReviewItem, type ReviewRequest } from '../api/calls.js';
import { type ApiError, randomId, toApiError } from '../api/request.js';
import { forgetUnsent, keepUnsent } from './unsent.js';

/** A decision on its way to the server. While it is `waiting`, it can be undone. */
export interface Outgoing {
  readonly item: ReviewItem;
  readonly request: ReviewRequest;
  /** The same on every try, so that a decision whose reply was lost counts as saved. */
  readonly key: string;
  readonly state: 'waiting' | 'sending' | 'saved' | 'failed';
  readonly error?: ApiError;
  /** The decision that was there first. */
  readonly rival?: Review;
}

export const UNDO_MS = 5000;
const RETRY_MS = [500, 2000, 5000];

// Outside any component, so that a decision is sent whichever view the reviewer turns to.
let outbox: readonly Outgoing[] = [];
const listeners = new Set<(outbox: readonly Outgoing[]) => void>();

function publish(next: readonly Outgoing[]): void {
  outbox = next;
  for (const listener of listeners) listener(next);
}

const find = (key: string): Outgoing | undefined => outbox.find((entry) => entry.key === key);

function update(key: string, part: Partial<Outgoing>): void {
  publish(outbox.map((entry) => (entry.key === key ? { ...entry, ...part } : entry)));
}

export function useOutbox(): readonly Outgoing[] {
  const [, show] = useState(outbox);
  useLayoutEffect(() => {
    listeners.add(show);
    return () => void listeners.delete(show);
  }, []);
  return outbox;
}

/** Whether this tab has decided the item, as far as it knows. */
export function isDecided(id: string): boolean {
  return outbox.some(({ item, state }) => item.id === id && state !== 'failed');
}

/** Sends a decision once the time to undo it has passed. */
export function post(item: ReviewItem, request: ReviewRequest): void {
  const key = randomId();
  forgetUnsent(item.id);
  publish([...outbox.filter((entry) => entry.item.id !== item.id), { item, request, key, state: 'waiting' }]);
  setTimeout(() => find(key)?.state === 'waiting' && send(key), UNDO_MS);
}

export async function send(key: string, tries = 0): Promise<void> {
  const entry = find(key);
  if (!entry) return;
  update(key, { state: 'sending' });
  try {
    await decide(entry.item.id, entry.request, key);
    forgetUnsent(entry.item.id);
    update(key, { state: 'saved' });
  } catch (thrown) {
    const error = toApiError(thrown);
    const wait = mayPass(error) ? RETRY_MS[tries] : undefined;
    if (wait !== undefined) return void setTimeout(() => find(key)?.state === 'sending' && send(key, tries + 1), wait);
    const theirs = error.status === 409 ? await getReview(entry.item.id).catch(() => undefined) : undefined;
    fail(key, error, theirs?.review);
  }
}

/** The same request may succeed later. */
export function mayPass({ status }: ApiError): boolean {
  return status < 400 || status === 429 || status >= 500;
}

function fail(key: string, error: ApiError, rival?: Review): void {
  const entry = find(key);
  if (entry) giveBackText(entry);
  update(key, { state: 'failed', error, rival });
}

function giveBackText({ item, request: { response, note } }: Outgoing): void {
  keepUnsent(item.id, { edit: response, note });
}

/** Takes back a decision that has not been sent. False if it is too late. */
export function undo(key: string): boolean {
  const entry = find(key);
  if (entry?.state !== 'waiting') return false;
  giveBackText(entry);
  dismiss(key);
  return true;
}

export function dismiss(key: string): void {
  publish(outbox.filter((entry) => entry.key !== key));
}

export function sendAllNow(): void {
  for (const { key, state } of outbox) if (state === 'waiting') void send(key);
}

/** For a key that has stopped working: nothing may go out later, under the key of whoever signs in next. */
export function stopSending(error: ApiError): void {
  for (const { key, state } of outbox) if (state === 'waiting' || state === 'sending') fail(key, error);
}

export function clearOutbox(): void {
  publish([]);
}

// A phone may end a hidden tab without a word.
document.addEventListener('visibilitychange', () => document.hidden && sendAllNow());
addEventListener('pagehide', sendAllNow);
addEventListener('beforeunload', (event) => {
  if (outbox.some(({ state }) => state === 'sending')) event.preventDefault();
});
