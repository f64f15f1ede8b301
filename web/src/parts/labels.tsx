import type { ComponentChildren, VNode } from 'preact';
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
