import { ConfigError, messageOf } from '../../core/errors.js';
import { type Judgment, overallStatus, type Verdict } from '../../core/judgment.js';
import { requireChoice } from '../../core/options.js';
import { readVerdict } from '../../core/verdict.js';
import { causedBy, plainVerdict, withReasons, withStatus } from './explain.js';
import { isVeto } from './marks.js';
import { majority, requireStrategy } from './strategies.js';
import { compare, inFixedOrder, type Strategy, tidy, toVote, weightOf } from './votes.js';

/** One member's judgment, and its standing in the jury. */
export interface Ballot {
  readonly judgment: Judgment;
  readonly weight: number;
  readonly required: boolean;
}

export interface VotingOptions {
  /** Default: `majority()`. */
  readonly strategy?: Strategy;
  /** What an error of a member that is not required counts as. Default: `error`, which makes the jury `ERROR`. */
  readonly onError?: 'error' | 'abstain' | 'fail';
  /** The jury abstains unless the voters hold more than this share of the total weight. Default: 0.5. */
  readonly quorum?: number;
}

export type VotingRules = Required<VotingOptions>;

/** The code of a `FAIL` that would be none if the members that erred had abstained. */
const ERRORS_VOTED = 'errors_voted';

/** The options with their defaults. Throws `ConfigError` for a wrong one. */
export function votingRules({ strategy = majority(), onError = 'error', quorum = 0.5 }: VotingOptions): VotingRules {
  requireStrategy(strategy);
  requireChoice('onError', onError, ['error', 'abstain', 'fail']);
  if (typeof quorum !== 'number' || !(quorum >= 0 && quorum < 1)) {
    throw new ConfigError(`quorum is a share to exceed, so it must be from 0 to below 1, not ${messageOf(quorum)}.`);
  }
  return { strategy, onError, quorum };
}

/** A jury's verdict, without `checks`. It is pure, never throws, and does not depend on the ballots' order. */
export function decide(ballots: readonly Ballot[], rules: VotingRules): Verdict {
  if (ballots.length === 0) return plainVerdict('ERROR', 'There was no member to vote.', 'no_members');
  return overriding(ballots) ?? vote(ballots, rules);
}

/** The errors whose votes this failure, or a failure beneath it, rests on. */
export function errorsBehind({ status, code, checks }: Judgment): Judgment[] {
  if (status !== 'FAIL') return [];
  return [...(code === ERRORS_VOTED ? withStatus(checks, 'ERROR') : []), ...checks.flatMap(errorsBehind)];
}

function overriding(ballots: readonly Ballot[]): Verdict | undefined {
  const binding = judgmentsOf(ballots.filter(({ judgment, required }) => required || isVeto(judgment)));
  const status = binding.length > 0 ? overallStatus(binding) : 'PASS';
  if (status === 'PASS') return undefined;
  const causes = withStatus(binding, status);
  if (status === 'ERROR') return causedBy(status, 'A required member could not judge.', causes);
  if (status === 'ABSTAIN') return causedBy(status, 'A required member could not decide.', causes);
  // The other failures are feedback too: a revision that ignored them could lose the vote next.
  const others = withStatus(judgmentsOf(weighty(ballots)), 'FAIL').filter((failure) => !causes.includes(failure));
  const names = causes.map(({ name }) => `"${name}"`).join(', ');
  return causedBy('FAIL', `${names} failed and cannot be outvoted.`, [...causes, ...others]);
}

function vote(ballots: readonly Ballot[], rules: VotingRules): Verdict {
  const { strategy, onError, quorum } = rules;
  const errors = withStatus(judgmentsOf(ballots), 'ERROR');
  if (errors.length > 0 && onError === 'error') return causedBy('ERROR', 'A member could not judge.', errors);

  const counted = weighty(ballots);
  const genuine = counted.filter(({ judgment }) => judgment.status === 'PASS' || judgment.status === 'FAIL');
  const errorsVote = errors.length > 0 && onError === 'fail';
  if (errorsVote && genuine.length === 0) return causedBy('ERROR', 'There is no vote but errors.', errors);

  const voters = errorsVote ? counted.filter(({ judgment }) => judgment.status !== 'ABSTAIN') : genuine;
  const silent = counted.filter((ballot) => !voters.includes(ballot));
  const [held, total] = [weightOf(voters), weightOf(counted)];
  if (voters.length === 0 || (silent.length > 0 && compare(held, quorum * total) <= 0)) {
    const summary = `No quorum: the voters hold ${tidy(held)} of ${tidy(total)} in weight, and need over ${tidy(quorum * total)}.`;
    return causedBy('ABSTAIN', summary, judgmentsOf(silent));
  }

  const verdict = askStrategy(strategy, voters, weightOf(silent));
  if (verdict.status === 'PASS' || verdict.status === 'ERROR') return verdict;
  if (errorsVote) {
    // An outage must not be read as a bad answer.
    const otherwise = askStrategy(strategy, genuine, weightOf(silent));
    if (otherwise.status === 'ERROR') return otherwise;
    if (otherwise.status === 'PASS') return causedBy('ERROR', 'Only errors kept the jury from passing.', errors);
  }
  const causes = [...objections(genuine), ...(verdict.status === 'ABSTAIN' ? judgmentsOf(silent) : [])];
  const explained = { ...verdict, reasoning: withReasons(verdict.reasoning ?? '', causes) };
  const restsOnErrors =
    errorsVote && verdict.status === 'FAIL' && vote(ballots, { ...rules, onError: 'abstain' }).status !== 'FAIL';
  return restsOnErrors ? { ...explained, code: ERRORS_VOTED } : explained;
}

function askStrategy(strategy: Strategy, voters: readonly Ballot[], abstainedWeight: number): Verdict {
  const votes = inFixedOrder(voters.map(({ judgment, weight }) => toVote(judgment, weight)));
  try {
    const returned: unknown = strategy(votes, { abstainedWeight });
    if (returned instanceof Promise) {
      // Its rejection would otherwise end the process.
      returned.catch(() => {});
      throw new Error('It returned a promise: a strategy must be synchronous.');
    }
    const { status, reasoning, score } = readVerdict('strategy', returned);
    if (status === 'ERROR') throw new Error(reasoning);
    return score ? { status, reasoning, score } : plainVerdict(status, reasoning);
  } catch (thrown) {
    return plainVerdict('ERROR', `The jury's strategy broke. ${messageOf(thrown)}`, 'strategy_error');
  }
}

/** The voters that failed the output or, where a threshold failed it though all passed, those short of full marks. */
function objections(voters: readonly Ballot[]): Judgment[] {
  const failures = withStatus(judgmentsOf(voters), 'FAIL');
  return failures.length > 0 ? failures : judgmentsOf(voters).filter((judgment) => toVote(judgment, 1).score < 1);
}

function weighty(ballots: readonly Ballot[]): Ballot[] {
  return ballots.filter(({ weight }) => weight > 0);
}

function judgmentsOf(ballots: readonly Ballot[]): Judgment[] {
  return ballots.map(({ judgment }) => judgment);
}
