import { useRef } from 'preact/hooks';
import { keepPlace, keptPlace } from '../route.js';
import { type Loaded, REFRESH_MS, useLoad } from './use-load.js';

interface Page {
  readonly items: readonly unknown[];
  readonly next?: string | null;
}

export interface Pages<Reply> extends Loaded<Reply & { readonly pages: number }> {
  more(): void;
}

/** A list that grows by a page on `more`. A refresh, and coming Back, read again as many pages as were shown. */
export function usePages<Reply extends Page>(subject: string, load: (cursor?: string) => Promise<Reply>): Pages<Reply> {
  const wanted = useRef({ subject, pages: keptPlace().pages ?? 1 });
  if (wanted.current.subject !== subject) {
    wanted.current = { subject, pages: 1 };
    keepPlace({ pages: 1 });
  }
  async function loadAll(): Promise<Reply & { pages: number }> {
    let all = { ...(await load()), pages: 1 };
    while (all.pages < wanted.current.pages && all.next) {
      const following = await load(all.next);
      all = { ...following, items: [...all.items, ...following.items], pages: all.pages + 1 };
    }
    return all;
  }
  const loaded = useLoad(subject, loadAll, REFRESH_MS);
  function more(): void {
    wanted.current.pages = (loaded.value?.pages ?? 0) + 1;
    keepPlace({ pages: wanted.current.pages });
    loaded.reload();
  }
  return { ...loaded, more };
}
