import { useEffect, useState } from 'preact/hooks';
import { type ApiError, toApiError } from './request.js';

export interface Loaded<Value> {
  /** The latest that was loaded for this subject. It outlasts a refresh that fails. */
  readonly value?: Value;
  readonly error?: ApiError;
  reload(): void;
}

export const REFRESH_MS = 15_000;

/** Loads now, and again when `subject` changes, on `reload`, and at intervals while the tab is in view. */
export function useLoad<Value>(subject: string, load: () => Promise<Value>, every?: number): Loaded<Value> {
  const [state, setState] = useState<{ subject: string; value?: Value; error?: ApiError }>({ subject });
  const [round, setRound] = useState(0);
  const reload = (): void => setRound((before) => before + 1);
  useEffect(() => {
    let wanted = true;
    let timer: number | undefined;
    const refresh = (): void => void (document.hidden || reload());
    load()
      .then(
        (value) => wanted && setState({ subject, value }),
        (error) =>
          wanted &&
          setState((before) => ({ ...(before.subject === subject && before), subject, error: toApiError(error) })),
      )
      .then(() => {
        if (wanted && every) timer = window.setTimeout(refresh, every);
      });
    if (every) document.addEventListener('visibilitychange', refresh);
    return () => {
      wanted = false;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', refresh);
    };
  }, [subject, round]);
  return state.subject === subject ? { ...state, reload } : { reload };
}
