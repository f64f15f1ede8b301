import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ReviewItem } from '../api/calls.js';
import { ago } from '../format.js';
import { Written } from '../parts/labels.js';
import { Notice } from '../parts/states.js';
import { decidedAs, subjectOf } from '../wording.js';
import { useKeys } from './keys.js';
import type { Decision } from './use-decision.js';

type Choice = 'approve' | 'reject';

interface DecisionBarProps {
  readonly item: ReviewItem;
  readonly edited: boolean;
  readonly note: string;
  readonly decision: Decision;
  onNote(text: string): void;
  /** Absent if the item cannot be edited. */
  onEdit?(): void;
  onDecide(choice: Choice): void;
  onLeave(): void;
}

export function DecisionBar(props: DecisionBarProps): VNode {
  const { item, edited, note, decision, onNote, onEdit, onDecide, onLeave } = props;
  const { closed, refusal, ready } = decision;
  const bar = useRef<HTMLElement>(null);
  const [armed, setArmed] = useState<Choice>();
  const focus = (selector: string): void => bar.current?.querySelector<HTMLElement>(selector)?.focus();
  // No single key decides: it only moves to the button.
  const arm = (choice: Choice) => (): void => {
    focus(`[value=${choice}]`);
    setArmed(choice);
  };
  useKeys({ a: arm('approve'), r: arm('reject'), n: () => focus('input') });
  useLayoutEffect(() => {
    if (refusal) bar.current?.scrollIntoView({ block: 'nearest' });
  }, [refusal]);
  // The button that had the focus is gone. Someone who is still typing keeps theirs.
  useLayoutEffect(() => void (closed && refusal && document.activeElement === document.body && focus('.primary')));

  function press(event: KeyboardEvent): void {
    if (event.repeat) event.preventDefault();
    // After a shortcut, Space is someone scrolling on.
    if (event.key !== ' ' || !armed) return;
    event.preventDefault();
    onLeave();
  }
  const button = (choice: Choice, label: string, key: string): VNode => (
    <button
      type="button"
      key={choice}
      value={choice}
      class={choice === 'reject' ? 'danger' : item.held ? 'primary' : undefined}
      aria-disabled={!ready}
      aria-keyshortcuts={key}
      onKeyDown={press}
      onBlur={() => setArmed(undefined)}
      onClick={({ detail }) => (detail <= 1 ? onDecide(choice) : decision.waitForReading())}
    >
      {label} <kbd>{armed === choice ? '↵' : key}</kbd>
    </button>
  );
  return (
    <section class="card decision" aria-label="Decision" ref={bar}>
      {closed ? (
        <Closed {...props} />
      ) : (
        refusal && (
          <Notice tone="bad" title={refusal.title} alert>
            {refusal.message} {edited && refusal.title === 'Not saved.' && 'Your edit is kept.'}
          </Notice>
        )
      )}
      <div class="row">
        {/* It stays when the item closes, or the rest of a note would be typed into the page. */}
        <input
          key="note"
          aria-label="Note"
          placeholder="Note for other reviewers (optional)"
          dir="auto"
          maxLength={10_000}
          value={note}
          onInput={(event) => onNote(event.currentTarget.value)}
          onKeyDown={({ key, isComposing }) => !isComposing && key === 'Escape' && onLeave()}
        />
        {closed ? (
          <button type="button" key="on" class="primary" onClick={decision.dismiss}>
            Go on
          </button>
        ) : (
          <>
            {button('reject', item.held ? 'Reject' : 'Bad answer', 'R')}
            {onEdit && (
              <button type="button" aria-keyshortcuts="E" onClick={onEdit}>
                Edit <kbd>E</kbd>
              </button>
            )}
            {button('approve', item.held ? (edited ? 'Approve edit' : 'Approve') : 'Good answer', 'A')}
          </>
        )}
      </div>
    </section>
  );
}

function Closed({ item, decision: { closed, refusal }, edited }: DecisionBarProps): VNode {
  if (typeof closed !== 'object') {
    return (
      <Notice tone="unsure" title="This run has been deleted." alert>
        There is nothing left to decide.
      </Notice>
    );
  }
  const title = closed.expired
    ? 'Its time ran out.'
    : `${closed.reviewer} ${item.review ? 'has decided this' : 'decided first'}.`;
  return (
    <Notice tone="unsure" title={title} alert>
      The {subjectOf(item)} was {decidedAs(closed)} {ago(closed.decidedAt)}, and that stands.{' '}
      {refusal && 'Your decision was not saved.'} {edited && 'Your edit is still above, to copy.'}
      {closed.note && <Written>Note: {closed.note}</Written>}
    </Notice>
  );
}
