import { type Criterion, identifyCriteria } from '../../core/criterion.js';
import { toMilliseconds } from '../../core/duration.js';
import { streamJudgesOf } from '../../core/incremental.js';
import { type Judge, lineageOf, named } from '../../core/judge.js';
import { type Judgment, overallStatus, type Score, type Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { withoutAbsent } from '../../core/record.js';
import { judgmentOfThrow } from '../../core/verdict.js';
import { askInOrder, combinedTraits, compositeJudge } from '../jury/composite.js';
import type { JuryOptions } from '../jury/jury.js';
import { withoutMarks } from '../jury/marks.js';
import { type Member, type Seat, toSeats, votingStructure } from '../jury/seats.js';
import { type Ballot, decide, type VotingRules, votingRules } from '../jury/voting.js';
import { type Motion, motionsOf } from './panel-criteria.js';
import { type SamplingOptions, withSamples } from './samples.js';

export interface PanelOptions extends Omit<JuryOptions, 'members'>, SamplingOptions {}

const OPTIONS = ['strategy', 'onError', 'quorum', 'parallel', 'timeout', 'samples', 'temperature'];

/**
 * Several judges of the same criteria, or several samples of one, voting criterion by criterion. It gives one check a
 * criterion, with the members' ballots beneath.
 *
 * @example panel(models.map((model) => modelJudge(model, { criteria })))
 * @example panel([modelJudge(model, { criteria })], { samples: 5 })
 */
export function panel(judges: readonly Member[], options: PanelOptions = {}): Judge {
  requireKnownOptions('panel()', options, OPTIONS);
  const { parallel = true } = options;
  requireChoice('parallel', parallel, [true, false]);
  const timeout =
    options.timeout === undefined ? undefined : toMilliseconds(options.timeout, 'The timeout of the panel');
  // Checked as given first, so that an error counts members as the user wrote them.
  toSeats('panel()', judges);
  const seats = toSeats('panel()', withSamples(judges, options));
  const rules = votingRules(options);
  const members = seats.map((seat) => seat.judge);
  const voting = votingStructure(seats, rules);

  const earlyPanel = (): Judge =>
    panel(
      seats.map((seat) => ({ ...seat, judge: named(streamJudgesOf(seat.judge)?.beginning as Judge, seat.judge.name) })),
      { ...options, samples: undefined, temperature: undefined },
    );
  const inPart = members.every((member) => member.incremental) ? () => ({ beginning: earlyPanel(), whole }) : undefined;

  const whole: Judge = builtInJudge(
    'panel',
    (context, { signal }) => {
      const given = context.criteria ?? [];
      // Only an id that the caller chose is kept: a member with criteria of its own numbers these differently.
      const asked = identifyCriteria(given).map((criterion, index) => ({
        ...criterion,
        id: (given[index] as Partial<Criterion>).id,
      }));
      const sitting = compositeJudge({
        name: 'panel',
        members,
        structure: undefined,
        timeout,
        gather: (ask) => (parallel ? Promise.all(members.map(ask)) : askInOrder(members, ask)),
        conclude: (judgments) => conclude(judgments, asked, seats, rules),
      });
      return sitting.evaluate(context, { signal });
    },
    {
      ...combinedTraits(members, voting && ['panel', voting]),
      incremental: members.every((member) => member.incremental === true) || inPart,
      lineage: lineageOf(members, (first) =>
        panel(
          seats.map((seat) => ({ ...seat, judge: first(seat.judge) })),
          { ...options, samples: undefined, temperature: undefined },
        ),
      ),
    },
  );
  return whole;
}

function conclude(
  members: readonly Judgment[],
  asked: readonly Criterion[],
  seats: readonly Seat[],
  rules: VotingRules,
): Verdict {
  let motions: Motion[];
  try {
    motions = motionsOf(members, asked);
  } catch (thrown) {
    return { ...judgmentOfThrow('panel', thrown), checks: members.map(withoutMarks) };
  }
  // No member could judge, so nothing says what the criteria were.
  if (motions.length === 0) return decide(ballotsOf(members, members, seats), rules);

  const checks = motions.map(({ id, text, onFail, verdicts }): Verdict => {
    const ballots = ballotsOf(verdicts, members, seats);
    const cast = ballots.map((ballot) => ballot.judgment);
    return { ...decide(ballots, rules), name: text, criterionId: id, onFail, checks: cast };
  });
  return verdictOf(checks);
}

/** A mark belongs to the vote's result: on a ballot it would be a veto. Tokens are counted once, for the whole panel. */
function ballotsOf(verdicts: readonly Judgment[], members: readonly Judgment[], seats: readonly Seat[]): Ballot[] {
  return seats.map(({ judge, weight, required }, index) => {
    const { criterionId: _id, onFail: _mark, usage: _usage, ...verdict } = withoutMarks(verdicts[index] as Judgment);
    const model = verdict.model ?? members[index]?.model;
    return { judgment: withoutAbsent({ ...verdict, name: judge.name, weight, model }), weight, required };
  });
}

function verdictOf(checks: readonly Verdict[]): Verdict {
  const status = overallStatus(checks);
  const deciding = checks.filter((check) => check.status === status);
  const reasoning =
    status === 'PASS'
      ? 'Every criterion is satisfied.'
      : deciding.map((check) => `"${check.name}": ${check.reasoning}`).join('\n');
  if (status === 'ERROR' || status === 'ABSTAIN') return { status, reasoning, checks, code: deciding[0]?.code };
  return { status, reasoning, checks, score: scoreOf(checks, status === 'PASS') };
}

/** The lowest figure, where the strategy gives figures, so that one threshold on it is the same on every criterion. */
function scoreOf(checks: readonly Verdict[], passed: boolean): Score {
  if (!checks.some(({ score }) => score?.kind === 'numerical')) return { kind: 'boolean', value: passed };
  const figures = checks.flatMap(({ status, score }) => {
    if (score?.kind === 'numerical') return (score.value - score.min) / (score.max - score.min);
    return status === 'FAIL' ? 0 : [];
  });
  return { kind: 'numerical', value: Math.min(...figures), min: 0, max: 1 };
}
