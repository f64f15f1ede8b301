import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { getReview, listReviews, type ReviewItem, type ReviewQueue } from '../api/calls.js';
import type { Loaded } from '../api/use-load.js';
import { usePages } from '../api/use-pages.js';

export interface Queue {
  readonly loaded: Loaded<ReviewQueue> & { more(): void };
  readonly items: readonly ReviewItem[];
  /** It stays in view through every refresh, even once it has left the queue, so no decision lands on another. */
  readonly current?: ReviewItem;
  /** The reviewer chose the current item, so the focus should follow. */
  readonly chosen: boolean;
  choose(item: ReviewItem): void;
  move(by: 1 | -1): void;
  /** Takes the current item off the list, and turns to its neighbour. */
  finish(): void;
}

interface Selection {
  readonly subject: string;
  readonly item?: ReviewItem;
  readonly chosen?: boolean;
}

/** `first` is the id of an item to start on, which may lie beyond the first page. */
export function useQueue(filter: { policy: string; only: string }, first?: string): Queue {
  const subject = JSON.stringify(filter);
  const loaded = usePages(subject, (cursor) => listReviews({ ...filter, cursor }));
  const [finished, setFinished] = useState<readonly string[]>([]);
  const [selection, select] = useState<Selection>({ subject });
  const [seeking, setSeeking] = useState(first !== undefined);
  const items = loaded.value?.items.filter(({ id }) => !finished.includes(id)) ?? [];
  const held = selection.subject === subject ? selection.item : undefined;
  const current = held ?? (seeking ? undefined : items[0]);
  const index = items.findIndex(({ id }) => id === current?.id);

  useLayoutEffect(() => {
    if (current && !held) select((before) => (before === selection ? { subject, item: current } : before));
  }, [current, held]);
  useEffect(() => {
    if (first === undefined) return;
    // If that run has been deleted, the queue starts at its head.
    getReview(first)
      .then((item) => select({ subject, item }))
      .catch(() => {})
      .finally(() => setSeeking(false));
  }, [first]);

  const choose = (item?: ReviewItem): void => select({ subject, item, chosen: true });
  return {
    loaded: seeking ? { ...loaded, value: undefined } : loaded,
    items,
    current,
    chosen: held !== undefined && selection.chosen === true,
    choose,
    move(by) {
      const neighbour = items[index < 0 ? 0 : index + by];
      if (neighbour) choose(neighbour);
      else if (by > 0 && loaded.value?.next) loaded.more();
    },
    finish() {
      if (current) setFinished((before) => [...before, current.id]);
      choose(items[index + 1] ?? items[index - 1]);
      loaded.reload();
    },
  };
}
