import type { Judgment } from '../core/judgment.js';
import { INVISIBLE } from '../text/characters.js';

const GAP = '[…]';
const WORD = /[\p{L}\p{M}\p{N}\p{Default_Ignorable_Code_Point}]+/gu;
const LONGEST_CAUSE = 2000;

/**
 * What a caller may know of a judgment: the names of the judge and of the criteria that failed. A judge's reasoning
 * can hand over a refused draft in any paraphrase, so none of it is given.
 */
export function publicIssues(judgment: Judgment, draft: string): string[] {
  const { name, status } = judgment;
  if (status !== 'FAIL' && status !== 'ABSTAIN') return [];
  const verb = status === 'FAIL' ? 'failed' : 'unsure';
  const criteria = [...new Set(criteriaIn(judgment, draft))];
  return criteria.length > 0 ? criteria.map((criterion) => `${name}: ${verb} on "${criterion}"`) : [`${name}: ${verb}`];
}

function criteriaIn({ checks, status }: Judgment, draft: string): string[] {
  return checks.flatMap((check) => {
    if (check.status !== status) return [];
    if (check.criterionId === undefined) return criteriaIn(check, draft);
    // A check of one sentence may be named by that sentence.
    return check.span || folded(draft).includes(folded(check.name)) ? check.criterionId : check.name;
  });
}

/** The part of a judge's error or doubt that is no model's opinion, such as a time-out or a provider's fault. */
export function publicCause({ status, code, reasoning }: Judgment): string | undefined {
  if (code === 'refusal') return 'Its model refused to judge: try another model.';
  if (status === 'ABSTAIN') return code === 'unreadable_text' ? reasoning : undefined;
  return code === 'judge_error' ? undefined : reasoning;
}

/** A fault's message may repeat what was sent. This takes out each word that a draft has and the request has not. */
export function withoutDraftWords(cause: string, drafts: readonly string[], request = ''): string {
  const text = cause.slice(0, LONGEST_CAUSE);
  const written = folded(drafts.join('\n'));
  const asked = new Set(folded(request).match(WORD));
  const own = new Set(written.match(WORD)?.filter((word) => !asked.has(word)));
  const isTelling = (word: string): boolean => word.length >= 4 || /[^a-z]/.test(word);
  const long = [...own].filter((word) => word.length >= 5 || (word.length >= 2 && /[^a-z\d]/.test(word)));
  const words = [...text.matchAll(WORD)].map(({ 0: spelt, index }) => {
    const word = folded(spelt);
    // A quotation may be cut short or run into its neighbours.
    const overlaps =
      !asked.has(word) && ((word.length >= 5 && written.includes(word)) || long.some((other) => word.includes(other)));
    return {
      start: index,
      end: index + spelt.length,
      isShared: own.has(word),
      isHidden: overlaps || (own.has(word) && isTelling(word)),
    };
  });
  // A short word such as "the" tells nothing by itself, but beside a hidden one it is part of a quotation.
  for (const row of [words, words.toReversed()]) {
    for (const [at, word] of row.entries()) word.isHidden ||= word.isShared && row[at - 1]?.isHidden === true;
  }
  let result = '';
  let copiedTo = 0;
  for (const [at, { start, end, isHidden }] of words.entries()) {
    if (!isHidden) continue;
    if (!words[at - 1]?.isHidden) result += text.slice(copiedTo, start) + GAP;
    copiedTo = end;
  }
  return result + text.slice(copiedTo);
}

function folded(text: string): string {
  return text.normalize('NFKC').replace(INVISIBLE, '').toLowerCase();
}
