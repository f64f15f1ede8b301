import type { HookEvent } from './event.js';
import { forgetOldNotes, noteFor } from './state.js';

/** The count of one turn's blocks. */
export interface Blocks {
  /** How often this turn was blocked. Absent if the count is lost. */
  readonly used: number | undefined;
  /** Counts one more. Without a count that will last, a further block could be one of endless many, and is refused. */
  add(): Promise<boolean>;
}

/** `gate` tells apart several hooks of one session. */
export async function blocksOf({ session, continued }: HookEvent, gate: unknown): Promise<Blocks> {
  const note = noteFor('blocks', session, gate);
  if (continued === false) {
    await forgetOldNotes();
    // Another hook may block where this one did not, and the count must be there at the next stop.
    await note.write({ used: 0 });
    // A turn has one first stop, so this block is bounded whether or not it is stored.
    return { used: 0, add: () => note.write({ used: 1 }).then(() => true) };
  }
  const stored = (await note.read())?.used ?? (continued ? undefined : 0);
  const used = typeof stored === 'number' && stored >= 0 ? stored : undefined;
  return { used, add: async () => used !== undefined && note.write({ used: used + 1 }) };
}
