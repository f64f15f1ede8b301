interface Change {
  readonly value: string;
  readonly added: boolean;
  readonly removed: boolean;
}

/** Words that were replaced, and the words after them that stayed. */
export interface Replacement {
  removed: string;
  added: string;
  kept: string;
}

/** Joins changes that only spaces part, so that a rewritten phrase reads as one and not word by word. */
export function joinChanges(changes: readonly Change[]): Replacement[] {
  const joined: Replacement[] = [];
  let open: Replacement = { removed: '', added: '', kept: '' };
  for (const [index, { value, added, removed }] of changes.entries()) {
    const between = !added && !removed && index > 0 && index < changes.length - 1 && /^ +$/.test(value);
    if (removed || between) open.removed += value;
    if (added || between) open.added += value;
    if (added || removed || between) continue;
    joined.push({ ...open, kept: value });
    open = { removed: '', added: '', kept: '' };
  }
  return open.removed || open.added ? [...joined, open] : joined;
}
