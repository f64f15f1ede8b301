import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Written } from '../parts/labels.js';
import { compare } from './compare.js';

/** The later text, with the words that were removed from the earlier one and those that were added. */
export function Changes({ before, after }: { before: string; after: string }): VNode {
  const parts = useMemo(() => compare(before, after), [before, after]);
  return (
    <>
      {before === after && <p class="note">Nothing changed.</p>}
      <Written>
        {parts.flatMap(({ removed, added, kept }, index) => [
          removed && <del key={`-${index}`}>{removed}</del>,
          added && <ins key={`+${index}`}>{added}</ins>,
          kept,
        ])}
      </Written>
    </>
  );
}
