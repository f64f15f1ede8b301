import { shorten } from '../../text/quoting.js';
import { plainText } from './output.js';
import { type Attributes, walkXml } from './xml.js';

const MAX_MESSAGE_LENGTH = 500;
const SUITES = new Set(['testsuites', 'testsuite']);
const FAULTS = new Set(['failure', 'error']);

export interface TestResults {
  passed: number;
  skipped: number;
  /** One line for each failed test: its name and its message. */
  readonly failures: string[];
}

interface Case {
  readonly name: string;
  readonly depth: number;
  outcome: 'passed' | 'skipped' | 'failed';
  message: string;
}

/** Counts the test cases of a JUnit XML report. The totals that a suite states can fail it, but never pass it. */
export async function readJUnit(xml: string): Promise<TestResults> {
  const results: TestResults = { passed: 0, skipped: 0, failures: [] };
  let current: Case | undefined;
  let suite = '';
  let statesFailure: string | undefined;
  let sawRerun = false;

  await walkXml(xml, {
    open(path, attributes) {
      const element = path.at(-1) ?? '';
      if (path.length === 1 && !SUITES.has(element)) {
        throw new Error(`its root is <${shorten(element)}>, where JUnit XML has <testsuites> or <testsuite>`);
      }
      if (SUITES.has(element)) {
        suite = attributes.name ?? suite;
        if (Number(attributes.failures) > 0 || Number(attributes.errors) > 0) statesFailure = suite;
      } else if (element === 'testcase') {
        if (current) throw new Error('it has a <testcase> inside another');
        current = toCase(attributes, path.length);
      } else if (FAULTS.has(element)) {
        // Outside a test case, it is a suite that could not be set up.
        current ??= toCase({ name: suite }, path.length);
        current.outcome = 'failed';
        current.message ||= `${attributes.message ?? ''}\n`;
      } else if (element === 'skipped' && current?.outcome === 'passed') current.outcome = 'skipped';
      else if (element.startsWith('flaky')) sawRerun = true;
    },
    text(path, text) {
      if (current && FAULTS.has(path.at(-1) ?? '') && current.message.length < MAX_MESSAGE_LENGTH) {
        current.message += text;
      }
    },
    close(path) {
      if (current?.depth !== path.length) return;
      if (current.outcome === 'failed') results.failures.push(describeFailure(current));
      else results[current.outcome]++;
      current = undefined;
    },
  });
  // Surefire's totals can include the failed first run of a test that then passed.
  if (statesFailure !== undefined && results.failures.length === 0 && !sawRerun) {
    results.failures.push(`${shorten(statesFailure) || 'A suite'}: its totals show a failure outside its test cases`);
  }
  return results;
}

function toCase({ classname, name, status, result, failure }: Attributes, depth: number): Case {
  // GoogleTest and CTest give the outcome as an attribute.
  const stated = `${status} ${result}`;
  const failed = /fail|error/i.test(stated) || failure !== undefined;
  const skipped = /notrun|disabled|skipped|suppressed|pending|ignored/i.test(stated);
  return {
    name: [...new Set([classname, name])].filter(Boolean).join(' > ') || 'A test without a name',
    depth,
    outcome: failed ? 'failed' : skipped ? 'skipped' : 'passed',
    message: '',
  };
}

function describeFailure({ name, message }: Case): string {
  const oneLine = (text: string): string => plainText(text).replace(/\s+/g, ' ').trim();
  const said = shorten(oneLine(message.slice(0, 8 * MAX_MESSAGE_LENGTH)), MAX_MESSAGE_LENGTH);
  return `${shorten(oneLine(name))}${said && `: ${said}`}`;
}
