import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { getRun, type RunRecord } from '../api/calls.js';
import { REFRESH_MS, useLoad } from '../api/use-load.js';
import { Conversation } from '../claims/evidence.js';
import { outline } from '../claims/sources.js';
import { count, counted, dateTime, duration, tokensOf } from '../format.js';
import { Call } from '../parts/call.js';
import { Heading } from '../parts/controls.js';
import { Pill, Question, Time, Written } from '../parts/labels.js';
import { Awaiting, Notice } from '../parts/states.js';
import { Verdicts } from '../parts/verdicts.js';
import { linkTo, useKeptScroll } from '../route.js';
import { CALL_STATES, decidedAs, questionOf, REASONS, STATUSES } from '../wording.js';
import { Attempt } from './attempt.js';
import { Changes } from './changes.js';
import { Labelling } from './labelling.js';

export function RunView({ id }: { id: string }): VNode {
  return (
    <>
      <Heading title="Run">
        <a href={linkTo('runs')}>All runs</a>
      </Heading>
      <RunDetails id={id} />
    </>
  );
}

/** With `reveal`, the outcome is scrolled into view once it is there. */
export function RunDetails({ id, reveal }: { id: string; reveal?: boolean }): VNode {
  const loaded = useLoad(id, () => getRun(id), REFRESH_MS);
  const outcome = useRef<HTMLElement>(null);
  const ready = loaded.value !== undefined;
  useKeptScroll(ready && !reveal);
  useEffect(() => {
    if (reveal)
      outcome.current?.scrollIntoView({ block: outcome.current.offsetHeight > innerHeight ? 'start' : 'nearest' });
  }, [ready]);
  return (
    <Awaiting what="the run" loaded={loaded}>
      {(run) => {
        // The one draft of a checked call is that call.
        const drafts = run.kind === 'action' ? [] : run.drafts;
        return (
          <>
            <section class="card" aria-label="Outcome" ref={outcome}>
              <Question text={questionOf(run.request)} />
              <Ending run={run} />
              <Served run={run} />
              {!run.served && run.outcome?.fallback && (
                <p class="note written">The policy's message in place of an answer: {run.outcome.fallback}</p>
              )}
              {run.outcome?.toolCalls?.map((call, index) => (
                <Call key={index} action={call} />
              ))}
              <Conversation messages={run.request.messages} />
              <Facts run={run} />
              <Metadata metadata={run.request.metadata} />
            </section>
            {run.outcome && <Labelling run={run} onSaved={loaded.reload} />}
            {run.requestJudgments && (
              <section class="card" aria-label="Request">
                <h2>The request, judged before any draft</h2>
                <Verdicts judgments={run.requestJudgments} told={run.verdict?.message} />
              </section>
            )}
            {run.actions.map((action) => (
              <CheckedCall key={action.id} action={action} />
            ))}
            {drafts.map((draft, index) => (
              <Attempt key={draft.attempt} draft={draft} before={drafts[index - 1]} run={run} />
            ))}
            <Reviews run={run} />
          </>
        );
      }}
    </Awaiting>
  );
}

function Ending({ run: { id, kind, status, verdict, reviews, actions } }: { run: RunRecord }): VNode {
  const [label, tone] = STATUSES[status];
  const settled = reviews.find(({ held }) => held);
  const judged = verdict ? (verdict.message ?? REASONS[verdict.reason]) : 'It has no outcome yet.';
  if (kind === 'shadow' && status !== 'TOOL_CALLS') {
    return (
      <Notice tone={tone} title={status === 'ACCEPTED' ? 'Shadow: passed.' : 'Shadow: not passed.'}>
        {judged} In shadow mode the verdict stops nothing.
      </Notice>
    );
  }
  const [own] = kind === 'action' ? actions : [];
  if (own) {
    const [state, stateTone] = CALL_STATES[own.state];
    return (
      <Notice tone={stateTone} title={`${state}.`}>
        This tool call was checked before it ran.
      </Notice>
    );
  }
  if (status === 'HUMAN_REVIEW' && actions.some(({ expiresAt }) => expiresAt)) {
    return (
      <Notice tone={tone} title="Paused.">
        It stopped at a tool call that needs a person's approval.
      </Notice>
    );
  }
  return (
    <Notice tone={tone} title={`${label}.`}>
      {settled ? `It was held, then ${decidedAs(settled)} by ${settled.reviewer}.` : judged}{' '}
      {status === 'HUMAN_REVIEW' && <a href={linkTo('queue', id)}>Review it</a>}
    </Notice>
  );
}

