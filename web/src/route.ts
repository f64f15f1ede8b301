import { useEffect, useState } from 'preact/hooks';

export type View = 'queue' | 'runs' | 'dashboard' | 'try';

export interface Route {
  readonly view?: string;
  readonly id?: string;
}

export function linkTo(view: View, id?: string): string {
  return id === undefined ? `#/${view}` : `#/${view}/${encodeURIComponent(id)}`;
}

function current(): Route {
  // An id holds only these characters, so nothing else from a link can reach the path of a request.
  const [, view, id] = /^#\/(\w+)(?:\/([\w-][\w.-]*))?$/.exec(location.hash) ?? [];
  return { view, id };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const update = (): void => setRoute(current());
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return route;
}
