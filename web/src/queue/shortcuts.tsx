import { Fragment, type VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { useKeys } from './keys.js';

const KEYS = [
  [['J'], 'Next answer'],
  [['K'], 'Previous answer'],
  [['A', 'Enter'], 'Approve, or label as good'],
  [['R', 'Enter'], 'Reject, or label as bad'],
  [['U'], 'Undo the last decision, within five seconds'],
  [['E'], 'Edit the answer'],
  [['Ctrl+Enter'], 'Approve the edit that you are typing'],
  [['N'], 'Write a note'],
  [['C'], 'Next claim, with its passage'],
  [['Esc'], 'Leave a field, keeping its text'],
  [['?'], 'This list'],
] as const;

export function Shortcuts(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const open = (): void => dialog.current?.showModal();
  useKeys({ '?': open });
  return (
    <>
      <button type="button" class="shortcuts" aria-keyshortcuts="?" onClick={open}>
        Keys <kbd>?</kbd>
      </button>
      <dialog ref={dialog} aria-labelledby="keys-title">
        <div class="card">
          <div class="row">
            <h2 id="keys-title">Keyboard shortcuts</h2>
            <button type="button" class="far" onClick={() => dialog.current?.close()}>
              Close
            </button>
          </div>
          <dl class="keys">
            {KEYS.map(([[first, second], meaning]) => (
              <Fragment key={meaning}>
                <dt>
                  <kbd>{first}</kbd>
                  {second && (
                    <>
                      {' then '}
                      <kbd>{second}</kbd>
                    </>
                  )}
                </dt>
                <dd>{meaning}</dd>
              </Fragment>
            ))}
          </dl>
          <p class="note">No single key decides, and the keys pause while you type outside a field.</p>
        </div>
      </dialog>
    </>
  );
}
