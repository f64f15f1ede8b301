import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Judgment } from '../../../src/core/judgment.js';
import type { ReviewItem } from '../api/calls.js';
import { Doubts } from '../claims/doubts.js';
import { Conversation, Evidence } from '../claims/evidence.js';
import { Marked } from '../claims/marked.js';
import { useReading } from '../claims/use-reading.js';
import { Time } from '../parts/labels.js';
import { Notice } from '../parts/states.js';
import { Verdicts } from '../parts/verdicts.js';
import { linkTo } from '../route.js';
import { MASKED, questionOf, REASONS } from '../wording.js';
import { DecisionBar } from './decision-bar.js';
import { Editor } from './editor.js';
import { useUnsent } from './unsent.js';
import { type DecisionOptions, useDecision } from './use-decision.js';
import { useKeys } from './use-keys.js';

const NO_JUDGMENTS: readonly Judgment[] = [];

/** One item of the queue. Of a random draw it shows nothing that the judges said, nor how the run ended. */
export function Case({ takeFocus, ...options }: DecisionOptions & { takeFocus: boolean }): VNode {
  const { id, held, draft, request, masked } = options.item;
  const judgments = held ? options.item.judgments : NO_JUDGMENTS;
  const reading = useReading(draft, judgments, request);
  const decision = useDecision(options);
  const [{ edit, note = '' }, change] = useUnsent(id);
  const heading = useRef<HTMLHeadingElement>(null);
  const editor = useRef<HTMLTextAreaElement>(null);
  const leaveField = (): void => heading.current?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    if (!takeFocus) return;
    leaveField();
    scrollTo(0, 0);
  }, [takeFocus]);

  // A text area turns every line break into a line feed, which is no edit.
  const original = draft.replace(/\r\n?/g, '\n');
  const edited = edit !== undefined && edit !== original;
  function send(choice: 'approve' | 'reject'): void {
    const response = choice === 'approve' && edited ? edit : undefined;
    decision.send({ decision: choice, response, note: note.trim() || undefined });
  }
  // An edit that was left and come back to must not take the focus, or the next J would be typed into it.
  const asked = useRef(false);
  function startEdit(): void {
    asked.current = edit === undefined;
    if (edit === undefined) change({ edit: original });
    editor.current?.focus();
  }
  useLayoutEffect(() => void (asked.current && editor.current?.focus()), [edit === undefined]);
  const editable = held && !decision.closed;
  useKeys({ c: reading.step, e: editable ? startEdit : undefined, escape: leaveField });

  return (
    <article class="stack" aria-labelledby="question">
      <div class="card">
        <h2 id="question" class="question written" dir="auto" tabIndex={-1} ref={heading}>
          {questionOf(request)}
        </h2>
        <Origin item={options.item} />
        <Conversation messages={request.messages} />
      </div>
      <div class="pair">
        <section class="card answer" aria-label="Answer">
          {edit !== undefined && (
            <Editor
              field={editor}
              text={edit}
              onInput={(text) => change({ edit: text })}
              onApprove={() => send('approve')}
              onLeave={leaveField}
              onDiscard={() => {
                change({ edit: undefined });
                leaveField();
              }}
            />
          )}
          <h3>{edit === undefined ? 'Answer' : 'Original answer'}</h3>
          {draft === '' && <p class="note">The draft is empty.</p>}
          <Marked text={draft} reading={reading} stretchOf={({ span }) => span} />
          {masked && <p class="note">{MASKED} Approving it serves the masked text.</p>}
          <Doubts reading={reading} />
          {held && (
            <details class="fold">
              <summary>All verdicts</summary>
              <Verdicts judgments={judgments} />
            </details>
          )}
        </section>
        <Evidence reading={reading} />
      </div>
      <DecisionBar
        held={held}
        edited={edited}
        note={note}
        decision={decision}
        onNote={(text) => change({ note: text })}
        onEdit={startEdit}
        onSend={send}
        onLeave={leaveField}
      />
    </article>
  );
}

function Origin({ item: { held, reason, judgments, policy, owner, createdAt, runId } }: { item: ReviewItem }): VNode {
  const doubters = judgments.filter(({ status }) => status !== 'PASS').map(({ name }) => name);
  return (
    <>
      <p class="note">
        Policy {policy} · from {owner} · <Time at={createdAt} />
        {held && (
          <>
            {' · '}
            <a href={linkTo('runs', runId)}>All attempts</a>
          </>
        )}
      </p>
      {held ? (
        <Notice tone="unsure" title="Held.">
          {REASONS[reason]} {doubters.length > 0 && `Not passed: ${doubters.join(', ')}.`}
        </Notice>
      ) : (
        <Notice tone="info" title="Is this answer fit to send as it stands?">
          It was drawn at random. Your label measures the judges, so their verdict is hidden. Nothing is sent.
        </Notice>
      )}
    </>
  );
}
