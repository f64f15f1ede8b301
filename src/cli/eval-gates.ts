import { ConfigError } from '../core/errors.js';
import type { Comparison } from '../measure/baseline.js';
import type { Summary } from '../measure/summary.js';
import { rateFlag } from './data-flags.js';

const BOTH_LABELS = 'it needs rows of both labels';

const GATES = {
  maxFalseAccept: ['--max-false-accept', ({ falseAccept }) => falseAccept.rate, 'no row is labelled fail'],
  maxFalseReject: ['--max-false-reject', ({ falseReject }) => falseReject.rate, 'no row is labelled pass'],
  minPassRate: ['--min-pass-rate', ({ passRate }) => passRate.rate, 'there are no rows'],
  minBalancedAccuracy: ['--min-balanced-accuracy', ({ balancedAccuracy }) => balancedAccuracy, BOTH_LABELS],
  minAuroc: ['--min-auroc', ({ auroc }) => auroc, `${BOTH_LABELS}, with scores`],
  maxErrorRate: ['--max-error-rate', ({ counts, rows }) => counts.ERROR / rows, 'there are no rows'],
} satisfies Record<string, [flag: string, read: (summary: Summary) => number | null, whyAbsent: string]>;

export interface GateFlags extends Readonly<Partial<Record<keyof typeof GATES, string>>> {
  readonly baseline?: string;
  readonly failOnRegression?: boolean;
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
export function gatesOf(flags: GateFlags): (summary: Summary, comparison?: Comparison) => GateResult[] {
  if (flags.failOnRegression && flags.baseline === undefined) {
    throw new ConfigError('--fail-on-regression needs --baseline, with a result that --out wrote.');
  }
  const limits = Object.entries(GATES).flatMap(([key, [gate, read, whyAbsent]]) => {
    const given = flags[key as keyof typeof GATES];
    return given === undefined ? [] : { gate, read, whyAbsent, limit: rateFlag(gate, given) };
  });
  return (summary, comparison) => [
    ...limits.map(({ gate, read, whyAbsent, limit }): GateResult => {
      const value = read(summary);
      if (value === null) return { gate, limit, value, passed: false, message: `it cannot be computed: ${whyAbsent}` };
      const passed = gate.startsWith('--max') ? value <= limit : value >= limit;
      return { gate, limit, value, passed, message: `${Number(value.toPrecision(4))} against a limit of ${limit}` };
    }),
    ...(flags.failOnRegression && comparison ? [regressionGate(comparison)] : []),
  ];
}

function regressionGate({ paired, verdict, better, worse }: Comparison): GateResult {
  const message =
    paired === 0 ? 'it cannot be computed: no row is in both results' : `${worse} worse, ${better} better`;
  return { gate: '--fail-on-regression', passed: paired > 0 && verdict !== 'worse', message };
}
