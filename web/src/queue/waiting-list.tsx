import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ReviewItem } from '../api/calls.js';
import { Time } from '../parts/labels.js';
import { questionOf } from '../wording.js';

const EXCERPT = 200;

interface WaitingListProps {
  readonly items: readonly ReviewItem[];
  readonly current: ReviewItem;
  readonly onChoose: (item: ReviewItem) => void;
  readonly onMore?: () => void;
}

export function WaitingList({ items, current, onChoose, onMore }: WaitingListProps): VNode {
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    list.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [current.id]);
  return (
    <nav class="card waiting" aria-label="Waiting answers" ref={list}>
      <ol>
        {(items.some(({ id }) => id === current.id) ? items : [current, ...items]).map((item) => (
          <li key={item.id}>
            <button type="button" aria-current={item.id === current.id || undefined} onClick={() => onChoose(item)}>
              <span class="excerpt" dir="auto">
                {questionOf(item.request).slice(0, EXCERPT)}
              </span>
              <span class="row note">
                <span class={`pill ${item.held ? 'unsure' : 'info'}`}>{item.held ? 'Held' : 'To label'}</span>
                <Time at={item.createdAt} />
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
