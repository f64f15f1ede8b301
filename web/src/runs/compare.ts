import { diffArrays } from 'diff';

/** Words that were replaced, and the words after them that stayed. */
export interface Replacement {
  removed: string;
  added: string;
  kept: string;
}

/** Past this many changed words and spaces, comparing is slow and its result unreadable. */
const MOST_CHANGES = 1500;

// An amount such as $1,200.50 is one word. Scripts that write no spaces are compared by character.
const WORD = /\p{Sc}?\d+(?:[.,:]\d+)*%?|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}'’]+|\s+|./gsu;

/** What changed, word by word. Changes that only spaces part are joined, so that a rewritten phrase reads as one. */
export function compare(before: string, after: string): Replacement[] {
  const changes = diffArrays(before.match(WORD) ?? [], after.match(WORD) ?? [], { maxEditLength: MOST_CHANGES });
  if (!changes) return [{ removed: before, added: after, kept: '' }];
  const joined: Replacement[] = [];
  let open: Replacement = { removed: '', added: '', kept: '' };
  for (const [index, { value, added, removed }] of changes.entries()) {
    const text = value.join('');
    const between = !added && !removed && index > 0 && index < changes.length - 1 && /^ +$/.test(text);
    if (removed || between) open.removed += text;
    if (added || between) open.added += text;
    if (added || removed || between) continue;
    joined.push({ ...open, kept: text });
    open = { removed: '', added: '', kept: '' };
  }
  return open.removed || open.added ? [...joined, open] : joined;
}
