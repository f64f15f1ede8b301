import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { STATUSES } from '../wording.js';
import type { Reading } from './marked.js';

/** Each doubt with its reason. Choosing one lights up its words in the answer and its passage in the evidence. */
export function Doubts({ reading: { claims, active, choose } }: { reading: Reading }): VNode {
  const doubts = claims.filter(({ number }) => number !== undefined);
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    list.current?.querySelector('[aria-pressed=true]')?.scrollIntoView({ block: 'nearest' });
  }, [active?.number]);
  return (
    <ol class="doubts" ref={list}>
      {doubts.map((claim) => {
        const { number, judge, preferred, check, place } = claim;
        const label = check.code?.replaceAll('_', ' ') ?? (check.name === judge ? undefined : check.name);
        return (
          <li key={number}>
            <button type="button" aria-pressed={claim === active} onClick={() => choose(claim)}>
              <span class="number">{number}</span>
              <span>
                <span class="about">
                  <b>{judge}</b>
                  {preferred && ' · only preferred'}
                  {label && ` · ${label}`}
                  {check.status !== 'FAIL' && ` · ${STATUSES[check.status][0].toLowerCase()}`}
                  {place && <span class="cites">{place.source.title} →</span>}
                </span>
                <span class="written">{check.reasoning}</span>
                {check.passage && !place && <q class="written note">{check.passage.text}</q>}
                {place && claim === active && (
                  <q class="written note beneath">{place.source.text.slice(place.start, place.end)}</q>
                )}
              </span>
            </button>
          </li>
        );
      })}
    </ol>
  );
}
