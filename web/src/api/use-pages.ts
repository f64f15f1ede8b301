import { useRef } from 'preact/hooks';
import { type Loaded, REFRESH_MS, useLoad } from './use-load.js';

interface Page {
  readonly items: readonly unknown[];
  readonly next?: string | null;
}

/** A list that grows by a page on `more`. A refresh reads again as many pages as are shown. */
export function usePages<Reply extends Page>(
  subject: string,
  load: (cursor?: string) => Promise<Reply>,
): Loaded<Reply> & { more(): void } {
  const wanted = useRef({ subject, pages: 1 });
  if (wanted.current.subject !== subject) wanted.current = { subject, pages: 1 };
  async function loadAll(): Promise<Reply> {
    let all = await load();
    for (let page = 1; page < wanted.current.pages && all.next; page++) {
      const following = await load(all.next);
      all = { ...following, items: [...all.items, ...following.items] };
    }
    return all;
  }
  const loaded = useLoad(subject, loadAll, REFRESH_MS);
  function more(): void {
    wanted.current.pages++;
    loaded.reload();
  }
  return { ...loaded, more };
}
