import { diffWordsWithSpace } from 'diff';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Written } from '../parts/labels.js';
import { joinChanges } from './join-changes.js';

/** Past this many changed words, comparing is slow and its result unreadable. */
const MOST_CHANGES = 1500;

/** The later text, with the words that were removed from the earlier one and those that were added. */
export function Changes({ before, after }: { before: string; after: string }): VNode {
  const parts = useMemo(() => {
    const whole = [
      { value: before, added: false, removed: true },
      { value: after, added: true, removed: false },
    ];
    return joinChanges(diffWordsWithSpace(before, after, { maxEditLength: MOST_CHANGES }) ?? whole);
  }, [before, after]);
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
