import { useMemo, useState } from 'preact/hooks';
import type { Context } from '../../../src/core/context.js';
import type { Judgment } from '../../../src/core/judgment.js';
import { claimsOf } from './claims.js';
import type { Reading } from './marked.js';
import { type Source, sourcesOf } from './sources.js';

export interface DraftReading extends Reading {
  readonly sources: readonly Source[];
  /** Turns to the next claim, doubts first. */
  step(): void;
}

export function useReading(draft: string, judgments: readonly Judgment[], request: Context): DraftReading {
  const sources = useMemo(() => sourcesOf(request), [request]);
  const claims = useMemo(() => claimsOf(draft, judgments, sources), [draft, judgments, sources]);
  const [index, setIndex] = useState(-1);
  return {
    sources,
    claims,
    active: claims[index],
    choose: (claim) => setIndex(claims.indexOf(claim)),
    step: () => setIndex((before) => (before + 1) % Math.max(claims.length, 1)),
  };
}
