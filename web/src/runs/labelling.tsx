import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { labelRun, type RunRecord } from '../api/calls.js';
import { toApiError } from '../api/request.js';
import { Time } from '../parts/labels.js';
import { Notice } from '../parts/states.js';
import { forgetUnsent, useUnsent } from '../queue/unsent.js';

const LABELS = { pass: ['Good', 'good'], fail: ['Bad', 'bad'] } as const;

function promptFor({ kind, status, served, drafts }: RunRecord): [question: string, subject: string] {
  if (kind === 'action' || status === 'TOOL_CALLS') return ['Was this the right call to make?', 'call'];
  if (served) return ['Was this answer fit to send?', 'answer'];
  return drafts.length > 0
    ? ['Was the last draft fit to send?', 'answer']
    : ['Was it right to give no answer?', 'outcome'];
}

/** The labels that a run has been given, and a way to add one. */
export function Labelling({ run, onSaved }: { run: RunRecord; onSaved(): void }): VNode {
  const { id, labels } = run;
  const [question, subject] = promptFor(run);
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
      <h2>{question}</h2>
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
          Bad {subject}
        </button>
        <button type="button" aria-disabled={state.busy} onClick={() => give('pass')}>
          Good {subject}
        </button>
      </div>
      <p class="note">
        <strong role="status">{state.saved}</strong> A label sends nothing, and a later one corrects it. It does not
        count as a random draw.
      </p>
    </section>
  );
}
