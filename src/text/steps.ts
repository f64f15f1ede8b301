import { abortError } from '../core/deadline.js';

/** Work on a text that may be long. It yields wherever it can be paused, and returns its result. */
export type Steps<T = void> = Generator<undefined, T, undefined>;

/** The longest that work holds the event loop, give or take one step. */
const TURN_MS = 4;

/** Does the work at once. */
export function atOnce<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Does work in short turns, between which timers and other callers run. It rejects once its signal has aborted. */
export type Turns = <T>(steps: Steps<T>) => Promise<T>;

/** Does one piece of work in turns. Work that fits one turn never waits, and never looks at the signal. */
export function inTurns<T>(steps: Steps<T>, options: { readonly signal?: AbortSignal } = {}): Promise<T> {
  return turnsFor(options)(steps);
}

/** For several pieces of work in a row, which share their turns: many short ones add up to a long one. */
export function turnsFor(options: { readonly signal?: AbortSignal }): Turns {
  let endsAt = performance.now() + TURN_MS;
  return async (steps) => {
    for (;;) {
      if (performance.now() >= endsAt) {
        await new Promise(setImmediate);
        if (options.signal?.aborted) throw abortError(options.signal);
        endsAt = performance.now() + TURN_MS;
      }
      const step = steps.next();
      if (step.done) return step.value;
    }
  };
}

/** Visits each item, and pauses after every `stride` of them. */
export function* each<T>(items: Iterable<T>, visit: (item: T, index: number) => unknown, stride = 64): Steps {
  let index = 0;
  for (const item of items) {
    visit(item, index);
    if (++index % stride === 0) yield;
  }
}

/** `Array.from(items, change)` in steps. */
export function* mapped<T, U>(items: Iterable<T>, change: (item: T, index: number) => U, stride = 64): Steps<U[]> {
  const changed: U[] = [];
  yield* each(items, (item, index) => changed.push(change(item, index)), stride);
  return changed;
}

/** As `matchAll`, which copies its pattern for each text and so costs more than reading a short one. */
export function* matchesOf(text: string, pattern: RegExp): Generator<RegExpExecArray> {
  for (let at = 0; ; ) {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (!match) return;
    at = Math.max(pattern.lastIndex, match.index + 1);
    yield match;
  }
}

/** A long text in pieces that end before a space, a line break or a double quote, so that no word is cut. */
export function* piecesOf(text: string, size = 4000): Generator<string> {
  const space = /[ \n"]/g;
  for (let from = 0; from < text.length; ) {
    space.lastIndex = from + size;
    const to = space.exec(text)?.index ?? text.length;
    yield text.slice(from, to);
    from = to;
  }
}

/** The union of what a reader of single words finds in the pieces of a long text. */
export function* gathered<T>(text: string, read: (piece: string) => Iterable<T>): Steps<Set<T>> {
  const found = new Set<T>();
  for (const piece of piecesOf(text)) {
    for (const item of read(piece)) found.add(item);
    yield;
  }
  return found;
}
