import type { Ref, VNode } from 'preact';

interface EditorProps {
  readonly field: Ref<HTMLTextAreaElement>;
  readonly text: string;
  onInput(text: string): void;
  onApprove(): void;
  onLeave(): void;
  onDiscard(): void;
}

export function Editor({ field, text, onInput, onApprove, onLeave, onDiscard }: EditorProps): VNode {
  function press(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (event.key === 'Escape') onLeave();
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !event.repeat) onApprove();
  }
  return (
    <>
      <h3 id="edit-title">Your edit</h3>
      <textarea
        ref={field}
        rows={5}
        dir="auto"
        value={text}
        aria-labelledby="edit-title"
        aria-describedby="edit-hint"
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={press}
      />
      <div class="row">
        <p class="note" id="edit-hint">
          <kbd>Ctrl+Enter</kbd> approves it. It is sent as written, if it passes the rules.
        </p>
        <button type="button" class="far" onClick={onDiscard}>
          Discard edit
        </button>
      </div>
    </>
  );
}
