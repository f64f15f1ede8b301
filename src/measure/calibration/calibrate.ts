import { ConfigError, messageOf, requireWholeNumber } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { type Judge, requireJudge } from '../../core/judge.js';
import { requireKnownOptions } from '../../core/options.js';
import { type DataSet, isDataSet, readDataSet } from '../data/data-set.js';
import type { EvaluateDataSetOptions } from '../evaluate.js';
import { judgeRows, MAX_CONCURRENCY, type Method } from '../judge-rows.js';
import { byJudge, byRecordedScore, defaultConcurrency, requireRecorded } from '../methods.js';
import type { RowResult } from '../row.js';
import { mostLenient } from './certified.js';
import { type Calibration, conclude, type Limits } from './conclude.js';
import { requireUnseen, type Sample, sampleOf } from './sample.js';
import { atThreshold } from './verdicts.js';

const RUNNING = ['judge', 'recorded', 'concurrency', 'journal', 'keepText', 'signal', 'onResult'] as const;

export type CalibrateOptions = Limits & Pick<EvaluateDataSetOptions, (typeof RUNNING)[number]>;

/** What calibration concluded, and each labelled row with the verdict that it gets at the threshold. */
export interface CalibrationResult extends Calibration {
  readonly results: readonly RowResult[];
}

/**
 * Judges a labelled random sample, and finds the threshold that accepts the most good rows while it keeps false
 * accepts within a limit. It rejects for bad data, a judge with no fingerprint or an abort.
 *
 * @example const { certificate, summary } = await calibrate('sample.csv', { judge, maxFalseAccept: 0.05 });
 */
export async function calibrate(data: string | DataSet, options: CalibrateOptions): Promise<CalibrationResult> {
  requireKnownOptions('calibrate()', options, [...RUNNING, 'maxFalseAccept', 'maxFalseReject', 'confidence']);
  requireLimits(options);
  const { judge, recorded, journal, keepText, signal, onResult } = options;
  const identity = identityOf(judge, recorded);
  const concurrency = options.concurrency ?? defaultConcurrency(judge ? [judge] : []);
  requireWholeNumber('concurrency', concurrency, 1);
  if (typeof data !== 'string' && !isDataSet(data))
    throw new ConfigError("calibrate() needs a file's path or a data set.");
  const dataSet = typeof data === 'string' ? await readDataSet(data, { signal }) : data;
  if (recorded !== undefined) requireRecorded(dataSet, recorded);
  const sample = await sampleOf(dataSet, recorded);
  if (judge) await requireUnseen(sample, judge);
  const method = judge ? byCandidate(judge) : byRecordedScore(identity.judge);
  const results = await judgeRows(sample, {
    ...{ journal, keepText, signal, onResult },
    methodFor: () => method,
    concurrency: Math.min(concurrency, MAX_CONCURRENCY),
  });
  return calibrationOf(sample, results, options);
}

/** How calibration asks a judge. Throws `ConfigError` for one that cannot be certified. */
export function byCandidate(judge: Judge): Method {
  identityOf(judge, undefined);
  return byJudge(mostLenient(judge));
}

/** What follows from a sample's results, which `byCandidate` or a recorded score gave. */
export function calibrationOf(
  { dataSet, criteria }: Sample,
  results: readonly RowResult[],
  options: CalibrateOptions,
): CalibrationResult {
  const { judge, recorded } = options;
  const subject = {
    ...identityOf(judge, recorded),
    promptVersion: judge?.lineage?.promptVersion,
    data: { hash: dataSet.hash, rows: results.length },
    criteria,
    recorded: !judge,
    modelCount: judge?.models?.length ?? 0,
    unlabelled: dataSet.size - results.length,
  };
  const calibration = conclude(results, subject, options);
  return { ...calibration, results: atThreshold(results, calibration, !judge) };
}

/** Throws `ConfigError` for a limit that no sample could meet, or that would promise nothing. */
export function requireLimits({ maxFalseAccept, maxFalseReject = 0.5, confidence = 0.95 }: Limits): void {
  const ranges = [
    ['The limit on false accepts', maxFalseAccept, 0],
    ['The limit on false rejects', maxFalseReject, 0],
    ['The confidence', confidence, 0.5],
  ] as const;
  for (const [what, value, least] of ranges) {
    if (typeof value === 'number' && value > 0 && value >= least && value < 1) continue;
    const range = least === 0 ? 'above 0 and below 1, such as 0.05' : 'from 0.5 to below 1, such as 0.95';
    throw new ConfigError(`${what} must be ${range}, not ${messageOf(value)}.`);
  }
}

function identityOf(judge: Judge | undefined, recorded: string | undefined): { judge: string; fingerprint: string } {
  if ((judge === undefined) === (recorded === undefined))
    throw new ConfigError('calibrate() needs either a judge or a recorded score.');
  if (recorded !== undefined) return { judge: recorded, fingerprint: `recorded:${fingerprintOf(recorded)}` };
  requireJudge(judge, 'judge');
  if (judge.fingerprint) return { judge: judge.name, fingerprint: judge.fingerprint };
  throw new ConfigError(
    `The judge "${judge.name}" has no fingerprint, so it cannot be certified: give one to each judge and strategy of your own, and use no evaluator.`,
  );
}
