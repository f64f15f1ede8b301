import { useLayoutEffect } from 'preact/hooks';

/** Binds plain keys, except while someone types or a dialog is open. The browser's own shortcuts are left alone. */
export function useKeys(bindings: Readonly<Record<string, (() => void) | undefined>>): void {
  useLayoutEffect(() => {
    function press(event: KeyboardEvent): void {
      if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
      const target = event.target instanceof HTMLElement ? event.target : undefined;
      if (target?.closest('input, textarea, select, dialog[open]')) return;
      const act = bindings[event.key.toLowerCase()];
      if (!act) return;
      event.preventDefault();
      act();
    }
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  });
}
