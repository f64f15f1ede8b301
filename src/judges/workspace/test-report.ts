import { type Duration, toMilliseconds } from '../../core/duration.js';
import { ConfigError, requireWholeNumber } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import type { Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { requireKnownOptions } from '../../core/options.js';
import { firstFew, quote } from '../../text/quoting.js';
import { fail, pass, toTexts } from '../rules/rule.js';
import { staleness } from './freshness.js';
import { readJUnit, type TestResults } from './junit.js';
import { findReports, type ReportFile, readReport } from './report-files.js';

export interface TestReportOptions {
  /** The fewest tests that must have run. Skipped ones do not count. Default: 1. */
  readonly minTests?: number;
  /** The most tests that may be skipped. Default: any number. */
  readonly maxSkipped?: number;
  /** The oldest that a report may be. Default: as old as the run, or 10 minutes if its start is not known. */
  readonly maxAge?: Duration;
  /**
   * Takes test cases of one name in one suite for runs of one test, of which the last decides, as gotestsum and Gradle
   * write reruns. Default: false, since two tests can share a name.
   */
  readonly acceptReruns?: boolean;
}

/**
 * Passes if the JUnit XML reports at these paths or globs in `context.workspace` were written during the run, and
 * show that tests ran and that none failed.
 *
 * @example allOf(build(), testReport('target/surefire-reports/TEST-*.xml', { minTests: 40 }))
 */
export function testReport(path: string | readonly string[], options: TestReportOptions = {}): Judge {
  const patterns = toTexts('testReport()', path);
  if (patterns.length === 0) throw new ConfigError('testReport() needs the path or glob of a JUnit XML report.');
  requireKnownOptions('testReport()', options, ['minTests', 'maxSkipped', 'maxAge', 'acceptReruns']);
  const { minTests = 1, maxSkipped, maxAge, acceptReruns = false } = options;
  if (typeof acceptReruns !== 'boolean') throw new ConfigError('acceptReruns of testReport() must be true or false.');
  requireWholeNumber('minTests of testReport()', minTests, 1);
  if (maxSkipped !== undefined) requireWholeNumber('maxSkipped of testReport()', maxSkipped, 0);
  const maxAgeMs = maxAge === undefined ? undefined : toMilliseconds(maxAge, 'maxAge of testReport()');

  return builtInJudge(
    'test-report',
    async (context, { signal }) => {
      // By real path, so that a report that two globs or a link lead to counts once.
      const files = new Map<string, ReportFile>();
      for (const pattern of patterns) {
        const found = await findReports(context.workspace, pattern, signal);
        if (found.length === 0) return fail(`There is no test report at ${quote(pattern)}: run the tests.`);
        for (const file of found) files.set(file.path, file);
      }
      const reports: TestResults[] = [];
      for (const file of files.values()) {
        signal.throwIfAborted();
        const stale = staleness(file.writtenAt, context, maxAgeMs);
        if (stale) return fail(`${quote(file.name)} ${stale}: delete the old reports and run the tests again.`);
        reports.push(await readReport(file, (xml) => readJUnit(xml, acceptReruns)));
      }
      return judgeResults(reports, minTests, maxSkipped);
    },
    {
      requires: ['workspace'],
      cost: 'compute',
      fingerprint: fingerprintOf(
        'test-report',
        patterns,
        minTests,
        maxSkipped,
        maxAgeMs,
        ...(acceptReruns ? ['reruns'] : []),
      ),
    },
  );
}

function judgeResults(reports: readonly TestResults[], minTests: number, maxSkipped = Infinity): Verdict {
  const failures = reports.flatMap((report) => report.failures);
  const passed = reports.reduce((sum, report) => sum + report.passed, 0);
  const skipped = reports.reduce((sum, report) => sum + report.skipped, 0);
  const counts = `Tests: ${passed} passed, ${failures.length} failed, ${skipped} skipped.`;
  if (failures.length > 0) return fail([counts, ...firstFew(failures)].join('\n- '));
  if (passed < minTests) return fail(`${counts} At least ${minTests} must run and pass.`);
  if (skipped > maxSkipped) return fail(`${counts} At most ${maxSkipped} may be skipped.`);
  return pass(counts);
}
