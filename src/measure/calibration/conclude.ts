import { withoutAbsent } from '../../core/record.js';
import { counted, percentage } from '../report/figures.js';
import type { RowResult } from '../row.js';
import { rateOf, trialsNeeded, upperBound } from '../statistics/rate.js';
import { falseAcceptByGroup, groupCaveat, warningsOn } from './caveats.js';
import { type Bounded, CERTIFICATE_FORMAT, type Certificate, RULES_REVISION, USUAL_CUT } from './certificate.js';
import { chooseThreshold, highestFailBelow, lowestUseful } from './threshold.js';

export interface Limits {
  /** The limit on the share of bad answers that is accepted. */
  readonly maxFalseAccept: number;
  /** Default: 0.95. */
  readonly confidence?: number;
  /** The limit on the share of good answers that fails outright. It sets `failBelow`. */
  readonly maxFalseReject?: number;
}

/** What was measured, and on what. */
export interface Subject extends Pick<Certificate, 'judge' | 'fingerprint' | 'promptVersion' | 'data' | 'criteria'> {
  /** Whether the scores were recorded, on a scale of their own. Otherwise the results are those of `mostLenient`. */
  readonly recorded: boolean;
  /** How many models the judge says that it asks. */
  readonly modelCount: number;
  /** How many rows were left out for want of a label. */
  readonly unlabelled: number;
}

export interface Calibration {
  readonly certified: boolean;
  /** `null` if nothing was certified, or the judge has no scores. */
  readonly threshold: number | null;
  readonly failBelow: number | null;
  /** If nothing was certified: the fewest with which any `pass` row is accepted. */
  readonly falseAccept: Bounded;
  readonly fingerprint: string;
  /** What is guaranteed, or why nothing is. */
  readonly summary: string;
  readonly warnings: readonly string[];
  readonly certificate?: Certificate;
}

const NEVER = Number.NEGATIVE_INFINITY;

/** Certifies a threshold on these results, or says why there is none. */
export function conclude(results: readonly RowResult[], subject: Subject, limits: Limits): Calibration {
  const { maxFalseAccept, maxFalseReject, confidence = 0.95 } = limits;
  const { recorded, modelCount, judge, fingerprint, data, criteria, unlabelled } = subject;
  const [goodRows = [], badRows = []] = ['pass', 'fail'].map((wanted) =>
    results.filter(({ label }) => label === wanted),
  );
  const scoreOf = ({ status, score }: RowResult): number => (recorded || status === 'PASS' ? score : NEVER) ?? NEVER;
  const good = goodRows.map(scoreOf);
  const bad = badRows.map((row) => (row.status === 'ERROR' ? Number.POSITIVE_INFINITY : scoreOf(row)));
  const [floor, least] = recorded ? [NEVER, NEVER] : [0, lowestUseful(good)];
  const { threshold, falseAccept } = chooseThreshold({ good, bad }, maxFalseAccept, confidence, floor, least);
  const warnings = warningsOn(badRows, criteria.length, unlabelled);
  const refuse = (summary: string): Calibration => {
    return { certified: false, threshold: null, failBelow: null, falseAccept, fingerprint, summary, warnings };
  };

  const models = [...new Set(results.flatMap((result) => result.models))].sort();
  if (models.length > results.reduce((most, result) => Math.max(most, result.models.length), Math.max(1, modelCount))) {
    return refuse(
      `The rows were answered by different model versions (${models.join(', ')}): pin one, and calibrate again.`,
    );
  }
  if (threshold === undefined) return refuse(whyNoThreshold(good, falseAccept, maxFalseAccept, confidence));

  const hasScores = recorded || [...good, ...bad].some((score) => score > 0 && score < 1);
  let failBelow = recorded ? threshold : Math.min(threshold, USUAL_CUT);
  let falseReject: Bounded | undefined;
  if (maxFalseReject !== undefined) {
    failBelow = Math.min(threshold, highestFailBelow(good, maxFalseReject, confidence));
    const count = good.filter((score) => score < failBelow || score === NEVER).length;
    falseReject = { count, of: good.length, bound: upperBound(count, good.length, confidence) };
    if (failBelow === NEVER) {
      return refuse(
        `${counted(count)} of ${counted(good.length)} pass rows fail, or get no verdict, at any threshold. That bounds false rejects by ` +
          `${percentage(falseReject.bound)}, above the limit of ${percentage(maxFalseReject)}: raise the limit, or draw a fresh ` +
          `sample with at least ${counted(trialsNeeded(maxFalseReject, count, confidence))} pass rows.`,
      );
    }
  }
  const cutoffs = hasScores ? { threshold, failBelow } : { threshold: null, failBelow: null };
  const accepted = bad.map((score) => score >= threshold);
  const byGroup = falseAcceptByGroup(badRows, accepted, confidence);
  const certificate: Certificate = {
    ...CERTIFICATE_FORMAT,
    ...withoutAbsent({ judge, fingerprint, promptVersion: subject.promptVersion, rulesRevision: RULES_REVISION }),
    ...{ models, ...cutoffs, confidence, maxFalseAccept, falseAccept },
    ...withoutAbsent({ falseAcceptByGroup: byGroup, maxFalseReject, falseReject }),
    goodNotAccepted: rateOf(good.filter((score) => score < threshold).length, good.length),
    data,
    criteria,
    warnings,
  };
  return {
    certified: true,
    ...cutoffs,
    falseAccept,
    fingerprint,
    summary: promiseOf(certificate),
    warnings,
    certificate,
  };
}

function promiseOf(certificate: Certificate): string {
  const {
    threshold,
    failBelow,
    confidence,
    falseAccept,
    falseAcceptByGroup: byGroup,
    goodNotAccepted: cost,
  } = certificate;
  const band = failBelow === threshold ? '' : ` Scores from ${failBelow} up to the threshold go to a person.`;
  return (
    `${threshold === null ? 'As it stands' : `At the threshold ${threshold}`}, the judge accepted ${counted(falseAccept.count)} of ` +
    `${counted(falseAccept.of)} bad answers: at most ${percentage(falseAccept.bound)} of those like them, with ${percentage(confidence)} ` +
    `confidence.${byGroup ? groupCaveat(byGroup) : ''} The ${threshold === null ? 'judge' : 'threshold'} costs ${percentage(cost.rate ?? 0)} of good answers (${counted(cost.count)} of ${counted(cost.of)}).${band}`
  );
}

function whyNoThreshold(
  good: readonly number[],
  { count, of, bound }: Bounded,
  limit: number,
  confidence: number,
): string {
  const [none, one, two] = [0, 1, 2].map((mistakes) => counted(trialsNeeded(limit, mistakes, confidence)));
  const fresh =
    `A fresh sample needs ${none}, ${one} or ${two} fail rows for 0, 1 or 2 false accepts. ` +
    'Fix its size beforehand: adding rows until it certifies voids the guarantee.';
  const goal = `${percentage(limit)} with ${percentage(confidence)} confidence`;
  if (upperBound(0, of, confidence) > limit) return `${counted(of)} fail rows are too few to certify ${goal}. ${fresh}`;
  if (good.every((score) => score === NEVER)) {
    return `No threshold accepts any of the ${counted(good.length)} pass rows, and a judge that accepts nothing is of no use.`;
  }
  return (
    `No threshold that accepts a pass row keeps within ${goal}: the strictest accepts ${counted(count)} of ${counted(of)} ` +
    `fail rows, a bound of ${percentage(bound)}. Improve the judge, or raise the limit.${count <= 2 ? ` ${fresh}` : ''}`
  );
}
