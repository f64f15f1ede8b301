import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunRecord } from '../api/calls.js';
import { Doubts } from '../claims/doubts.js';
import { Evidence } from '../claims/evidence.js';
import { Marked } from '../claims/marked.js';
import { useReading } from '../claims/use-reading.js';
import { Segments } from '../parts/controls.js';
import { Pill } from '../parts/labels.js';
import { Verdicts } from '../parts/verdicts.js';
import { MASKED } from '../wording.js';
import { Changes } from './changes.js';

type Draft = RunRecord['drafts'][number];

interface AttemptProps {
  readonly draft: Draft;
  readonly before?: Draft;
  readonly run: RunRecord;
}

const TEXTS = [
  ['changes', 'Changes'],
  ['draft', 'Draft'],
] as const;

const SIDES = [
  ['verdicts', 'Verdicts'],
  ['evidence', 'Evidence'],
] as const;

export function Attempt({ draft: current, before, run: { request, served, verdict } }: AttemptProps): VNode {
  const { attempt, draft, judgments, evaluation, score, masked } = current;
  const [text, setText] = useState<(typeof TEXTS)[number][0]>('changes');
  const [side, setSide] = useState<(typeof SIDES)[number][0]>('verdicts');
  const own = useReading(draft, judgments, request);
  const reading: typeof own = {
    ...own,
    choose(claim) {
      own.choose(claim);
      setText('draft');
      if (claim.place) setSide('evidence');
    },
  };
  return (
    <section class="card pair attempt" aria-label={`Attempt ${attempt}`}>
      <div class="stack answer">
        <div class="row">
          <h2>Attempt {attempt}</h2>
          <Pill status={evaluation?.decision ?? 'ERROR'} />
          {served?.attempt === attempt && <span class="pill info">Served</span>}
          {score !== null && <span class="note">score {score.toFixed(2)}</span>}
          <div class="far">{before && <Segments label="Text" value={text} options={TEXTS} onChange={setText} />}</div>
        </div>
        {before && text === 'changes' ? (
          <Changes before={before.draft} after={draft} />
        ) : (
          <Marked text={draft} reading={reading} stretchOf={({ span }) => span} />
        )}
        {masked && <p class="note">{MASKED}</p>}
        {/* An outage is no doubt about the draft, and the outcome has told of it. */}
        <Doubts reading={{ ...reading, claims: reading.claims.filter(({ check }) => check.status !== 'ERROR') }} />
      </div>
      <div class="stack">
        <div class="row">
          <Segments label="Beside the draft" value={side} options={SIDES} onChange={setSide} />
        </div>
        {side === 'verdicts' ? (
          <Verdicts judgments={judgments} told={verdict?.message} />
        ) : (
          <Evidence reading={reading} />
        )}
      </div>
    </section>
  );
}
