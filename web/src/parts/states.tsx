import type { ComponentChildren, VNode } from 'preact';
import type { Loaded } from '../api/use-load.js';
import type { Tone } from '../wording.js';

interface Titled {
  readonly title: string;
  readonly children?: ComponentChildren;
}

export function Empty({ title, children }: Titled): VNode {
  return (
    <section class="card empty">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Notice({ tone, title, alert, children }: Titled & { tone: Tone; alert?: boolean }): VNode {
  return (
    <div class={`notice ${tone}`} role={alert ? 'alert' : undefined}>
      <strong>{title}</strong> {children}
    </div>
  );
}

interface AwaitedProps<Value> {
  /** For messages, such as "the queue". */
  readonly what: string;
  readonly loaded: Loaded<Value>;
  readonly children: (value: Value) => ComponentChildren;
}

/** Shows what was loaded, or that it is loading, or why it could not be. */
export function Awaiting<Value>({ what, loaded: { value, error, reload }, children }: AwaitedProps<Value>): VNode {
  const retry = (
    <button type="button" onClick={reload}>
      Try again
    </button>
  );
  if (value !== undefined) {
    return (
      <>
        {error && (
          <Notice tone="unsure" title="This may be out of date." alert>
            {error.message} {retry}
          </Notice>
        )}
        {children(value)}
      </>
    );
  }
  if (error) {
    return (
      <Empty title={`Could not load ${what}`}>
        <p role="alert">{error.message}</p>
        {retry}
      </Empty>
    );
  }
  return <Loading>Loading {what}…</Loading>;
}

export function Loading({ children }: { children: ComponentChildren }): VNode {
  return (
    <div class="card empty loading" role="status">
      <span class="spinner" />
      <p>{children}</p>
    </div>
  );
}
