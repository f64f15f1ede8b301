import { shorten } from '../../text/quoting.js';
import { plainText } from './output.js';
import { type Attributes, walkXml } from './xml.js';

const MAX_MESSAGE_LENGTH = 500;
const SUITES = new Set(['testsuites', 'testsuite']);
const FAULTS = new Set(['failure', 'error']);

/** One run of one test. */
export interface TestCase {
  readonly name: string;
  readonly outcome: 'passed' | 'skipped' | 'failed';
  /** Why it failed. */
  readonly message?: string;
}

export interface TestResults {
  readonly passed: number;
  readonly skipped: number;
  /** One line for each failed test: its name and its message. */
  readonly failures: readonly string[];
}

interface Case {
  readonly name: string;
  readonly depth: number;
  readonly time?: string;
  outcome: TestCase['outcome'];
  message: string;
  todo?: boolean;
}

interface Suite {
  readonly name: string;
  readonly totals: Attributes;
  /** Its own cases, without those of the suites inside it. */
  readonly cases: Case[];
}

/** Counts the test cases of a JUnit XML report. */
export async function readJUnit(xml: string, acceptReruns = false): Promise<TestResults> {
  const cases = await readTestCases(xml, acceptReruns);
  const failures = cases.filter(({ outcome }) => outcome === 'failed').map(describeFailure);
  const passed = cases.filter(({ outcome }) => outcome === 'passed').length;
  return { passed, skipped: cases.length - passed - failures.length, failures };
}

/**
 * The test cases of a JUnit XML report. The totals that a suite states can fail it or lower its passes, but never pass
 * it. With `acceptReruns`, cases of one name in one suite are runs of one test, and the last decides.
 */
export async function readTestCases(xml: string, acceptReruns = false): Promise<TestCase[]> {
  const finished: Case[][] = [];
  const suites: Suite[] = [];
  let current: Case | undefined;
  let statesFailure: string | undefined;
  let sawFault = false;

  await walkXml(xml, {
    open(path, attributes) {
      const element = path.at(-1) ?? '';
      if (path.length === 1 && !SUITES.has(element)) {
        throw new Error(`its root is <${shorten(element)}>, where JUnit XML has <testsuites> or <testsuite>`);
      }
      if (SUITES.has(element)) {
        const name = attributes.name ?? suites.at(-1)?.name ?? '';
        suites.push({ name, totals: attributes, cases: [] });
        if (Number(attributes.failures) > 0 || Number(attributes.errors) > 0) statesFailure = name;
      } else if (element === 'testcase') {
        if (current) throw new Error('it has a <testcase> inside another');
        current = toCase(attributes, path.length);
      } else if (FAULTS.has(element)) {
        // Outside a test case, it is a suite that could not be set up.
        current ??= toCase({ name: suites.at(-1)?.name }, path.length);
        current.outcome = 'failed';
        current.message ||= `${attributes.message ?? ''}\n`;
      } else if (element === 'skipped' && current) {
        current.todo ||= attributes.type === 'todo';
        if (current.outcome === 'passed') current.outcome = 'skipped';
      } else if (element.startsWith('flaky')) sawFault = true;
    },
    text(path, text) {
      if (current && FAULTS.has(path.at(-1) ?? '') && current.message.length < MAX_MESSAGE_LENGTH) {
        current.message += text;
      }
    },
    close(path) {
      if (current?.depth === path.length) {
        sawFault ||= current.outcome === 'failed';
        // Node runs a todo, and does not hold its failure against the run.
        suites.at(-1)?.cases.push(current.todo ? { ...current, outcome: 'skipped' } : current);
        current = undefined;
      }
      const suite = SUITES.has(path.at(-1) ?? '') ? suites.pop() : undefined;
      if (!suite) return;
      const cases = withoutFalsePasses(suite, suites.length > 0);
      finished.push(acceptReruns ? lastRuns(cases) : cases);
    },
  });
  const cases: TestCase[] = finished.flat();
  // Totals can include a failure that was then excused, as by a rerun.
  if (statesFailure === undefined || sawFault) return cases;
  const message = 'its totals show a failure outside its test cases';
  return [...cases, { name: shorten(statesFailure) || 'A suite', outcome: 'failed', message }];
}

/**
 * pytest writes each failed try of a test that it runs again, and jest-junit each todo, just as it writes a pass. Both
 * leave them out of the suite's total. Surefire's total can be too low for no such reason, but its suite is the root.
 */
function withoutFalsePasses({ name, totals, cases }: Suite, isNested: boolean): Case[] {
  let surplus = isNested ? cases.length - Number(totals.tests) : 0;
  const tests = cases.filter((test, at) => {
    const isEarlierTry = test.outcome === 'passed' && cases[at + 1]?.name === test.name;
    // Two of pytest's tests never share a name.
    if (!isEarlierTry || !(surplus > 0 || name === 'pytest')) return true;
    surplus--;
    return false;
  });
  return tests.map((test) =>
    test.outcome === 'passed' && test.time === '0' && surplus-- > 0 ? { ...test, outcome: 'skipped' } : test,
  );
}

function lastRuns(cases: readonly Case[]): Case[] {
  const last = new Map<string, Case>();
  // A skip does not make up for a failure.
  for (const test of cases) if (test.outcome !== 'skipped' || !last.has(test.name)) last.set(test.name, test);
  return [...last.values()];
}

function toCase({ classname, name, status, result, failure, time }: Attributes, depth: number): Case {
  // GoogleTest and CTest give the outcome as an attribute.
  const stated = `${status} ${result}`;
  const failed = /fail|error/i.test(stated) || failure !== undefined;
  const skipped = /notrun|disabled|skipped|suppressed|pending|ignored|todo/i.test(stated);
  return {
    name: [...new Set([classname, name])].filter(Boolean).join(' > ') || 'A test without a name',
    depth,
    time,
    outcome: failed ? 'failed' : skipped ? 'skipped' : 'passed',
    message: '',
  };
}

function describeFailure({ name, message = '' }: TestCase): string {
  const oneLine = (text: string): string => plainText(text).replace(/\s+/g, ' ').trim();
  const said = shorten(oneLine(message.slice(0, 8 * MAX_MESSAGE_LENGTH)), MAX_MESSAGE_LENGTH);
  return `${shorten(oneLine(name))}${said && `: ${said}`}`;
}
