import { type Criterion, type IdentifiedCriterion, identifyCriteria } from '../core/criterion.js';
import { ConfigError } from '../core/errors.js';
import type { Judgment } from '../core/judgment.js';
import { JudgeError } from './judge-error.js';

/** A criterion of an assertion, with the one check that answers it. */
export interface Answer {
  readonly criterion: IdentifiedCriterion;
  readonly check: Judgment;
}

/** An assertion's criteria. Their ids are not the usual `c1`, so that a judge's own criteria cannot pass for them. */
export function toCriteria(given: readonly (string | Criterion)[]): IdentifiedCriterion[] {
  if (given.length === 0) throw new ConfigError('The assertion has no criterion: give at least one.');
  const checked = identifyCriteria(given);
  const taken = new Set(checked.map(({ id }) => id));
  return checked.map((criterion, index) => {
    if ((given[index] as Criterion).id != null) return criterion;
    let id = `test${index + 1}`;
    while (taken.has(id)) id += '_';
    return { ...criterion, id };
  });
}

/** The one check of each criterion. Throws `JudgeError` if one has none, or several. */
export function answersTo(criteria: readonly IdentifiedCriterion[], judgment: Judgment): Answer[] {
  const ids = new Set<unknown>(criteria.map(({ id }) => id));
  return criteria.map((criterion) => {
    let checks = find(judgment, ({ criterionId }) => criterionId === criterion.id);
    if (checks.length === 0)
      checks = find(judgment, ({ name, criterionId }) => name === criterion.text && !ids.has(criterionId));
    const [check] = checks;
    if (check && checks.length === 1) return { criterion, check };
    const gave = `The judge "${judgment.name}" gave ${checks.length || 'no'} verdicts on "${criterion.text}"`;
    if (check) {
      throw new JudgeError(
        'duplicate_verdict',
        `${gave}: give each one check, and let several models vote with panel().`,
        judgment,
      );
    }
    const said = judgment.status === 'PASS' ? '' : ` It said ${judgment.status}: ${judgment.reasoning}`;
    const remedy =
      'use one that gives each of context.criteria a check with its id as criterionId, such as modelJudge()';
    throw new JudgeError('missing_verdict', `${gave}: ${remedy}.${said}`, judgment);
  });
}

/** The outermost checks that match. Those beneath one are its grounds, such as the votes of a panel. */
function find(parent: Judgment, matches: (check: Judgment) => boolean): Judgment[] {
  const found = parent.checks.map((member) => ({ member, checks: matches(member) ? [member] : find(member, matches) }));
  // A member that could not decide, such as a cascade's tier that handed on its doubts, yields to one that did.
  const decided = found.filter(({ member }) => matches(member) || member.status === 'PASS' || member.status === 'FAIL');
  const answering = decided.some(({ checks }) => checks.length > 0) ? decided : found;
  return answering.flatMap(({ checks }) => checks);
}
