import { cameOutWell } from '../measure/baseline.js';
import { answerOf, questionOf, type RowResult } from '../measure/row.js';
import { shorten } from '../text/quoting.js';
import type { GateResult } from './eval-gates.js';
import { attributes, escaped } from './gate/junit.js';

interface TestCase {
  readonly name: string;
  readonly classname: string;
  readonly ms: number;
  readonly miss?: {
    readonly element: 'failure' | 'error';
    readonly type: string;
    readonly message: string;
    readonly details: string;
  };
}

/** An evaluation as JUnit XML, with a test case for each row and each gate. A labelled row passes if the judge agrees. */
export function* junitLines(
  name: string,
  results: readonly RowResult[],
  gates: readonly GateResult[],
): Generator<string> {
  const cases = [...results.map((result) => rowCase(name, result)), ...gates.map(gateCase)];
  const count = (element: string): number => cases.filter(({ miss }) => miss?.element === element).length;
  const seconds = (ms: number): string => (ms / 1000).toFixed(3);
  const totals = attributes({
    name,
    tests: cases.length,
    failures: count('failure'),
    errors: count('error'),
    time: seconds(cases.reduce((sum, { ms }) => sum + ms, 0)),
  });
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${totals}>\n  <testsuite ${totals}>\n`;
  for (const { miss, ms, ...names } of cases) {
    const head = `    <testcase ${attributes({ ...names, time: seconds(ms) })}`;
    if (!miss) yield `${head}/>\n`;
    else {
      const { element, details, ...about } = miss;
      yield `${head}>\n      <${element} ${attributes(about)}>${escaped(details)}</${element}>\n    </testcase>\n`;
    }
  }
  yield '  </testsuite>\n</testsuites>\n';
}

function rowCase(classname: string, result: RowResult): TestCase {
  const { id, label, status, reasoning, tags, durationMs: ms } = result;
  const question = questionOf(result);
  // A position alone tells the reader of a CI page nothing.
  const name = id.startsWith('#') && question ? `${id} ${shorten(question, 80)}` : id;
  if (cameOutWell(result)) return { name, classname, ms };
  const texts = {
    Label: label,
    Tags: tags?.join(', '),
    Question: question,
    Expected: result.context?.expected,
    Answer: answerOf(result),
  };
  const lines = Object.entries(texts).flatMap(([title, text]) =>
    text === undefined ? [] : `${title}: ${shorten(text, 2000)}`,
  );
  const message = shorten(label === 'fail' && status === 'PASS' ? 'It passed, though it is labelled fail.' : reasoning);
  const element = status === 'ERROR' ? 'error' : 'failure';
  return { name, classname, ms, miss: { element, type: status, message, details: [reasoning, ...lines].join('\n') } };
}

function gateCase({ gate, passed, message }: GateResult): TestCase {
  const miss = passed ? undefined : ({ element: 'failure', type: 'FAIL', message, details: message } as const);
  return { name: gate, classname: 'gates', ms: 0, miss };
}