function Served({ run: { kind, served, outcome } }: { run: RunRecord }): VNode | null {
  if (!served && outcome?.released) {
    return (
      <div class="answer field">
        <h3>Shown before it stopped</h3>
        <Written>{outcome.released}</Written>
      </div>
    );
  }
  if (!served)
    return kind === 'shadow' && outcome && !outcome.toolCalls ? <p class="note">The customer got no answer.</p> : null;
  const source = served.attempt === undefined ? "a reviewer's edit" : `attempt ${served.attempt}`;
  return (
    <div class="answer field">
      <h3>
        {served.by === 'shadow' ? 'What the customer got' : 'Accepted answer'} · {source}
      </h3>
      <Written>{served.text}</Written>
    </div>
  );
}

function Facts({ run }: { run: RunRecord }): VNode {
  const { outcome, usage, webhooks, instructions } = run;
  const hooks = webhooks.map(({ status, tries, problem }) =>
    [status, tries > 1 && `after ${count(tries)} tries`, status !== 'delivered' && problem && `(${problem})`]
      .filter(Boolean)
      .join(' '),
  );
  const facts = {
    Started: dateTime(run.createdAt),
    Policy: run.policy,
    Version: run.version && <a href={linkTo('runs', undefined, { version: run.version })}>{run.version}</a>,
    Caller: run.owner,
    [run.kind === 'submitted' ? 'Submitted, written by' : 'Generator']: run.generator,
    Cost: outcome && `${duration(run.durationMs)}, ${counted(tokensOf(usage), 'token')}`,
    Models: run.models.join(', ') + (outcome?.selfJudged ? ' (the generator judged itself)' : ''),
    Webhooks: hooks.join('; '),
    Run: run.id,
    'Policy fingerprint': run.fingerprint,
  };
  return (
    <>
      {instructions && (
        <details class="fold">
          <summary>The generator's instructions</summary>
          <Written>{instructions}</Written>
        </details>
      )}
      <dl class="facts">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt class="note">{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </>
  );
}

function flattened(value: unknown, name: string): [string, unknown][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [[name, value]];
  return Object.entries(value).flatMap(([key, inner]) => flattened(inner, name === '' ? key : `${name}.${key}`));
}

/** A plain value links to the other runs that have it. */
function Metadata({ metadata = {} }: Pick<RunRecord['request'], 'metadata'>): VNode | null {
  const fields = flattened(metadata, '');
  if (fields.length === 0) return null;
  return (
    <section class="facts" aria-label="Metadata">
      <h3>Metadata</h3>
      <dl class="row">
        {fields.map(([name, value]) => (
          <div key={name}>
            <dt class="note">{name}</dt>
            <dd class="written" dir="auto">
              {typeof value === 'object' || String(value).length > 100 || value === '' ? (
                outline(value)
              ) : (
                <a href={linkTo('runs', undefined, { [`metadata.${name}`]: String(value) })}>{String(value)}</a>
              )}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function CheckedCall({ action }: { action: RunRecord['actions'][number] }): VNode {
  const { id, state, review, judgments, heldFor, spentAt } = action;
  const [label, tone] = CALL_STATES[state];
  return (
    <section class="card pair attempt" aria-label="Tool call">
      <div class="stack">
        <div class="row">
          <h2>Tool call</h2>
          <span class={`pill ${tone}`}>{label}</span>
          {state === 'held' && <a href={linkTo('queue', id)}>Review it</a>}
        </div>
        <Call {...action} />
        {review && !review.expired && (
          <p class="note written">
            It was {decidedAs(review)} by {review.reviewer} at {dateTime(review.decidedAt)}.{' '}
            {spentAt && `The approval was used at ${dateTime(spentAt)}.`} {review.note && `Note: ${review.note}`}
          </p>
        )}
      </div>
      {judgments.length > 0 ? (
        <Verdicts judgments={judgments} />
      ) : (
        <div class="stack">
          <div class="row">
            <h3>Reason</h3>
          </div>
          <Written>{heldFor || 'No judge objected.'}</Written>
        </div>
      )}
    </section>
  );
}

function Reviews({ run: { reviews, drafts } }: { run: RunRecord }): VNode {
  return (
    <>
      {reviews
        .filter(({ call }) => !call)
        .map((review) => (
          <section key={review.id} class="card answer" aria-label="Review">
            <div class="row">
              <h2>
                {review.attempt === 0 ? 'Request' : `Attempt ${review.attempt}`} {decidedAs(review)} by{' '}
                {review.reviewer}
              </h2>
              {review.held && <Pill status={review.decision === 'approve' ? 'ACCEPTED' : 'REJECTED'} />}
              <span class="note far">
                {review.corrected && 'Corrected by a later label · '}
                {review.drawn && 'Drawn at random · '}
                <Time at={review.decidedAt} />
              </span>
            </div>
            {review.response !== undefined && (
              <Changes
                before={drafts.find(({ attempt }) => attempt === review.attempt)?.draft ?? ''}
                after={review.response}
              />
            )}
            {review.note && <p class="note written">Note: {review.note}</p>}
          </section>
        ))}
    </>
  );
}
