import type { Duration } from '../../core/duration.js';
import type { Judge } from '../../core/judge.js';
import type { Judgment } from '../../core/judgment.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { askInOrder, compositeJudge } from './composite.js';
import { type Member, toSeats, votingStructure } from './seats.js';
import { decide, type VotingOptions, votingRules } from './voting.js';

export interface JuryOptions extends VotingOptions {
  readonly members: readonly Member[];
  /** Default: `true`. Even so, `compute` members run one after another. */
  readonly parallel?: boolean;
  /** For all the members together. */
  readonly timeout?: Duration;
}

/**
 * Asks every member and decides by vote. The judgment lists each member under `checks`, in order, with its weight.
 *
 * @example jury({ members: [{ judge: tests, required: true }, { judge: reviewer, weight: 2 }, style] })
 */
export function jury(options: JuryOptions): Judge {
  requireKnownOptions('jury()', options, ['members', 'strategy', 'onError', 'quorum', 'parallel', 'timeout']);
  const { parallel = true, timeout } = options;
  requireChoice('parallel', parallel, [true, false]);
  const seats = toSeats('jury()', options.members);
  const rules = votingRules(options);
  const members = seats.map((seat) => seat.judge);
  const voting = votingStructure(seats, rules);
  return compositeJudge({
    name: 'jury',
    members,
    necessary: seats.filter((seat) => seat.required).map((seat) => seat.judge),
    structure: voting && ['jury', voting],
    timeout,
    remake: (first) => jury({ ...options, members: seats.map((seat) => ({ ...seat, judge: first(seat.judge) })) }),
    async gather(ask) {
      const judgments = await (parallel ? Promise.all(members.map(ask)) : askInOrder(members, ask));
      return judgments.map((judgment, index) => ({ ...judgment, weight: seats[index]?.weight }));
    },
    conclude: (checks) =>
      decide(
        seats.map(({ weight, required }, index) => ({ judgment: checks[index] as Judgment, weight, required })),
        rules,
      ),
  });
}
