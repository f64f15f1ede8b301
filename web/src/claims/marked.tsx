import type { VNode } from 'preact';
import { Written } from '../parts/labels.js';
import type { Claim } from './claims.js';
import { type Stretch, segmentsOf } from './segments.js';

/** The claims of one draft, and the one that is being looked at. */
export interface Reading {
  readonly claims: readonly Claim[];
  readonly active?: Claim;
  choose(claim: Claim): void;
}

interface MarkedProps {
  readonly text: string;
  readonly reading: Reading;
  readonly stretchOf: (claim: Claim) => Stretch | undefined;
}

/** A text with its claims marked. The numbers are drawn by the style sheet, so copying gives the text alone. */
export function Marked({ text, reading: { claims, active, choose }, stretchOf }: MarkedProps): VNode {
  const segments = segmentsOf(text, claims, stretchOf).map(({ start, end, text: part, items }) => {
    const doubts = items.filter(({ number }) => number !== undefined);
    const claim = doubts.at(-1) ?? items[0];
    if (!claim) return part;
    const Tag = doubts.length > 0 ? 'mark' : 'span';
    const kind = doubts.length > 0 ? 'doubt' : 'supported';
    const ending = doubts.filter((doubt) => stretchOf(doubt)?.end === end).map(({ number }) => number);
    return (
      <Tag
        key={start}
        class={`claim ${kind}${doubts.length > 1 ? ' deep' : ''}${active && items.includes(active) ? ' active' : ''}`}
        data-numbers={ending.join(', ') || undefined}
        title={claim.check.reasoning}
        onClick={() => choose(claim)}
      >
        {part}
      </Tag>
    );
  });
  return <Written>{segments}</Written>;
}
