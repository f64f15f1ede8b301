import type { ComponentChildren, Ref, VNode } from 'preact';
import { ago, dateTime } from '../format.js';
import { STATUSES } from '../wording.js';

export function Pill({ status }: { status: keyof typeof STATUSES }): VNode {
  const [label, tone] = STATUSES[status];
  return <span class={`pill ${tone}`}>{label}</span>;
}

export function Time({ at }: { at: string }): VNode {
  return (
    <time dateTime={at} title={dateTime(at)}>
      {ago(at)}
    </time>
  );
}

/** What a customer, a model or a reviewer wrote, with its line breaks and in its own direction. */
export function Written({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="written" dir="auto">
      {children}
    </p>
  );
}

const LONGEST_HEADING = 200;

/** A short question is the heading. A long one is read as text, under a heading that says what it is. */
export function Question({ text, heading }: { text: string; heading?: Ref<HTMLHeadingElement> }): VNode {
  const long = text.length > LONGEST_HEADING || text.split('\n').length > 3;
  return (
    <>
      <h2 id="question" class={long ? undefined : 'question written'} dir="auto" tabIndex={-1} ref={heading}>
        {long ? 'Question' : text}
      </h2>
      {long && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must be able to reach it
        <p class="written long-question" dir="auto" tabIndex={0}>
          {text}
        </p>
      )}
    </>
  );
}
