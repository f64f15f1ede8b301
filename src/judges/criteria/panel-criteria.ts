import { type Criterion, identifyCriteria, type OnFail } from '../../core/criterion.js';
import { VeridictError } from '../../core/errors.js';
import type { Judgment } from '../../core/judgment.js';

/** One criterion, and each member's verdict on it, in the members' order. */
export interface Motion {
  readonly id: string;
  readonly text: string;
  readonly onFail?: OnFail;
  readonly verdicts: readonly Judgment[];
}

interface Answer extends Omit<Motion, 'verdicts'> {
  readonly check: Judgment;
}

type Asked = readonly Criterion[];

/**
 * Lines up the members' checks by criterion. A default id is only a position, so a criterion is known by its id and
 * its text together. Throws, with the code `criteria_mismatch`, unless all who judged answered the same criteria.
 */
export function motionsOf(members: readonly Judgment[], asked: Asked): Motion[] {
  const sheets = members.map((member) => answersOf(member, asked));
  const first = sheets.findIndex((sheet) => sheet !== undefined);
  const agenda: Iterable<Omit<Motion, 'verdicts'>> = sheets[first]?.values() ?? identifyCriteria(asked);
  const disagreement = (index: number, about: string): VeridictError =>
    mismatch(`"${members[first]?.name}" and "${members[index]?.name}" disagree on ${about}`);
  const uneven = sheets.findIndex((sheet) => sheet && sheet.size !== sheets[first]?.size);
  if (uneven >= 0) throw disagreement(uneven, 'the number of criteria');

  return Array.from(agenda, ({ id, text, onFail: firstMark }) => {
    let onFail = firstMark;
    const verdicts = members.map((member, index) => {
      const sheet = sheets[index];
      if (!sheet) return { ...member, checks: [] };
      const answer = sheet.get(id);
      if (answer?.text !== text) throw disagreement(index, `the criterion "${id}"`);
      onFail ??= answer.onFail;
      if (answer.onFail && answer.onFail !== onFail) throw disagreement(index, `the onFail of "${id}"`);
      return answer.check;
    });
    return { id, text, onFail, verdicts };
  });
}

/** A member's checks by id: its own criteria, then the context's in their order. Absent if it could not judge. */
function answersOf(member: Judgment, asked: Asked): Map<string, Answer> | undefined {
  const { name, status } = member;
  const checks = member.checks.filter((check) => check.criterionId !== undefined);
  const explained = checks.some((check) => check.status === status);
  // Its checks do not count if it disowns them, as under a certificate for another version of its model.
  if ((status === 'ERROR' || status === 'ABSTAIN') && !explained) return undefined;
  if (checks.length === 0) throw mismatch(`"${name}" gave no check with a criterionId`);
  if (status === 'FAIL' && !explained) throw mismatch(`"${name}" failed the output on none of the criteria`);

  const own = new Set(checks);
  // From the end, since a member's own criterion may have the same text as one of the context's.
  const ofContext = asked.toReversed().map(({ id, text, onFail }) => {
    const check = checks.findLast((each) => own.has(each) && (id ? each.criterionId === id : each.name === text));
    if (!check) throw mismatch(`"${name}" gave no check for "${text}"`);
    own.delete(check);
    return { check, text, onFail: onFail ?? check.onFail };
  });
  const answers = [
    ...Array.from(own, (check) => ({ check, text: check.name, onFail: check.onFail })),
    ...ofContext.reverse(),
  ].map((answer) => ({ ...answer, id: answer.check.criterionId as string }));
  const byId = new Map(answers.map((answer) => [answer.id, answer]));
  if (byId.size < answers.length) throw mismatch(`"${name}" answered one criterion twice`);
  return byId;
}

function mismatch(problem: string): VeridictError {
  return new VeridictError(
    'criteria_mismatch',
    `The panel cannot vote, because ${problem}: every member must give one check for each of the same criteria, named by its text.`,
  );
}
