import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Brand } from './parts/brand.js';
import { Notice } from './parts/states.js';

export function SignIn({ problem, onKey }: { problem?: string; onKey(key: string): void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    document.title = 'Sign in · Veridict';
    field.current?.focus();
  }, []);
  function submit(event: Event): void {
    event.preventDefault();
    onKey(field.current?.value.trim() ?? '');
  }
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <Brand />
        <h1>Sign in to review</h1>
        {problem && (
          <Notice tone="bad" title="Not signed in." alert>
            {problem}
          </Notice>
        )}
        <div class="field">
          <label for="key">Reviewer key</label>
          {/* It has no name, so that no submission of the form could put it into a URL. */}
          <input
            id="key"
            ref={field}
            type="password"
            autocomplete="current-password"
            aria-describedby="key-hint"
            pattern="\s*[!-~]+\s*"
            title="A key has only ASCII letters, digits and signs, and no spaces."
            required
          />
          <p class="note" id="key-hint">
            The part after your name in the server's <code>VERIDICT_REVIEWER_KEYS</code>. It is kept in this tab alone.
          </p>
        </div>
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
