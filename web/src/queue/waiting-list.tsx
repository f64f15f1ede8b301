import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ReviewItem } from '../api/calls.js';
import { Time } from '../parts/labels.js';
import { titleOf } from '../wording.js';

interface WaitingListProps {
  readonly items: readonly ReviewItem[];
  readonly current?: ReviewItem;
  readonly reviewer: string;
  readonly onChoose: (item: ReviewItem) => void;
  readonly onMore?: () => void;
}

export function WaitingList({ items, current, reviewer, onChoose, onMore }: WaitingListProps): VNode {
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    // Only the list scrolls, since a refresh must not move the page under someone who reads.
    const box = list.current?.getBoundingClientRect();
    const own = list.current?.querySelector('[aria-current]')?.getBoundingClientRect();
    if (!box || !own) return;
    const beyond = (start: number, end: number): number => Math.min(start, 0) || Math.max(end, 0);
    list.current?.scrollBy(
      beyond(own.left - box.left, own.right - box.right),
      beyond(own.top - box.top, own.bottom - box.bottom),
    );
  }, [current?.id, items.findIndex(({ id }) => id === current?.id)]);
  return (
    <nav class="card waiting" aria-label="Waiting answers" ref={list}>
      <ol>
        {items.map((item) => (
          <li key={item.id}>
            <button type="button" aria-current={item.id === current?.id || undefined} onClick={() => onChoose(item)}>
              <span class="excerpt" dir="auto">
                {titleOf(item)}
              </span>
              <span class="row note">
                <span class={`pill ${item.held ? 'unsure' : 'info'}`}>
                  {item.action ? 'Held call' : item.held ? 'Held' : 'To label'}
                </span>
                <Time at={item.createdAt} />
                {item.claim && item.claim.reviewer !== reviewer && <span>with {item.claim.reviewer}</span>}
              </span>
            </button>
          </li>
        ))}
      </ol>
      {onMore && (
        <button type="button" onClick={onMore}>
          Show more
        </button>
      )}
    </nav>
  );
}
