import { ConfigError, messageOf } from '../../core/errors.js';
import { canonicalJson } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import { toMembers } from './composite.js';
import { mayReadNames } from './strategies.js';
import { weightOf } from './votes.js';
import type { VotingRules } from './voting.js';

export interface WeightedMember {
  readonly judge: Judge;
  /** Default: 1. A member of weight 0 is asked and listed, but has no vote. */
  readonly weight?: number;
  /** A required member cannot be outvoted. Default: `false`. */
  readonly required?: boolean;
}

export type Member = Judge | WeightedMember;
export type Seat = Required<WeightedMember>;

/** Checks the members given to `call`, fills in their defaults and gives each a name of its own. */
export function toSeats(call: string, members: readonly Member[]): Seat[] {
  if (!Array.isArray(members)) throw new ConfigError(`${call} needs members: a list of judges.`);
  const seats = Array.from(members, (member: Member, index) => toSeat(member, `member ${index + 1} of ${call}`));
  const judges = toMembers(
    call,
    seats.map((seat) => seat.judge),
  );
  const total = weightOf(seats);
  if (!(total > 0 && Number.isFinite(total))) {
    throw new ConfigError(`The weights in ${call} add up to ${total}: the total must be finite and above zero.`);
  }
  return seats.map((seat, index) => ({ ...seat, judge: judges[index] as Judge }));
}

/** All that decides a vote, in an order that the members' order cannot change. Absent if the strategy has no hash. */
export function votingStructure(seats: readonly Seat[], rules: VotingRules): unknown[] | undefined {
  const { strategy, onError, quorum } = rules;
  if (!strategy.fingerprint) return undefined;
  const members = seats.map(({ judge, weight, required }) =>
    canonicalJson([judge.fingerprint, weight, required, mayReadNames(strategy) && judge.name]),
  );
  return [strategy.fingerprint, onError, quorum, members.sort()];
}

function toSeat(member: Member, what: string): Seat {
  if (!isRecord(member) || !('judge' in member)) {
    if (isRecord(member) && ('weight' in member || 'required' in member)) {
      throw new ConfigError(`The weight or required of ${what} goes beside its judge: { judge, weight, required }.`);
    }
    return { judge: member as Judge, weight: 1, required: false };
  }
  requireKnownOptions(`The ${what}`, member, ['judge', 'weight', 'required']);
  const { judge, weight = 1, required = false } = member as WeightedMember;
  if (!(Number.isFinite(weight) && weight >= 0)) {
    throw new ConfigError(`The weight of ${what} must be a number of at least 0, not ${messageOf(weight)}.`);
  }
  requireChoice(`required of ${what}`, required, [true, false]);
  return { judge, weight, required };
}
