import { useState } from 'preact/hooks';

/** What a reviewer has typed for one item and not yet sent. */
export interface Unsent {
  readonly edit?: string;
  readonly note?: string;
}

// Outside any component, so that it outlasts a turn to another item or view. In memory only: it is customers' text.
const unsent = new Map<string, Unsent>();

addEventListener('beforeunload', (event) => {
  if ([...unsent.keys()].some(hasUnsent)) event.preventDefault();
});

export function useUnsent(id: string): [Unsent, (change: Unsent) => void] {
  const [value, setValue] = useState(unsent.get(id) ?? {});
  return [value, (part) => setValue(keepUnsent(id, part))];
}

export function keepUnsent(id: string, part: Unsent): Unsent {
  const changed = { ...unsent.get(id), ...part };
  unsent.set(id, changed);
  return changed;
}

export function hasUnsent(id: string): boolean {
  const { edit, note } = unsent.get(id) ?? {};
  return Boolean(edit || note);
}

/** Forgets one item's text, or all. */
export function forgetUnsent(id?: string): void {
  if (id === undefined) unsent.clear();
  else unsent.delete(id);
}
