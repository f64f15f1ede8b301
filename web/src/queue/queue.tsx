import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../format.js';
import { Heading, PolicyFilter, Segments } from '../parts/controls.js';
import { Awaiting, Empty, Loading } from '../parts/states.js';
import { type Filters, linkTo, useAddress } from '../route.js';
import { Case } from './case.js';
import { useKeys, useTypingGuard } from './keys.js';
import { Shortcuts } from './shortcuts.js';
import { type Queue, useQueue } from './use-queue.js';
import { WaitingList } from './waiting-list.js';

interface QueueViewProps {
  readonly policies: readonly string[];
  readonly reviewer: string;
  readonly filters: Filters;
  readonly first?: string;
}

export function QueueView({ policies, reviewer, filters, first }: QueueViewProps): VNode {
  const [policy, setPolicy] = useState(filters.policy ?? '');
  const [only, setOnly] = useState(filters.only ?? '');
  const queue = useQueue({ policy, only }, reviewer, first);
  const { loaded, items, current, sought } = queue;
  useAddress('queue', current?.id ?? sought?.id, { policy, only });
  const paused = useTypingGuard();
  useKeys({ j: () => queue.move(1), k: () => queue.move(-1) });

  const waiting = loaded.value?.waiting;
  const kinds = [
    ['', 'All'],
    ['held', `Held ${waiting ? count(waiting.held) : ''}`],
    ['drawn', `To label ${waiting ? count(waiting.drawn) : ''}`],
  ] as const;
  return (
    <>
      <Heading title="Review queue">
        <PolicyFilter names={policies} value={policy} onChange={setPolicy} />
        <Segments<string> label="Show" value={only} options={kinds} onChange={setOnly} />
        <Shortcuts />
      </Heading>
      <p class="paused notice info" role="status">
        {paused && 'You are typing outside a field, so the keys are paused for a moment.'}
      </p>
      {sought ? (
        <Sought queue={queue} />
      ) : (
        <Awaiting what="the queue" loaded={loaded}>
          {({ next }) =>
            items.length === 0 && !next ? (
              <NothingWaits filtered={policy !== '' || only !== ''} />
            ) : (
              <div class="queue">
                <WaitingList
                  items={items}
                  current={current}
                  reviewer={reviewer}
                  onChoose={queue.choose}
                  onMore={next ? loaded.more : undefined}
                />
                {current ? (
                  <Case
                    key={current.id}
                    item={current}
                    reviewer={reviewer}
                    listed={queue.listed}
                    takeFocus={queue.chosen}
                    onDone={queue.finish}
                  />
                ) : queue.allTaken ? (
                  <Empty title="Colleagues have the rest open">
                    <p>The next free answer opens here by itself. You can also choose one from the list.</p>
                  </Empty>
                ) : (
                  <Loading>Opening the next answer…</Loading>
                )}
              </div>
            )
          }
        </Awaiting>
      )}
    </>
  );
}

/** A link to one item never opens another in its place. */
function Sought({ queue: { sought, seekAgain } }: { queue: Queue }): VNode {
  if (!sought?.error) return <Loading>Loading the answer…</Loading>;
  const gone = sought.error.status === 404;
  return (
    <Empty title={gone ? 'This answer was not found' : 'Could not load this answer'}>
      <p role="alert">{gone ? 'Its run has been deleted, or it was never held or drawn.' : sought.error.message}</p>
      {!gone && (
        <button type="button" onClick={seekAgain}>
          Try again
        </button>
      )}
      <a href={linkTo('queue')}>Go to the queue</a>
    </Empty>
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
