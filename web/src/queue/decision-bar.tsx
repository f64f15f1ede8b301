import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { ago } from '../format.js';
import { Written } from '../parts/labels.js';
import { Notice } from '../parts/states.js';
import { deedOf } from '../wording.js';
import type { Decision } from './use-decision.js';
import { useKeys } from './use-keys.js';

type Choice = 'approve' | 'reject';

interface DecisionBarProps {
  readonly held: boolean;
  readonly edited: boolean;
  readonly note: string;
  readonly decision: Decision;
  onNote(text: string): void;
  onEdit(): void;
  onSend(choice: Choice): void;
  onLeave(): void;
}

export function DecisionBar(props: DecisionBarProps): VNode {
  const { held, edited, note, decision, onNote, onEdit, onSend, onLeave } = props;
  const bar = useRef<HTMLElement>(null);
  const [armed, setArmed] = useState<Choice>();
  const focus = (selector: string) => (): void => bar.current?.querySelector<HTMLElement>(selector)?.focus();
  // A decision cannot be undone, so its key only moves to the button.
  useKeys({ a: focus('[value=approve]'), r: focus('[value=reject]'), n: focus('input') });
  useLayoutEffect(() => {
    if (decision.refusal) bar.current?.scrollIntoView({ block: 'nearest' });
  }, [decision.refusal]);
  if (decision.closed) return <Closed decision={decision} edited={edited} />;

  const button = (choice: Choice, label: string, key: string): VNode => (
    <button
      type="button"
      value={choice}
      class={choice === 'reject' ? 'danger' : held ? 'primary' : undefined}
      aria-disabled={decision.busy}
      aria-keyshortcuts={key}
      onFocus={({ currentTarget }) => setArmed(currentTarget.matches(':focus-visible') ? choice : undefined)}
      onBlur={() => setArmed(undefined)}
      // The second half of a double click would fall on the next item.
      onClick={({ detail }) => detail <= 1 && onSend(choice)}
    >
      {label} <kbd>{armed === choice ? '↵' : key}</kbd>
    </button>
  );
  return (
    <section class="card decision" aria-label="Decision" ref={bar}>
      {decision.refusal && (
        <Notice tone="bad" title={decision.refusal.status === 0 ? 'No reply.' : 'Not saved.'} alert>
          {decision.refusal.message} {edited && 'Your edit is kept.'}
        </Notice>
      )}
      <div class="row">
        <input
          aria-label="Note"
          placeholder="Note for other reviewers (optional)"
          dir="auto"
          maxLength={10_000}
          value={note}
          onInput={(event) => onNote(event.currentTarget.value)}
          onKeyDown={({ key, isComposing }) => !isComposing && (key === 'Escape' || key === 'Enter') && onLeave()}
        />
        {button('reject', held ? 'Reject' : 'Bad answer', 'R')}
        {held && (
          <button type="button" aria-keyshortcuts="E" onClick={onEdit}>
            Edit <kbd>E</kbd>
          </button>
        )}
        {button('approve', held ? (edited ? 'Approve edit' : 'Approve') : 'Good answer', 'A')}
      </div>
    </section>
  );
}

function Closed({
  decision: { closed, refusal, dismiss },
  edited,
}: Pick<DecisionBarProps, 'decision' | 'edited'>): VNode {
  const next = useRef<HTMLButtonElement>(null);
  // The button that had the focus is gone. Someone who is still typing keeps theirs.
  useLayoutEffect(() => void (document.activeElement === document.body && next.current?.focus()), []);
  return (
    <section class="card decision" aria-label="Decision">
      {typeof closed === 'object' ? (
        <Notice tone="unsure" title={`${closed.reviewer} decided first.`} alert>
          The answer was {deedOf(closed)} {ago(closed.decidedAt)}, and that stands.{' '}
          {refusal && 'Your decision was not saved.'} {edited && 'Your edit is still above, to copy.'}
          {closed.note && <Written>Note: {closed.note}</Written>}
        </Notice>
      ) : (
        <Notice tone="unsure" title="This run has been deleted." alert>
          There is nothing left to decide.
        </Notice>
      )}
      <div class="row">
        <button type="button" class="primary far" ref={next} onClick={dismiss}>
          Go on
        </button>
      </div>
    </section>
  );
}
