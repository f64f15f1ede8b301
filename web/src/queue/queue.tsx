import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Review, ReviewItem } from '../api/calls.js';
import { count } from '../format.js';
import { Heading, PolicyFilter, Segments } from '../parts/controls.js';
import { Awaiting, Empty } from '../parts/states.js';
import { linkTo } from '../route.js';
import { deedOf } from '../wording.js';
import { Case } from './case.js';
import { Shortcuts } from './shortcuts.js';
import { useKeys } from './use-keys.js';
import { useQueue } from './use-queue.js';
import { WaitingList } from './waiting-list.js';

export function QueueView({ policies, first }: { policies: readonly string[]; first?: string }): VNode {
  const [policy, setPolicy] = useState('');
  const [only, setOnly] = useState('');
  const [last, setLast] = useState<{ item: ReviewItem; review: Review }>();
  const queue = useQueue({ policy, only }, first);
  const { loaded, items, current } = queue;
  // While a decision is on its way the item stays in view, so that a refusal is seen.
  const sending = useRef(false);
  const whenIdle = (act: () => void): void => void (sending.current || act());
  useKeys({ j: () => whenIdle(() => queue.move(1)), k: () => whenIdle(() => queue.move(-1)) });

  const waiting = loaded.value?.waiting;
  const kinds = [
    ['', 'All'],
    ['held', `Held ${waiting ? count(waiting.held) : ''}`],
    ['drawn', `To label ${waiting ? count(waiting.drawn) : ''}`],
  ] as const;
  return (
    <>
      <Heading title="Review queue">
        <p class="last" role="status">
          {last && (
            <>
              Last answer {deedOf(last.review)}. <a href={linkTo('runs', last.item.runId)}>See its run</a>
            </>
          )}
        </p>
        <PolicyFilter names={policies} value={policy} onChange={(name) => whenIdle(() => setPolicy(name))} />
        <Segments<string>
          label="Show"
          value={only}
          options={kinds}
          onChange={(kind) => whenIdle(() => setOnly(kind))}
        />
        <Shortcuts />
      </Heading>
      <Awaiting what="the queue" loaded={loaded}>
        {({ next }) =>
          current ? (
            <div class="queue">
              <WaitingList
                items={items}
                current={current}
                onChoose={(item) => whenIdle(() => queue.choose(item))}
                onMore={next ? loaded.more : undefined}
              />
              <Case
                key={current.id}
                item={current}
                listed={items.some(({ id }) => id === current.id)}
                takeFocus={queue.chosen}
                sending={sending}
                onDone={(review) => {
                  setLast(review && { item: current, review });
                  queue.finish();
                }}
              />
            </div>
          ) : (
            <NothingWaits filtered={policy !== '' || only !== ''} />
          )
        }
      </Awaiting>
    </>
  );
}

function NothingWaits({ filtered }: { filtered: boolean }): VNode {
  return (
    <Empty title={filtered ? 'Nothing of this kind is waiting' : 'Nothing is waiting'}>
      <p>
        An answer is held here when a judge is unsure, or when it fails a check marked <code>onFail: review</code>. To
        label a random sample too, set <code>service.audit.share</code> in the policy.
      </p>
      <a href={linkTo('try')}>Try a question</a>
    </Empty>
  );
}
