import type { Judgment } from '../../core/judgment.js';
import { shorten } from '../../text/quoting.js';
import { oneLine, printable } from '../terminal.js';

interface TestCase {
  readonly judgment: Judgment;
  /** The names of the judgments above it. */
  readonly parents: readonly string[];
  readonly outcome: 'passed' | 'failure' | 'error' | 'skipped';
}

const OUTCOMES = { PASS: 'passed', FAIL: 'failure', ERROR: 'error', ABSTAIN: 'error' } as const;

/**
 * A judgment as JUnit XML, with a test case for itself and for each check beneath it. The report is green exactly when
 * the judgment is `PASS`: a miss beneath a judgment that passed, such as an outvoted member's, is marked as skipped.
 */
export function renderJUnit(judgment: Judgment): string {
  const cases = casesOf(judgment, [], false);
  const count = (outcome: TestCase['outcome']): number => cases.filter((one) => one.outcome === outcome).length;
  const totals = attributes({
    name: 'veridict',
    tests: cases.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
    time: secondsOf(judgment),
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals}>`,
    ...cases.map(renderCase),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

function casesOf(judgment: Judgment, parents: readonly string[], overruled: boolean): TestCase[] {
  const { name, status, checks } = judgment;
  const outcome = overruled && status !== 'PASS' ? 'skipped' : OUTCOMES[status];
  const beneath = checks.flatMap((check) => casesOf(check, [...parents, name], overruled || status === 'PASS'));
  return [{ judgment, parents, outcome }, ...beneath];
}

function renderCase({ judgment, parents, outcome }: TestCase): string {
  const { name, status, reasoning } = judgment;
  const head = attributes({ classname: ['veridict', ...parents].join('.'), name, time: secondsOf(judgment) });
  const summary = shorten(reasoning.trim().split('\n')[0] ?? '');
  const details = {
    passed: 'system-out',
    failure: `failure ${attributes({ type: status, message: summary })}`,
    error: `error ${attributes({ type: status, message: summary })}`,
    skipped: `skipped ${attributes({ message: `${status}, overruled: ${summary}` })}`,
  };
  const element = outcome === 'passed' ? 'system-out' : outcome;
  return `    <testcase ${head}>\n      <${details[outcome]}>${escaped(reasoning)}</${element}>\n    </testcase>`;
}

function secondsOf({ durationMs = 0 }: Judgment): string {
  return (durationMs / 1000).toFixed(3);
}

/** An XML element's attributes. */
export function attributes(values: Readonly<Record<string, string | number>>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${escaped(oneLine(String(value)))}"`)
    .join(' ');
}

// XML 1.0 cannot hold most control characters, half a surrogate pair, U+FFFE or U+FFFF, even as references.
export function escaped(text: string): string {
  return printable(text)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
