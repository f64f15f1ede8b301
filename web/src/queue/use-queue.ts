import { useEffect, useRef, useState } from 'preact/hooks';
import { getReview, listReviews, type ReviewItem, type ReviewQueue } from '../api/calls.js';
import { type ApiError, toApiError } from '../api/request.js';
import { type Pages, usePages } from '../api/use-pages.js';
import { claim } from './claim.js';
import { isDecided, useOutbox } from './outbox.js';

/** The list grows by itself up to this many pages, to reach the item in view. */
const MOST_PAGES = 20;

export interface Queue {
  readonly loaded: Pages<ReviewQueue>;
  /** What waits, with the current item in its place even if it has left the queue. */
  readonly items: readonly ReviewItem[];
  /** It stays in view through every refresh, so that no decision lands on another. */
  readonly current?: ReviewItem;
  readonly listed: boolean;
  /** The reviewer turned to the current item, so the focus should follow. */
  readonly chosen: boolean;
  /** The item that the address names, while it is being loaded or cannot be. */
  readonly sought?: { readonly id: string; readonly error?: ApiError };
  /** Colleagues have all that is left. */
  readonly allTaken: boolean;
  seekAgain(): void;
  choose(item: ReviewItem): void;
  move(by: 1 | -1): void;
  /** Turns from the current item to the next that no colleague has open. */
  finish(): void;
}

interface Selection extends Pick<Queue, 'sought'> {
  readonly subject: string;
  readonly item?: ReviewItem;
  readonly chosen?: boolean;
  /** The item that was just finished. The next is looked for from its place. */
  readonly after?: ReviewItem;
}

/** The list with this item in it, where the server would put it: held before drawn, the oldest first. */
function including(items: readonly ReviewItem[], item: ReviewItem): readonly ReviewItem[] {
  if (items.some(({ id }) => id === item.id)) return items;
  const place = items.findIndex(({ held, createdAt }) => (held === item.held ? createdAt > item.createdAt : item.held));
  return items.toSpliced(place < 0 ? items.length : place, 0, item);
}

/** The items after this one, and those before it, each the nearest first. */
function around(items: readonly ReviewItem[], item: ReviewItem): [ReviewItem[], ReviewItem[]] {
  const all = including(items, item);
  const index = all.findIndex(({ id }) => id === item.id);
  return [all.slice(index + 1), all.slice(0, index).reverse()];
}

/** `first` is the id of an item to start on, which may lie beyond the first page. */
export function useQueue(filter: { policy: string; only: string }, reviewer: string, first?: string): Queue {
  const subject = JSON.stringify(filter);
  const loaded = usePages(subject, (cursor) => listReviews({ ...filter, cursor }));
  const [kept, select] = useState<Selection>({ subject, sought: first === undefined ? undefined : { id: first } });
  const { item: current, sought, after, chosen = false } = kept.subject === subject ? kept : ({} as Selection);
  const [allTaken, setAllTaken] = useState(false);
  const closed = useRef(new Set<string>());
  const saved = useOutbox().filter(({ state }) => state === 'saved').length;
  const listed = loaded.value?.items ?? [];
  const waits = ({ id }: ReviewItem): boolean => !isDecided(id) && !closed.current.has(id);
  // A claim in the reviewer's own name may be this tab's, which only the server can tell.
  const mayBeFree = (item: ReviewItem): boolean => waits(item) && (item.claim?.reviewer ?? reviewer) === reviewer;
  const choose = (item: ReviewItem): void => select({ subject, item, chosen: true });
  const canGrow = Boolean(loaded.value?.next) && (loaded.value?.pages ?? 0) < MOST_PAGES;

  useEffect(() => void (saved > 0 && loaded.reload()), [saved]);
  useEffect(() => {
    if (!sought || sought.error) return;
    const settle = (found: Partial<Selection>): void =>
      select((now) => (now.sought === sought ? { subject, ...found } : now));
    getReview(sought.id).then(
      (item) => settle(isDecided(item.id) && !item.review ? { after: item } : { item }),
      (error) => settle({ sought: { id: sought.id, error: toApiError(error) } }),
    );
  }, [sought]);
  useEffect(() => {
    if (current && canGrow && !around(listed, current)[0].some(mayBeFree)) loaded.more();
  }, [current, loaded.value]);

  useEffect(() => {
    if (current || sought || !loaded.value) return;
    let wanted = true;
    async function openFirstFree(items: readonly ReviewItem[]): Promise<boolean> {
      for (const item of items.filter(mayBeFree)) {
        // A claim only spares colleagues some work, so the lack of an answer does not stop the review.
        const reply = await claim(item.id).catch((error) => toApiError(error).status);
        if (!wanted) return true;
        if (typeof reply === 'number' ? reply === 404 : reply.review) closed.current.add(item.id);
        else if (typeof reply === 'number' || reply.yours) {
          select({ subject, item, chosen: after !== undefined });
          return true;
        }
      }
      return false;
    }
    async function openNext(): Promise<void> {
      const [following, preceding] = after ? around(listed, after) : [listed, []];
      if (await openFirstFree(following)) return;
      if (canGrow) loaded.more();
      else if (!(await openFirstFree(preceding))) setAllTaken(true);
    }
    void openNext();
    return () => {
      wanted = false;
    };
  }, [current, sought, after, loaded.value]);
  useEffect(() => void (current && setAllTaken(false)), [current]);

  return {
    loaded,
    items: (current ? including(listed, current) : listed).filter((item) => item.id === current?.id || waits(item)),
    current,
    listed: listed.some(({ id }) => id === current?.id),
    chosen,
    sought,
    allTaken,
    seekAgain: () => sought && select({ subject, sought: { id: sought.id } }),
    choose,
    move(by) {
      const neighbour = (current ? around(listed, current)[by > 0 ? 0 : 1] : listed).find(mayBeFree);
      if (neighbour) choose(neighbour);
      else if (by > 0 && loaded.value?.next) loaded.more();
    },
    finish() {
      if (current && !isDecided(current.id)) closed.current.add(current.id);
      select({ subject, after: current });
    },
  };
}
