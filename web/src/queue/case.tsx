import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Judgment } from '../../../src/core/judgment.js';
import type { ReviewItem } from '../api/calls.js';
import { Doubts } from '../claims/doubts.js';
import { Conversation, Evidence, LeadUp } from '../claims/evidence.js';
import { Marked } from '../claims/marked.js';
import { useReading } from '../claims/use-reading.js';
import { Call } from '../parts/call.js';
import { Question, Time, Written } from '../parts/labels.js';
import { Notice } from '../parts/states.js';
import { Verdicts } from '../parts/verdicts.js';
import { linkTo } from '../route.js';
import { MASKED, questionOf, REASONS } from '../wording.js';
import { DecisionBar } from './decision-bar.js';
import { Editor } from './editor.js';
import { pauseKeys, useKeys } from './keys.js';
import { useUnsent } from './unsent.js';
import { type DecisionOptions, useDecision } from './use-decision.js';

const NO_JUDGMENTS: readonly Judgment[] = [];

interface CaseProps extends DecisionOptions {
  readonly reviewer: string;
  readonly takeFocus: boolean;
}

/** One item of the queue. Of a random draw it shows nothing that the judges said, nor how the run ended. */
export function Case({ reviewer, takeFocus, ...options }: CaseProps): VNode {
  const { item } = options;
  const { id, held, draft, request, masked, action, released } = item;
  const judgments = held ? item.judgments : NO_JUDGMENTS;
  const reading = useReading(draft, judgments, request);
  const [{ edit, note = '' }, change] = useUnsent(id);
  const decision = useDecision(options, (served) => change({ edit: served }));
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
  function decide(choice: 'approve' | 'reject'): Promise<boolean> {
    const response = choice === 'approve' && edited ? edit : undefined;
    return decision.make({ decision: choice, response, note: note.trim() || undefined });
  }
  async function approveFromEditor(): Promise<void> {
    // What is typed from here on belongs neither to the edit nor to the next answer.
    leaveField();
    pauseKeys();
    if (await decide('approve')) return pauseKeys();
    editor.current?.focus({ preventScroll: true });
    pauseKeys(false);
  }
  // An edit that was left and come back to must not take the focus, or the next J would be typed into it.
  const asked = useRef(false);
  function startEdit(): void {
    asked.current = edit === undefined;
    if (edit === undefined) change({ edit: original });
    editor.current?.focus();
  }
  useLayoutEffect(() => void (asked.current && editor.current?.focus()), [edit === undefined]);
  const onEdit = held && !action && !decision.closed ? startEdit : undefined;
  useKeys({ c: reading.step, e: onEdit, escape: leaveField });

  return (
    <article class="stack" aria-labelledby="question">
      {decision.rival !== undefined && (
        <Notice
          tone="info"
          title={decision.rival === reviewer ? 'This is open in another tab.' : `${decision.rival} has this open.`}
          alert
        >
          The first decision stands.{' '}
          <button type="button" onClick={() => decision.renew(true)}>
            Take it over
          </button>
        </Notice>
      )}
      <div class="card">
        <Question text={action ? `May ${action.action.name} run?` : questionOf(request)} heading={heading} />
        <Origin item={item} />
        {!action && <Conversation messages={request.messages} />}
      </div>
      <div class="pair">
        <section class="card answer" aria-label={action ? 'Proposed call' : 'Answer'}>
          {edit !== undefined && (
            <Editor
              field={editor}
              text={edit}
              onInput={(text) => change({ edit: text })}
              onApprove={approveFromEditor}
              onLeave={leaveField}
              onDiscard={() => {
                change({ edit: undefined });
                leaveField();
              }}
            />
          )}
          {action ? (
            <>
              <h3>Proposed call</h3>
              <Call {...action} />
            </>
          ) : (
            <>
              <h3>{edit === undefined ? 'Answer' : 'Original answer'}</h3>
              {draft === '' && <p class="note">There is no draft. {held && 'Write an answer with Edit, or reject.'}</p>}
              <Marked text={draft} reading={reading} stretchOf={({ span }) => span} />
              {masked && <p class="note">{MASKED} An approval sends it as it stands here, unless you edit it.</p>}
            </>
          )}
          {released && (
            <Notice tone="info" title="The customer has already seen this much:">
              <Written>{released}</Written>
            </Notice>
          )}
          <Doubts reading={reading} />
          {held && judgments.length > 0 && (
            <details class="fold">
              <summary>All verdicts</summary>
              <Verdicts judgments={judgments} />
            </details>
          )}
        </section>
        {action ? (
          <div class="stack">
            <LeadUp {...request} />
            {reading.sources.length > 0 && <Evidence reading={reading} />}
          </div>
        ) : (
          <Evidence reading={reading} />
        )}
      </div>
      <DecisionBar
        item={item}
        edited={edited}
        note={note}
        decision={decision}
        onNote={(text) => change({ note: text })}
        onEdit={onEdit}
        onDecide={decide}
        onLeave={leaveField}
      />
    </article>
  );
}

function Origin({ item }: { item: ReviewItem }): VNode {
  const { held, policy, owner, createdAt, runId, action } = item;
  return (
    <>
      <p class="note">
        Policy {policy} · from {owner} · <Time at={createdAt} />
        {held && (
          <>
            {' · '}
            <a href={linkTo('runs', runId)}>{action ? 'Its run' : 'All attempts'}</a>
          </>
        )}
      </p>
      {held ? (
        <WhyHeld item={item} />
      ) : (
        <Notice tone="info" title="Is this answer fit to send as it stands?">
          It was drawn at random. Your label measures the judges, so their verdict is hidden. Nothing is sent.
        </Notice>
      )}
    </>
  );
}

function WhyHeld({ item: { reason, judgments, action, attempt } }: { item: ReviewItem }): VNode {
  const doubters = judgments.filter(({ status }) => status !== 'PASS').map(({ name }) => name);
  const title = action ? 'Held before it runs.' : attempt === 0 ? 'Held before an answer was written.' : 'Held.';
  return (
    <Notice tone="unsure" title={title}>
      {action && doubters.length === 0 ? action.heldFor : REASONS[reason]}{' '}
      {doubters.length > 0 && `Not passed: ${doubters.join(', ')}.`}
    </Notice>
  );
}
