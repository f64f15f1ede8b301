import { contentHash } from '../judge-rows.js';
import { counted, percentage } from '../report/figures.js';
import type { RowResult } from '../row.js';
import { numberGroups } from '../statistics/bootstrap.js';
import { upperBound } from '../statistics/rate.js';
import type { Bounded } from './certificate.js';

// Rows that hold only a recorded score all have this hash, and are no copies of each other.
const NO_TEXT = contentHash({ id: '' });

/** Each `fail` row's group, by number. A copy of an earlier row is in that row's group. */
function groupsOf(bad: readonly RowResult[]): ReturnType<typeof numberGroups> {
  const ofText = new Map<string, string>();
  return numberGroups(
    bad.map(({ group, hash }) => {
      if (hash === NO_TEXT) return { group };
      if (!ofText.has(hash)) ofText.set(hash, group ?? hash);
      return { group: ofText.get(hash) };
    }),
  );
}

/** False accepts with each group counted once, as accepted if any of its rows is. Absent if no rows share a group. */
export function falseAcceptByGroup(
  bad: readonly RowResult[],
  accepted: readonly boolean[],
  confidence: number,
): Bounded | undefined {
  const { groupOf, groups } = groupsOf(bad);
  if (groups === bad.length) return undefined;
  const count = new Set(groupOf.filter((_, at) => accepted[at])).size;
  return { count, of: groups, bound: upperBound(count, groups, confidence) };
}

/** The condition that a promise carries when its rows share groups. */
export function groupCaveat({ count, of, bound }: Bounded): string {
  return ` That holds only if the rows of a group are independent: with each group counted once (${counted(count)} of ${counted(of)}), the bound is ${percentage(bound)}.`;
}

/** What weakens a conclusion on these `fail` rows. */
export function warningsOn(bad: readonly RowResult[], criteriaLists: number, unlabelled: number): string[] {
  const { groups } = groupsOf(bad);
  const errors = bad.filter(({ status }) => status === 'ERROR');
  return [
    groups < bad.length &&
      `The ${counted(bad.length)} fail rows come from ${counted(groups)} groups or distinct texts. The bound takes rows to be ` +
        'independent, so it is too low if those of a group tend to be judged alike: for a strict one, draw one row a group.',
    criteriaLists > 1 &&
      `The rows have ${counted(criteriaLists)} different lists of criteria. The bound is for that mix, and not for each list by itself.`,
    errors.length > 0 &&
      `The judge erred on ${counted(errors.length)} of the fail rows, which count as accepted. The first: ${errors[0]?.reasoning}`,
    unlabelled > 0 &&
      `Rows without a label were left out (${counted(unlabelled)}). If they are the hard ones, the bound is too low.`,
  ].filter((warning) => warning !== false);
}
