import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Notice } from '../parts/states.js';
import { currentRoute, linkTo } from '../route.js';
import { decidedAs, subjectOf, titleOf } from '../wording.js';
import { useKeys } from './keys.js';
import { dismiss, mayPass, type Outgoing, send, UNDO_MS, undo, useOutbox } from './outbox.js';

const SAVED_SHOWN_MS = 6000;

/** The last decision, with a way to undo it, and every decision that could not be saved. */
export function Sent(): VNode {
  const outbox = useOutbox();
  const last = outbox.findLast(({ state }) => state !== 'failed');
  const [faded, setFaded] = useState<Outgoing>();
  useEffect(() => {
    const timer = last?.state === 'saved' ? setTimeout(() => setFaded(last), SAVED_SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [last]);
  const takeBack = last?.state === 'waiting' ? (): void => void (undo(last.key) && reopen(last)) : undefined;
  useKeys({ u: takeBack });
  return (
    <div class="sent">
      {outbox.map((entry) => entry.state === 'failed' && <Failure key={entry.key} entry={entry} />)}
      <div role="status">
        {last && last !== faded && (
          <div class="card toast" key={last.key}>
            <div class="row">
              <Progress entry={last} />
              {takeBack && (
                <button type="button" class="far" aria-keyshortcuts="U" onClick={takeBack}>
                  Undo <kbd>U</kbd>
                </button>
              )}
            </div>
            <p class="note excerpt" dir="auto">
              {titleOf(last.item)}
            </p>
            {takeBack && <span class="countdown" style={{ animationDuration: `${UNDO_MS}ms` }} />}
          </div>
        )}
      </div>
    </div>
  );
}

function Progress({ entry: { item, request, state } }: { entry: Outgoing }): VNode {
  const decided = decidedAs({ held: item.held, ...request });
  if (state === 'sending') return <p>Saving…</p>;
  if (state === 'waiting') return <p>About to be {decided}</p>;
  return (
    <p>
      Last {subjectOf(item)} {decided}. <a href={linkTo('runs', item.runId)}>See its run</a>
    </p>
  );
}

function Failure({ entry }: { entry: Outgoing }): VNode {
  const { key, item, error, rival } = entry;
  const unknown = error !== undefined && mayPass(error);
  return (
    <div class="card toast">
      <Notice tone="bad" title={unknown ? 'It may not have been saved.' : 'Your decision was not saved.'} alert>
        {rival ? `${rival.reviewer} decided first: it was ${decidedAs(rival)}.` : error?.message}
      </Notice>
      <p class="note excerpt" dir="auto">
        {titleOf(item)}
      </p>
      <div class="row">
        {unknown && (
          <button type="button" onClick={() => send(key)}>
            Send again
          </button>
        )}
        <button
          type="button"
          onClick={() => {
            dismiss(key);
            reopen(entry);
          }}
        >
          Open it
        </button>
        <button type="button" onClick={() => dismiss(key)}>
          Dismiss
        </button>
      </div>
    </div>
  );
}

function reopen({ item }: Outgoing): void {
  const { view, filters } = currentRoute();
  location.hash = linkTo('queue', item.id, view === 'queue' ? filters : {});
}
