import { ConfigError } from '../core/errors.js';
import type { Comparison } from '../measure/baseline.js';
import type { Label, RowResult } from '../measure/row.js';
import type { Summary } from '../measure/summary.js';
import { shorten } from '../text/quoting.js';
import { rateFlag } from './data-flags.js';
import { oneLine } from './terminal.js';

const BOTH_LABELS = 'it needs rows of both labels';
/** Five changes that all go one way have p = 0.0625, so with fewer than six the test could never fail. */
const MIN_COMPARED = 6;

type Reading = (summary: Summary, results: readonly RowResult[]) => number | null;

const GATES = {
  maxFalseAccept: ['--max-false-accept', ({ falseAccept }) => falseAccept.rate, 'no row is labelled fail'],
  maxFalseReject: ['--max-false-reject', ({ falseReject }) => falseReject.rate, 'no row is labelled pass'],
  minPassRate: ['--min-pass-rate', ({ passRate }) => passRate.rate, 'there are no rows'],
  minBalancedAccuracy: ['--min-balanced-accuracy', ({ balancedAccuracy }) => balancedAccuracy, BOTH_LABELS],
  minAuroc: ['--min-auroc', aurocOfAll, `${BOTH_LABELS}, with scores`],
  maxErrorRate: ['--max-error-rate', ({ counts, rows }) => counts.ERROR / rows, 'there are no rows'],
} satisfies Record<string, [flag: string, read: Reading, whyAbsent: string]>;

export interface GateFlags extends Readonly<Partial<Record<keyof typeof GATES, string>>> {
  readonly baseline?: string;
  readonly failOnRegression?: boolean;
  readonly failOnNewFailure?: boolean;
}

export interface GateResult {
  readonly gate: string;
  readonly limit?: number;
  /** `null` if it cannot be computed, which fails the gate. */
  readonly value?: number | null;
  readonly passed: boolean;
  readonly message: string;
}

/** Checks the flags now, and gives the function that rules on a result. */
export function gatesOf(
  flags: GateFlags,
): (summary: Summary, results: readonly RowResult[], comparison?: Comparison) => GateResult[] {
  if ((flags.failOnRegression || flags.failOnNewFailure) && flags.baseline === undefined) {
    const flag = flags.failOnRegression ? '--fail-on-regression' : '--fail-on-new-failure';
    throw new ConfigError(`${flag} needs --baseline, with a result that --out wrote.`);
  }
  const limits = Object.entries(GATES).flatMap(([key, [gate, read, whyAbsent]]) => {
    const given = flags[key as keyof typeof GATES];
    return given === undefined ? [] : { gate, read, whyAbsent, limit: rateFlag(gate, given) };
  });
  return (summary, results, comparison) => [
    ...limits.map(({ gate, read, whyAbsent, limit }): GateResult => {
      const value = read(summary, results);
      if (value === null) return { gate, limit, value, passed: false, message: `it cannot be computed: ${whyAbsent}` };
      const passed = gate.startsWith('--max') ? value <= limit : value >= limit;
      const note =
        read === aurocOfAll && value !== summary.auroc ? ', with rows that have no score counted as ties' : '';
      return {
        gate,
        limit,
        value,
        passed,
        message: `${Number(value.toPrecision(4))} against a limit of ${limit}${note}`,
      };
    }),
    ...(flags.failOnRegression && comparison ? [regressionGate(comparison)] : []),
    ...(flags.failOnNewFailure && comparison ? [newFailureGate(comparison)] : []),
  ];
}

/** Rows with no score count as ties, or a judge could pass by abstaining on the hard ones. They never raise it. */
function aurocOfAll({ auroc, falseAccept, falseReject }: Summary, results: readonly RowResult[]): number | null {
  if (auroc === null) return null;
  const scored = (label: Label): number =>
    results.filter((row) => row.label === label && row.score !== undefined).length;
  const ranked = (scored('pass') * scored('fail')) / (falseAccept.of * falseReject.of);
  return Math.min(auroc, auroc * ranked + (1 - ranked) / 2);
}

function newFailureGate({ paired, newFailures: { count, ids } }: Comparison): GateResult {
  const gate = '--fail-on-new-failure';
  if (paired === 0) return { gate, passed: false, message: 'it cannot be computed: no row is in both results' };
  const named = `${ids
    .slice(0, 10)
    .map((id) => oneLine(shorten(id, 60)))
    .join(', ')}${count > 10 ? ' and more' : ''}`;
  const message =
    count === 0 ? 'no row newly fails' : `${count === 1 ? '1 row newly fails' : `${count} rows newly fail`}: ${named}`;
  return { gate, limit: 0, value: count, passed: count === 0, message };
}

function regressionGate({ paired, groups, verdict, better, worse }: Comparison): GateResult {
  const gate = '--fail-on-regression';
  if (groups >= MIN_COMPARED) {
    return { gate, passed: verdict !== 'worse', message: `of ${paired} rows, ${worse} worse and ${better} better` };
  }
  const message = `it cannot be computed: it needs ${MIN_COMPARED} rows or groups that are in both results, and has ${groups}`;
  return { gate, passed: false, message };
}
