import { type Duration, toMilliseconds } from '../../core/duration.js';
import { ConfigError, requireFraction, VeridictError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { quote, shorten } from '../../text/quoting.js';
import { fail } from '../rules/rule.js';
import { COVERAGE_METRICS, type CoverageMetric, type FileCounts, sumOf } from './coverage-tally.js';
import { type Coverage, readCoverageXml } from './coverage-xml.js';
import { staleness } from './freshness.js';
import { readLcov } from './lcov.js';
import { findReport, type ReportFile, readReport } from './report-files.js';

// 0.8 - 0.1 is a little more than 0.7 in floating point.
const ROUNDING = 1e-12;

/** Give `min`, `baseline` or both. Every figure is a fraction from 0 to 1. */
export interface CoverageOptions {
  /** The floor. */
  readonly min?: number;
  /** The coverage to keep: a fraction, or the path of an earlier report in the workspace. */
  readonly baseline?: number | string;
  /** How far coverage may fall below the baseline: 0.01 is one percentage point. Default: 0. */
  readonly tolerance?: number;
  /** Default: `lines`. */
  readonly metric?: CoverageMetric;
  /** The oldest that the report may be. Default: as old as the run, or 10 minutes if its start is not known. */
  readonly maxAge?: Duration;
}

/**
 * Passes if the lcov, Cobertura or JaCoCo report at this path in `context.workspace` was written during the run, and
 * reaches a floor or keeps a baseline. The covered fraction is the score.
 *
 * @example coverage('coverage/lcov.info', { min: 0.8 })
 */
export function coverage(path: string, options: CoverageOptions): Judge {
  if (typeof path !== 'string' || path.trim() === '') throw new ConfigError('coverage() needs the path of a report.');
  requireOptions(options);
  const { min, baseline, tolerance = 0, metric = 'lines', maxAge } = options;
  const maxAgeMs = maxAge === undefined ? undefined : toMilliseconds(maxAge, 'maxAge of coverage()');

  return builtInJudge(
    'coverage',
    async (context) => {
      const file = await findReport(context.workspace, path);
      const limits = min === undefined ? [] : [{ least: min, name: `the floor of ${percent(min)}` }];
      if (baseline !== undefined) {
        const before =
          typeof baseline === 'number' ? baseline : await readBaseline(context.workspace, baseline, metric, file);
        const slack = tolerance > 0 ? ` less a tolerance of ${percent(tolerance)}` : '';
        limits.push({ least: before - tolerance, name: `the baseline of ${percent(before)}${slack}` });
      }
      if (!file) return fail(`There is no coverage report at ${quote(path)}: run the tests with coverage.`);
      const stale = staleness(file.writtenAt, context, maxAgeMs);
      if (stale) return fail(`${quote(path)} ${stale}: run the tests with coverage again.`);

      const { covered, total, files } = await measure(file, metric);
      const score = { kind: 'numerical', value: covered / total, min: 0, max: 1 } as const;
      const measured = `Tests cover ${covered} of ${total} ${metric} (${percent(score.value)})`;
      const missed = limits.find(({ least }) => score.value < least - ROUNDING);
      if (!missed) {
        const met = limits.map(({ name }) => name).join(' and ');
        return { status: 'PASS', score, reasoning: `${measured}, which meets ${met}.` };
      }
      const needed = Math.ceil((missed.least - ROUNDING) * total) - covered;
      const reasoning = `${measured}, below ${missed.name}: cover at least ${needed} more.${largestGaps(files)}`;
      return { status: 'FAIL', score, reasoning };
    },
    {
      requires: ['workspace'],
      cost: 'compute',
      fingerprint: fingerprintOf('coverage', path, min, baseline, tolerance, metric, maxAgeMs),
    },
  );
}

function requireOptions(options: CoverageOptions): void {
  requireKnownOptions('coverage()', options, ['min', 'baseline', 'tolerance', 'metric', 'maxAge']);
  const { min, baseline, tolerance, metric = 'lines' } = options;
  if (min === undefined && baseline === undefined) {
    throw new ConfigError('coverage() needs min or baseline, such as { min: 0.8 }.');
  }
  if (tolerance !== undefined && baseline === undefined) {
    throw new ConfigError('coverage() takes tolerance only with baseline: lower min instead.');
  }
  if (tolerance === 1) throw new ConfigError('A tolerance of 1 lets any coverage pass: write one point as 0.01.');
  const fractions = { min, tolerance, baseline: typeof baseline === 'string' ? undefined : baseline };
  for (const [name, value] of Object.entries(fractions)) {
    if (value !== undefined) requireFraction(`${name} of coverage(), where 0.8 is 80%,`, value);
  }
  requireChoice('metric of coverage()', metric, COVERAGE_METRICS);
}

async function measure(file: ReportFile, metric: CoverageMetric): Promise<Coverage> {
  const measured = await readReport(file, (text): Coverage | Promise<Coverage> => {
    if (text.trimStart().startsWith('<')) return readCoverageXml(text, metric);
    const files = readLcov(text, metric);
    return { ...sumOf(files.values()), files };
  });
  if (measured.total > 0) return measured;
  const remedy = `check that the coverage tool includes the sources and records ${metric}`;
  throw new VeridictError('empty_report', `${quote(file.name)} measures no ${metric}: ${remedy}.`);
}

async function readBaseline(
  workspace: string,
  path: string,
  metric: CoverageMetric,
  judged: ReportFile | undefined,
): Promise<number> {
  const file = await findReport(workspace, path);
  if (!file || file.path === judged?.path) {
    const problem = file ? 'is the report under judgment' : 'is not a file';
    throw new VeridictError('no_baseline', `The baseline ${quote(path)} ${problem}: save an earlier report as one.`);
  }
  const { covered, total } = await measure(file, metric);
  return covered / total;
}

function largestGaps(files: FileCounts): string {
  const gaps = Array.from(files, ([name, { covered, total }]) => ({ name, missed: total - covered }))
    .filter(({ missed }) => missed > 0)
    .sort((a, b) => b.missed - a.missed)
    .slice(0, 5);
  const listed = gaps.map(({ name, missed }) => `${shorten(name)} (${missed})`).join(', ');
  return listed && ` Most are uncovered in ${listed}.`;
}

// Rounded down, so that 79.999% is not shown as the 80% that it misses.
function percent(fraction: number): string {
  return `${Math.floor(fraction * 10_000 + 1e-6) / 100}%`;
}
