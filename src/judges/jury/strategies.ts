import { ConfigError, requireFraction } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { compare, type Strategy, type StrategyResult, tidy, type Vote, weightOf } from './votes.js';

export interface MajorityOptions {
  /** The result when the weights for and against are equal. Default: `FAIL`. */
  readonly tie?: 'FAIL' | 'PASS' | 'ABSTAIN';
}

export interface ThresholdOptions {
  /** The lowest figure that passes, from 0 to 1. Default: 0.5. */
  readonly threshold?: number;
}

const IGNORES_NAMES = Symbol('ignoresNames');
const isFor = (vote: Vote): boolean => vote.status === 'PASS';

/** Passes with more weight for than against. */
export function majority(options: MajorityOptions = {}): Strategy {
  requireKnownOptions('majority()', options, ['tie']);
  const { tie = 'FAIL' } = options;
  requireChoice('tie', tie, ['FAIL', 'PASS', 'ABSTAIN']);
  return strategy(['majority', tie], (votes) => {
    const inFavour = weightOf(votes.filter(isFor));
    const against = weightOf(votes.filter((vote) => !isFor(vote)));
    const lead = compare(inFavour, against);
    const reasoning = `The vote by weight is ${tidy(inFavour)} for and ${tidy(against)} against`;
    if (lead === 0) return { status: tie, reasoning: `${reasoning}, and a tie is ${tie}.` };
    return { status: lead > 0 ? 'PASS' : 'FAIL', reasoning: `${reasoning}.` };
  });
}

/** Passes when every member passes, fails when every voter fails, and otherwise abstains. */
export function consensus(): Strategy {
  return strategy(['consensus'], (votes, { abstainedWeight }) => {
    if (!votes.some(isFor)) return { status: 'FAIL', reasoning: 'Every voter failed the output.' };
    if (votes.every(isFor) && abstainedWeight === 0) return { status: 'PASS', reasoning: 'Every member passed it.' };
    return { status: 'ABSTAIN', reasoning: 'The members reached no consensus.' };
  });
}

/** Passes when the weighted mean of the scores reaches the threshold and some voter passed. */
export function average(options: ThresholdOptions = {}): Strategy {
  return byFigure('average', options, (votes) => {
    const weighted = votes.map(({ weight, score }) => ({ weight: weight * score }));
    return weightOf(weighted) / weightOf(votes);
  });
}

/** Passes when the weighted median of the scores reaches the threshold and some voter passed. */
export function median(options: ThresholdOptions = {}): Strategy {
  return byFigure('median', options, (votes) => {
    const rising = votes.toSorted((a, b) => a.score - b.score);
    const half = weightOf(votes) / 2;
    // The two differ when the weight splits evenly between two scores.
    return (scoreAt(half, rising) + scoreAt(half, rising.toReversed())) / 2;
  });
}

/** Passes when the lowest score reaches the threshold and some voter passed. */
export function minimum(options: ThresholdOptions = {}): Strategy {
  return byFigure('minimum', options, (votes) => votes.reduce((lowest, { score }) => Math.min(lowest, score), 1));
}

/** Throws `ConfigError` unless `value` is a strategy. */
export function requireStrategy(value: unknown): void {
  if (typeof value !== 'function' || [majority, consensus, average, median, minimum].some((make) => make === value)) {
    throw new ConfigError('strategy must be a call such as majority() or average(), or a function of the votes.');
  }
}

/** Whether a strategy may tell voters apart by name, as only a user's own can. */
export function mayReadNames(given: Strategy): boolean {
  return !(IGNORES_NAMES in given);
}

function strategy(rule: readonly unknown[], decide: (...args: Parameters<Strategy>) => StrategyResult): Strategy {
  return Object.defineProperty(Object.assign(decide, { fingerprint: fingerprintOf(rule) }), IGNORES_NAMES, {});
}

function byFigure(name: string, options: ThresholdOptions, figureOf: (votes: readonly Vote[]) => number): Strategy {
  requireKnownOptions(`${name}()`, options, ['threshold']);
  const { threshold = 0.5 } = options;
  requireFraction(`The threshold of ${name}()`, threshold);
  return strategy([name, threshold], (votes) => {
    const figure = figureOf(votes);
    // A figure that passes by rounding alone is recorded as the threshold, so that score and status agree.
    const value = compare(figure, threshold) === 0 ? threshold : figure;
    const score = { kind: 'numerical', value, min: 0, max: 1 } as const;
    const stated = `The ${name} score is ${tidy(value)}`;
    if (value < threshold) return { status: 'FAIL', score, reasoning: `${stated}, below the ${threshold} needed.` };
    if (!votes.some(isFor)) return { status: 'FAIL', score, reasoning: `${stated}, but no voter passed the output.` };
    return { status: 'PASS', score, reasoning: `${stated}, which meets the ${threshold} needed.` };
  });
}

/** The score of the vote at which the running weight reaches `target`. */
function scoreAt(target: number, votes: readonly Vote[]): number {
  let reached = 0;
  for (const { weight, score } of votes) {
    reached += weight;
    if (compare(reached, target) >= 0) return score;
  }
  return 0;
}
