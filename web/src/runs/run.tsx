import type { VNode } from 'preact';
import { getRun, type RunRecord } from '../api/calls.js';
import { REFRESH_MS, useLoad } from '../api/use-load.js';
import { Conversation } from '../claims/evidence.js';
import { count, counted, dateTime, duration, tokensOf } from '../format.js';
import { Heading } from '../parts/controls.js';
import { Pill, Time, Written } from '../parts/labels.js';
import { Awaiting, Notice } from '../parts/states.js';
import { linkTo } from '../route.js';
import { deedOf, questionOf, REASONS, STATUSES } from '../wording.js';
import { Attempt } from './attempt.js';
import { Changes } from './changes.js';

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

export function RunDetails({ id }: { id: string }): VNode {
  const loaded = useLoad(id, () => getRun(id), REFRESH_MS);
  return (
    <Awaiting what="the run" loaded={loaded}>
      {(run) => (
        <>
          <section class="card" aria-label="Outcome">
            <h2 class="question written" dir="auto">
              {questionOf(run.request)}
            </h2>
            <Ending run={run} />
            {run.outcome?.response && (
              <div class="answer field">
                <h3>Accepted answer</h3>
                <Written>{run.outcome.response}</Written>
              </div>
            )}
            <Conversation messages={run.request.messages} />
            <Facts run={run} />
          </section>
          {run.drafts.map((draft, index) => (
            <Attempt key={draft.attempt} draft={draft} before={run.drafts[index - 1]} request={run.request} />
          ))}
          <Reviews run={run} />
        </>
      )}
    </Awaiting>
  );
}

function Ending({ run: { id, kind, status, verdict, reviews } }: { run: RunRecord }): VNode {
  const [label, tone] = STATUSES[status];
  const settled = reviews.find(({ held }) => held);
  const judged = verdict ? (verdict.message ?? REASONS[verdict.reason]) : 'It has no outcome yet.';
  return (
    <Notice tone={tone} title={`${label}.`}>
      {settled ? `It was held, then ${deedOf(settled)} by ${settled.reviewer}.` : judged}{' '}
      {kind === 'shadow'
        ? 'In shadow mode the first draft was served, whatever its verdict.'
        : status === 'HUMAN_REVIEW' && <a href={linkTo('queue', id)}>Review it</a>}
    </Notice>
  );
}

function Facts({ run }: { run: RunRecord }): VNode {
  const { outcome, usage, webhooks } = run;
  const hooks = webhooks.map(({ status, tries, problem }) =>
    [status, tries > 1 && `after ${count(tries)} tries`, status !== 'delivered' && problem && `(${problem})`]
      .filter(Boolean)
      .join(' '),
  );
  const facts = {
    Started: dateTime(run.createdAt),
    Policy: run.policy,
    Caller: run.owner,
    Cost: outcome && `${duration(run.durationMs)}, ${counted(tokensOf(usage), 'token')}`,
    Models: run.models.join(', ') + (outcome?.selfJudged ? ' (the generator judged itself)' : ''),
    Webhooks: hooks.join('; '),
    Run: run.id,
    'Policy fingerprint': run.fingerprint,
  };
  return (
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
  );
}

function Reviews({ run: { reviews, drafts } }: { run: RunRecord }): VNode {
  return (
    <>
      {reviews.map((review) => (
        <section key={review.id} class="card answer" aria-label="Review">
          <div class="row">
            <h2>
              Attempt {review.attempt} {deedOf(review)} by {review.reviewer}
            </h2>
            {review.held && <Pill status={review.decision === 'approve' ? 'ACCEPTED' : 'REJECTED'} />}
            <span class="note far">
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
