import type { Duration } from '../../core/duration.js';
import { ConfigError } from '../../core/errors.js';
import type { Judge } from '../../core/judge.js';
import type { Judgment, Status, Verdict } from '../../core/judgment.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import { askInOrder, compositeJudge, toMembers } from './composite.js';
import { plainVerdict } from './explain.js';
import { withoutMarks } from './marks.js';

/** `fail`: a gate, which anything but `PASS` ends. `pass`: `PASS` ends it. `verdict`: `PASS` or `FAIL` ends it. */
export type StopOn = 'fail' | 'pass' | 'verdict';

export interface Tier {
  readonly judge: Judge;
  /** What ends the cascade at this tier. Every tier but the last has one. */
  readonly stopOn?: StopOn;
}

export interface CascadeOptions {
  /** For all the tiers together. */
  readonly timeout?: Duration;
}

const ENDS: Readonly<Record<StopOn, readonly Status[]>> = {
  fail: ['FAIL', 'ERROR', 'ABSTAIN'],
  pass: ['PASS'],
  verdict: ['PASS', 'FAIL'],
};

/**
 * Asks tier by tier until one ends the cascade. That tier decides.
 *
 * @example cascade([{ judge: validJson(), stopOn: 'fail' }, { judge: cheap, stopOn: 'verdict' }, { judge: careful }])
 */
export function cascade(tiers: readonly Tier[], options: CascadeOptions = {}): Judge {
  if (!Array.isArray(tiers)) throw new ConfigError('cascade() takes a list: [{ judge, stopOn }, ..., { judge }].');
  requireKnownOptions('cascade()', options, ['timeout']);
  const stops = Array.from(tiers, (tier: Tier, index) => stopOf(tier, index + 1, index === tiers.length - 1));
  const members = toMembers(
    'cascade()',
    tiers.map((tier: Tier) => tier.judge),
  );
  const ends = ({ status }: Judgment, index: number): boolean => {
    const stopOn = stops[index];
    return stopOn === undefined || ENDS[stopOn].includes(status);
  };
  return compositeJudge({
    name: 'cascade',
    members,
    necessary: members.filter((_, index) => stops.slice(0, index + 1).every((stop) => stop === 'fail' || !stop)),
    structure: ['cascade', stops, members.map((member) => member.fingerprint)],
    timeout: options.timeout,
    remake: (first) =>
      cascade(
        tiers.map((tier: Tier) => ({ ...tier, judge: first(tier.judge) })),
        options,
      ),
    gather: (ask) => askInOrder(members, ask, ends),
    conclude: (checks) => lastWord(checks, stops[checks.length - 1] === 'fail'),
  });
}

function stopOf(tier: Tier, position: number, isLast: boolean): StopOn | undefined {
  const what = `Tier ${position} of cascade()`;
  if (!isRecord(tier) || tier.judge === undefined) throw new ConfigError(`${what} must be { judge, stopOn }.`);
  requireKnownOptions(what, tier, ['judge', 'stopOn']);
  if (!isLast) requireChoice(`stopOn of tier ${position}`, tier.stopOn, Object.keys(ENDS));
  else if (tier.stopOn !== undefined) throw new ConfigError(`${what} is the last and decides: remove its stopOn.`);
  return tier.stopOn;
}

function lastWord(asked: readonly Judgment[], isGate: boolean): Verdict {
  const last = asked.at(-1) as Judgment;
  const { status, reasoning, code, score, probability } = last;
  // A failure that was handed on has been judged again, so its mark must not refuse the request.
  const checks = [...asked.slice(0, -1).map(withoutMarks), last];
  const verdict = { ...plainVerdict(status, reasoning, code), checks };
  // A gate's score says nothing of the tiers that never ran, and a lenient threshold on it would skip them.
  if (isGate) return verdict;
  return score ? { status: last.status, reasoning, code, score, probability, checks } : { ...verdict, probability };
}
