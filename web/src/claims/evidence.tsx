import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { Context, Message } from '../../../src/core/context.js';
import { counted } from '../format.js';
import { Written } from '../parts/labels.js';
import { Marked } from './marked.js';
import type { DraftReading } from './use-reading.js';

export function Evidence({ reading }: { reading: DraftReading }): VNode {
  const panel = useRef<HTMLElement>(null);
  const { sources, claims, active } = reading;
  const chosen = active && claims.indexOf(active);
  useEffect(() => {
    // Only the panel scrolls. On a phone it lies below the reason, which must stay in view.
    const [box, mark] = [panel.current, panel.current?.querySelector('.active')];
    if (!box || !mark) return;
    box.scrollTop += mark.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
  }, [chosen]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must be able to reach it
    <section class="card evidence" aria-label="Evidence" tabIndex={0} ref={panel}>
      <h3>Evidence</h3>
      {sources.length === 0 && <p class="note">The request came with no evidence, so nothing here backs it.</p>}
      {sources.map((source, index) => (
        <div key={index} class={source.call ? 'source call' : 'source'}>
          <h4>
            {source.title}{' '}
            {source.call && (
              <span class={`pill ${source.call.ok ? 'good' : 'bad'}`}>
                {source.call.ok ? 'Tool call succeeded' : 'Tool call failed'}
              </span>
            )}
          </h4>
          {source.call?.arguments && <p class="written note arguments">{source.call.arguments}</p>}
          <Marked
            text={source.text}
            reading={reading}
            stretchOf={({ place }) => (place?.source === source ? place : undefined)}
          />
        </div>
      ))}
    </section>
  );
}

export function Conversation({ messages = [] }: { messages?: readonly Message[] }): VNode | null {
  if (messages.length === 0) return null;
  return (
    <details class="fold">
      <summary>Conversation, {counted(messages.length, 'message')}</summary>
      <Turns messages={messages} />
    </details>
  );
}

/** The conversation that led to a call. It opens at its end, and scrolls by itself so that the call stays in view. */
export function LeadUp({ input, messages = [] }: Pick<Context, 'input' | 'messages'>): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.scrollTo(0, box.current.scrollHeight), []);
  const isApart = input && !messages.some(({ content }) => content === input);
  const turns = isApart ? [...messages, { role: 'user', content: input }] : messages;
  return (
    <section class="card" aria-label="Conversation">
      <h3>Conversation, {counted(turns.length, 'message')}</h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must be able to reach it */}
      <div class="lead-up" tabIndex={0} ref={box} hidden={turns.length === 0}>
        <Turns messages={turns} />
      </div>
    </section>
  );
}

function Turns({ messages }: { messages: readonly Message[] }): VNode {
  return (
    <ol class="turns">
      {messages.map(({ role, content }, index) => (
        <li key={index}>
          <h4>{role}</h4>
          <Written>{content}</Written>
        </li>
      ))}
    </ol>
  );
}
