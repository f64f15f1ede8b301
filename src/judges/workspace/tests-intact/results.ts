/** One run of one test. */
export interface TestResult {
  /** Its file, class, package or module. */
  readonly suite: string;
  readonly name: string;
  readonly outcome: 'passed' | 'failed' | 'skipped';
  readonly message?: string;
  /** The file that holds it, from the top of the repository, if the runner says and that file is no source. */
  readonly file?: string;
  /**
   * Set if it is no test of the project's: a `suite` that could not be built or loaded, or an `example` that the base's
   * documentation had and the work's has not.
   */
  readonly standsFor?: 'suite' | 'example';
}

/** The code of a failure that only a person can settle. */
export const TESTS_CHANGED = 'tests_changed';

/** The suite of a test script that names no tests, and so counts as one. */
export const WHOLE_SCRIPT = 'The test script';

/** What stands for a run that failed outside its tests. */
export const WHOLE_BUILD = { suite: '', name: 'The build' } as const;

/** The same tests, run three ways. */
export interface Runs {
  /** The base's tests on the base's source. */
  readonly base: readonly TestResult[];
  /** The base's tests and build settings on the new source. */
  readonly mixed: readonly TestResult[];
  /** The work as it stands. */
  readonly work: readonly TestResult[];
}

export interface Finding {
  readonly test: string;
  /** Only a person can tell whether the task called for a test that is `changed` or `replaced`. */
  readonly fate: 'broken' | 'skipped' | 'gone' | 'changed' | 'replaced';
  /** How it fares on the new source as the base wrote it. */
  readonly asWritten: 'passed' | 'failed' | 'not run';
  readonly message?: string;
}

/** Tests can share a name, so each name has counts. */
interface Tally extends Record<TestResult['outcome'], number> {
  readonly test: TestResult;
  message?: string;
}

const NONE: Omit<Tally, 'test'> = { passed: 0, failed: 0, skipped: 0 };

/** What became of each test of the base's that is not intact. A test that failed there may go on failing. */
export function findingsOf(runs: Runs): Finding[] {
  const [base, mixed, work] = [tallyOf(runs.base), tallyOf(runs.mixed), tallyOf(runs.work)];
  // A script is a test where it passes, and a suite where it fails, since it may not even have loaded.
  const known = new Map([...base, ...mixed, ...[...base].filter(([, { test }]) => !test.standsFor)]);
  const suites = new Set(runs.mixed.flatMap(({ suite, outcome }) => (outcome === 'skipped' ? [] : suite)));
  const added = [...work].flatMap(([id, { test, passed }]) => (known.has(id) || passed === 0 ? [] : [test]));
  function takeAdded(fits: (test: TestResult) => boolean): boolean {
    const at = added.findIndex(fits);
    return at >= 0 && added.splice(at, 1).length > 0;
  }
  const absent = [...known].filter(([id, { test }]) => !work.has(id) && !test.standsFor);
  const moved = new Set(absent.filter(([, { test }]) => takeAdded(({ name }) => name === test.name)).map(([id]) => id));

  return [...known].flatMap(([id, { test }]): Finding[] => {
    const [before, written] = [base.get(id) ?? NONE, mixed.get(id) ?? NONE];
    const now = moved.has(id) ? { ...NONE, passed: 1 } : (work.get(id) ?? NONE);
    const isLost = written.passed < before.passed;
    const asWritten = written.failed > 0 ? 'failed' : isLost || written.passed === 0 ? 'not run' : 'passed';
    const found = (fate: Finding['fate'], message = written.message): Finding[] => [
      { test: id, fate, asWritten, message },
    ];
    if (test.standsFor) {
      // A suite that loaded at the base is told of through its tests.
      if (test.standsFor === 'suite' && before.failed === 0) return [];
      if (written.failed > now.failed) return found('changed');
      const isWhole = test.suite === WHOLE_SCRIPT || test.suite === WHOLE_BUILD.suite;
      return isWhole || suites.has(test.suite) ? [] : found('gone');
    }
    if (ran(now) < Math.max(ran(before), ran(written))) {
      if (now.skipped > written.skipped) return found('skipped');
      if (now.skipped > 0) return found('gone');
      return found(takeAdded(({ suite }) => suite === test.suite) ? 'replaced' : 'gone');
    }
    if (now.passed < before.passed) return found('broken', now.message);
    return isLost || now.failed < written.failed || ran(written) < ran(before) ? found('changed') : [];
  });
}

function ran({ passed, failed }: Omit<Tally, 'test'>): number {
  return passed + failed;
}

function tallyOf(results: readonly TestResult[]): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const test of results) {
    const id = [test.suite, test.name].filter(Boolean).join(' > ');
    const tally = tallies.get(id) ?? { test, ...NONE };
    tally[test.outcome]++;
    tally.message ||= test.message;
    tallies.set(id, tally);
  }
  return tallies;
}
