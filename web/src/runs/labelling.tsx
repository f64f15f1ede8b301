import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { labelRun, type RunRecord } from '../api/calls.js';
import { toApiError } from '../api/request.js';
import { Time } from '../parts/labels.js';
import { Notice } from '../parts/states.js';
import { forgetUnsent, useUnsent } from '../queue/unsent.js';

const LABELS = { pass: ['Good', 'good'], fail: ['Bad', 'bad'] } as const;

/** The labels that a run has been given, and a way to add one. */
export function Labelling({ run: { id, labels, served }, onSaved }: { run: RunRecord; onSaved(): void }): VNode {
  const noteId = `${id} label`;
  const [{ note = '' }, change] = useUnsent(noteId);
  const [state, setState] = useState<{ busy?: boolean; saved?: string; problem?: string }>({});
  async function give(label: keyof typeof LABELS): Promise<void> {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await labelRun(id, { label, note: note.trim() || undefined });
      change({ note: '' });
      forgetUnsent(noteId);
      setState({ saved: `Labelled ${LABELS[label][1]}.` });
      onSaved();
    } catch (error) {
      setState({ problem: toApiError(error).message });
    }
  }
  return (
    <section class="card labelling" aria-label="Labels">
      <h2>{served ? 'Was this answer fit to send?' : 'Was the last draft fit to send?'}</h2>
      {labels.map(({ label, note: said, by, role, createdAt, stands }, index) => (
        <p key={index} class={stands ? undefined : 'note'}>
          <span class={`pill ${stands ? LABELS[label][1] : 'neutral'}`}>{LABELS[label][0]}</span> by {by}
          {role === 'caller' && ', the application'}, <Time at={createdAt} />
          {!stands && ', replaced'}
          {said && (
            <span class="written" dir="auto">
              {said}
            </span>
          )}
        </p>
      ))}
      {state.problem && (
        <Notice tone="bad" title="Not saved." alert>
          {state.problem}
        </Notice>
      )}
      <div class="row">
        <input
          aria-label="Note"
          placeholder="Note, such as the complaint (optional)"
          dir="auto"
          maxLength={10_000}
          value={note}
          onInput={(event) => change({ note: event.currentTarget.value })}
        />
        <button type="button" class="danger" aria-disabled={state.busy} onClick={() => give('fail')}>
          Bad answer
        </button>
        <button type="button" aria-disabled={state.busy} onClick={() => give('pass')}>
          Good answer
        </button>
      </div>
      <p class="note">
        <strong role="status">{state.saved}</strong> A label sends nothing, and a later one corrects it. This run was
        picked by hand, so the label goes into the data set and not into a certificate.
      </p>
    </section>
  );
}
