import { useState } from 'preact/hooks';

/** What a reviewer has typed for one item and not yet sent. */
export interface Unsent {
  readonly edit?: string;
  readonly note?: string;
}

// Outside any component, so that it outlasts a turn to another item or view. In memory only: it is customers' text.
const unsent = new Map<string, Unsent>();

addEventListener('beforeunload', (event) => {
  if ([...unsent.values()].some(({ edit, note }) => edit || note)) event.preventDefault();
});

export function useUnsent(id: string): [Unsent, (change: Unsent) => void] {
  const [value, setValue] = useState(unsent.get(id) ?? {});
  function change(part: Unsent): void {
    const changed = { ...unsent.get(id), ...part };
    unsent.set(id, changed);
    setValue(changed);
  }
  return [value, change];
}

/** Forgets one item's text, or all. */
export function forgetUnsent(id?: string): void {
  if (id === undefined) unsent.clear();
  else unsent.delete(id);
}
