import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { createRun } from '../api/calls.js';
import { toApiError } from '../api/request.js';
import { Heading, Select } from '../parts/controls.js';
import { Written } from '../parts/labels.js';
import { Notice } from '../parts/states.js';
import { RunDetails } from './run.js';

const EXAMPLE = {
  question: 'I bought a jacket three weeks ago. Can I still return it, and what does that cost?',
  information: 'Unworn items can be returned within 30 days of delivery.\n\nA return label costs $6.',
};

interface Tried {
  readonly form: typeof EXAMPLE;
  readonly policy?: string;
  readonly result: {
    readonly running?: boolean;
    /** What has been streamed of a run that has no outcome. */
    readonly text?: string;
    readonly id?: string;
    readonly problem?: string;
    readonly cancelled?: boolean;
  };
}

const UNTRIED: Tried = { form: { question: '', information: '' }, result: {} };

// Outside the component, so that Back finds the question and its run. Leaving cancels a run that is under way.
let tried = UNTRIED;

export function forgetTried(): void {
  tried = UNTRIED;
}

export function TryView({ policies }: { policies: readonly string[] }): VNode {
  const [form, setForm] = useState(tried.form);
  const [policy, setPolicy] = useState(tried.policy ?? policies[0] ?? '');
  const [result, setResult] = useState(tried.result);
  tried = { form, policy, result: result.running ? { text: result.text, cancelled: true } : result };
  const running = useRef<AbortController | undefined>(undefined);
  // Hanging up cancels the run's model calls.
  useEffect(() => () => running.current?.abort(), []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (result.running) return;
    running.current = new AbortController();
    const { signal } = running.current;
    setResult({ running: true });
    const evidence = form.information.split(/\n\s*\n/).filter((piece) => piece.trim() !== '');
    let text = '';
    function show(more: string): void {
      text += more;
      setResult({ running: true, text });
    }
    try {
      setResult({ id: await createRun({ policy, input: form.question, evidence }, show, signal) });
    } catch (error) {
      setResult(signal.aborted ? { text, cancelled: true } : { text, problem: toApiError(error).message });
    }
  }
  const field = (name: keyof typeof form, label: string, hint: string): VNode => (
    <div class="field">
      <label for={name}>{label}</label>
      <textarea
        id={name}
        rows={5}
        dir="auto"
        required={name === 'question'}
        aria-describedby={`${name}-hint`}
        value={form[name]}
        onInput={({ currentTarget: { value } }) => setForm((before) => ({ ...before, [name]: value }))}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
          key === 'Enter' && (ctrlKey || metaKey) && currentTarget.form?.requestSubmit()
        }
      />
      <p class="note" id={`${name}-hint`}>
        {hint}
      </p>
    </div>
  );
  return (
    <>
      <Heading title="Try a question" />
      <form class="card" onSubmit={submit}>
        <div class="pair">
          {field('question', 'Question', 'As a customer would ask it.')}
          {field('information', 'Evidence', 'What the answer may rely on. A blank line starts a new source.')}
        </div>
        <div class="row">
          <button type="submit" class="primary" aria-disabled={result.running}>
            Run
          </button>
          {policies.length > 1 && (
            <Select label="Policy" value={policy} options={policies.map((name) => [name, name])} onChange={setPolicy} />
          )}
          {result.running && (
            <button type="button" onClick={() => running.current?.abort()}>
              Cancel
            </button>
          )}
          {form.question === '' && form.information === '' && (
            <button type="button" onClick={() => setForm(EXAMPLE)}>
              Fill in an example
            </button>
          )}
          <p class="note far">This is a real run: it is stored, counted, and may be held.</p>
        </div>
      </form>
      {!result.id && result !== UNTRIED.result && <Progress {...result} />}
      <p class="unseen" role="status">
        {result.id && 'The run has ended. Its outcome follows.'}
      </p>
      {result.id && <RunDetails key={result.id} id={result.id} reveal={running.current !== undefined} />}
    </>
  );
}

/** A run that has no outcome: the text that has passed so far, and why no more has come. */
function Progress({ running, text, cancelled, problem }: Tried['result']): VNode {
  const card = useRef<HTMLElement>(null);
  useEffect(() => card.current?.scrollIntoView({ block: 'nearest' }), [running, Boolean(text)]);
  return (
    <section class="card answer" aria-label="Answer so far" ref={card}>
      {text && <h3>{running ? 'Verified so far' : 'Shown before it stopped'}</h3>}
      <div class="streamed" aria-live="polite" hidden={!text}>
        <Written>{text}</Written>
      </div>
      {running && (
        <div class="row" role="status">
          <span class="spinner" />
          <p class="note">
            {text ? (
              'Writing and checking the next sentence…'
            ) : (
              <>
                Writing and checking… Under <code>stream: sentences</code>, each sentence shows once it has passed.
              </>
            )}
          </p>
        </div>
      )}
      {cancelled && (
        <Notice tone="neutral" title="Cancelled." alert>
          The run was stopped before it had a whole answer.
        </Notice>
      )}
      {problem && (
        <Notice tone="bad" title={text ? 'The answer is not whole.' : 'No answer.'} alert>
          {problem}
        </Notice>
      )}
    </section>
  );
}
