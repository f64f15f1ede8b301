import { ConfigError } from '../../core/errors.js';
import type { Judge } from '../../core/judge.js';
import type { Judgment, Status, Verdict } from '../../core/judgment.js';
import { askInOrder, compositeJudge, conjunction, toMembers } from './composite.js';
import { causedBy, plainVerdict, withStatus } from './explain.js';
import { errorsBehind } from './voting.js';

/** Asks in order, up to the first judge that does not pass, and takes that one's status. */
export function allOf(...judges: readonly Judge[]): Judge {
  return compositeJudge(conjunction('all-of', toMembers('allOf()', judges)));
}

/** `allOf` for two judges. */
export function and(...judges: readonly [Judge, Judge]): Judge {
  return compositeJudge(conjunction('and', toMembers('and()', judges)));
}

/** Asks in order, up to the first pass. Without one: `ERROR` if any erred, else `ABSTAIN` if any did, else `FAIL`. */
export function anyOf(...judges: readonly Judge[]): Judge {
  return any('any-of', toMembers('anyOf()', judges));
}

/** `anyOf` for two judges. */
export function or(...judges: readonly [Judge, Judge]): Judge {
  return any('or', toMembers('or()', judges));
}

/** Swaps `PASS` and `FAIL`. An error or an abstention stays, and a failure that rests on errors is an error. */
export function not(judge: Judge): Judge;
export function not(judge: Judge, ...extra: readonly never[]): Judge {
  if (extra.length > 0) throw new ConfigError('not() takes one judge: join several with allOf() or anyOf() first.');
  const members = toMembers('not()', [judge]);
  return compositeJudge({
    name: `not-${judge.name}`,
    members,
    structure: ['not', judge.fingerprint],
    remake: (first) => not(first(judge)),
    incremental: judge.passIsFinal === true,
    gather: (ask) => askInOrder(members, ask),
    conclude: ([check]) => opposite(check as Judgment, judge.description),
  });
}

const WITHOUT_A_PASS = [
  ['ERROR', 'No alternative passed, and not every one could be judged.'],
  ['ABSTAIN', 'No alternative passed, and not every one was decided.'],
] as const satisfies readonly (readonly [Status, string])[];

function any(name: string, members: readonly Judge[]): Judge {
  return compositeJudge({
    name,
    members,
    structure: ['any-of', members.map((member) => member.fingerprint)],
    remake: (first) => any(name, members.map(first)),
    gather: (ask) => askInOrder(members, ask, ({ status }) => status === 'PASS'),
    conclude(checks) {
      const [passed] = withStatus(checks, 'PASS');
      if (passed) return plainVerdict('PASS', passed.reasoning);
      for (const [status, summary] of WITHOUT_A_PASS) {
        const causes = withStatus(checks, status);
        if (causes.length > 0) return causedBy(status, summary, causes);
      }
      return causedBy('FAIL', 'Every alternative failed, and it is enough to fix one.', checks);
    },
  });
}

// The member's own fields are not copied: its `onFail` speaks of its failure, which is this judge's pass.
function opposite(judgment: Judgment, description: string | undefined): Verdict {
  const { name, status, reasoning, score, code } = judgment;
  if (status === 'ABSTAIN' || status === 'ERROR') return plainVerdict(status, reasoning, code);
  const errors = errorsBehind(judgment);
  if (errors.length > 0)
    return causedBy('ERROR', `The failure of "${name}" rests on errors, so it is no pass.`, errors);
  const check = `the check "${name}"${description ? ` (${description})` : ''}`;
  // A failed member's reasoning is an order to do what this judge forbids, so it is left in `checks`.
  const verdict =
    status === 'PASS'
      ? ({ status: 'FAIL', reasoning: `The output must not pass ${check}, but it does: ${reasoning}` } as const)
      : ({ status: 'PASS', reasoning: `The output does not pass ${check}, as required.` } as const);
  if (score?.kind !== 'numerical') return plainVerdict(verdict.status, verdict.reasoning);
  const mirrored = Math.max(score.min, score.max - (score.value - score.min));
  return { ...verdict, score: { ...score, value: mirrored } };
}
