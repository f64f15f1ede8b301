import { useLayoutEffect, useState } from 'preact/hooks';

// Plain keys are shortcuts, and someone who believes that they are in a field types plain keys. Typing is told from a
// shortcut by its company: other characters come just before it.

const SHORTCUTS = new Set('jkarencu?');
/** These lead to a decision or undo one, so they count only after a silence. */
const WEIGHTY = new Set('aru');
const SILENCE_MS = 600;
const PAUSE_MS = 1500;
const FIELDS = 'input, textarea, select, dialog[open]';
const PAUSED = 'veridict-keys-paused';

/** Takes what is typed next for the rest of a text, until there is a silence. `false` ends that. */
export function pauseKeys(paused = true): void {
  dispatchEvent(new CustomEvent(PAUSED, { detail: paused }));
}

/** Keeps typing that has missed its field from every shortcut and button. True while it is doing so. */
export function useTypingGuard(): boolean {
  const [told, setTold] = useState(false);
  useLayoutEffect(() => {
    let [typedAt, pausedUntil] = [Number.NEGATIVE_INFINITY, 0];
    let [armed, swallowed] = [false, false];
    let timer: number | undefined;

    function press(event: KeyboardEvent): void {
      const key = event.key?.toLowerCase() ?? '';
      const activates = key === 'enter' || key === ' ';
      const isCharacter = [...key].length === 1 && !event.ctrlKey && !event.metaKey;
      if (!isCharacter && key !== 'enter' && key !== 'backspace') return;
      // The event's own time, since a busy page hears keys late.
      const now = event.timeStamp;
      const [hurried, confirms] = [now - typedAt < SILENCE_MS, armed && key === 'enter'];
      const target = event.target instanceof HTMLElement ? event.target : undefined;
      [typedAt, armed, swallowed] = [now, false, false];
      if (target?.closest(FIELDS)) return;
      const presses = activates && target?.closest('button, a') && !confirms;
      const stray = activates ? presses && hurried : !SHORTCUTS.has(key) || (WEIGHTY.has(key) && hurried);
      if (now >= pausedUntil && !stray) {
        armed = key === 'a' || key === 'r';
        return;
      }
      [pausedUntil, swallowed] = [now + PAUSE_MS, true];
      event.preventDefault();
      event.stopImmediatePropagation();
      setTold(true);
      clearTimeout(timer);
      timer = window.setTimeout(() => setTold(false), PAUSE_MS);
    }
    // Some browsers press a button when Space is let go.
    const release = (event: KeyboardEvent): void => void (swallowed && event.preventDefault());
    function pause(event: Event): void {
      pausedUntil = (event as CustomEvent<boolean>).detail ? event.timeStamp + PAUSE_MS : 0;
    }
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    addEventListener('keydown', press, options);
    addEventListener('keyup', release, options);
    addEventListener(PAUSED, pause, options);
    return () => {
      listening.abort();
      clearTimeout(timer);
    };
  }, []);
  return told;
}

/** Binds plain keys, except while someone types or a dialog is open. The browser's own shortcuts are left alone. */
export function useKeys(bindings: Readonly<Record<string, (() => void) | undefined>>): void {
  useLayoutEffect(() => {
    function press(event: KeyboardEvent): void {
      if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
      if (event.target instanceof HTMLElement && event.target.closest(FIELDS)) return;
      const act = bindings[event.key.toLowerCase()];
      if (!act) return;
      event.preventDefault();
      act();
    }
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  });
}
