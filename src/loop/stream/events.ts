import type { Outcome } from '../outcome.js';

/** What a stream yields: text that has passed its judges, and last the outcome. */
export type StreamEvent<Value = undefined> =
  { readonly type: 'text'; readonly text: string } | { readonly type: 'outcome'; readonly outcome: Outcome<Value> };

/**
 * A run as events. It starts with the first read, never waits for the reader, and is cancelled when the reader leaves,
 * even in the middle of a read.
 */
export function eventsOf<Value>(
  start: (onText: (text: string) => void, signal: AbortSignal) => Promise<Outcome<Value>>,
): AsyncIterableIterator<StreamEvent<Value>> {
  const leaving = new AbortController();

  async function* read(): AsyncGenerator<StreamEvent<Value>, undefined> {
    const unread: string[] = [];
    let isOver = false;
    let wake = (): void => {};
    const outcome = start((text) => {
      unread.push(text);
      wake();
    }, leaving.signal);
    const end = (): void => {
      isOver = true;
      wake();
    };
    outcome.then(end, end);
    while (!isOver || unread.length > 0) {
      const text = unread.shift();
      if (text !== undefined) yield { type: 'text', text };
      else await new Promise<void>((resolve) => (wake = resolve));
    }
    yield { type: 'outcome', outcome: await outcome };
  }

  const events = read();
  return {
    next: () => events.next(),
    return() {
      leaving.abort();
      return events.return(undefined);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
