import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

export type View = 'queue' | 'runs' | 'dashboard' | 'try';

export type Filters = Readonly<Record<string, string>>;

export interface Route {
  readonly view?: string;
  readonly id?: string;
  readonly filters: Filters;
  /** Counts the navigations, so that each starts its view afresh. */
  readonly visit: number;
}

/** What Back and a reload need beyond the address. The browser keeps it with each entry of its history. */
interface Place {
  readonly scroll?: number;
  readonly pages?: number;
}

export function linkTo(view: View, id?: string, filters: Filters = {}): string {
  const query = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value !== '')));
  return `#/${view}${id === undefined ? '' : `/${encodeURIComponent(id)}`}${query && `?${query}`}`;
}

export function currentRoute(visit = 0): Route {
  // An id holds only these characters, so nothing else from a link can reach the path of a request.
  const [, view, id, query] = /^#\/(\w+)(?:\/([\w-][\w.-]*))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  return { view, id, filters: Object.fromEntries(new URLSearchParams(query)), visit };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    history.scrollRestoration = 'manual';
    const update = (): void => setRoute(({ visit }) => currentRoute(visit + 1));
    // Following a link is a click, also from the keyboard.
    const leave = (): void => keepPlace({ scroll: scrollY });
    addEventListener('hashchange', update);
    addEventListener('click', leave, true);
    return () => {
      removeEventListener('hashchange', update);
      removeEventListener('click', leave, true);
    };
  }, []);
  return route;
}

export function keptPlace(): Place {
  return history.state ?? {};
}

export function keepPlace(part: Place): void {
  history.replaceState({ ...keptPlace(), ...part }, '');
}

/** Keeps a view's state in the address, without a new step for Back. */
export function useAddress(view: View, id: string | undefined, filters: Filters): void {
  const address = linkTo(view, id, filters);
  const shown = useRef(location.hash);
  useLayoutEffect(() => {
    // If the address is another by now, the view is about to be left.
    if (location.hash !== shown.current) return;
    history.replaceState(history.state, '', address);
    shown.current = location.hash;
  }, [address]);
}

/** Scrolls to where the view was left, once there is something to scroll. */
export function useKeptScroll(ready: boolean): void {
  const left = useRef(keptPlace().scroll);
  useEffect(() => {
    if (!ready || left.current === undefined) return;
    scrollTo(0, left.current);
    left.current = undefined;
  }, [ready]);
}
