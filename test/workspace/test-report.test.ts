import { readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { allOf } from '../../src/judges/jury/logic.js';
import { command, coverage, type TestReportOptions, testReport } from '../../src/workspace/index.js';
import { project } from '../support/toolchains.js';

const fixture = (name: string) => readFileSync(new URL(`fixtures/reports/${name}`, import.meta.url), 'utf8');
const suite = (cases: string, attributes = '') => `<testsuite name="S" ${attributes}>${cases}</testsuite>`;
const OK = '<testcase name="ok"/>';
const SKIPPED = '<testcase name="later"><skipped/></testcase>';
const judge = (xml: string | Buffer, options?: TestReportOptions) =>
  testReport('r.xml', options).evaluate({ workspace: project({ 'r.xml': xml }) });

describe('reading JUnit XML', () => {
  it.each([
    ['surefire.xml', 'shop.CalcTest > zero: expected:<0> but was:<1>'],
    ['gradle.xml', 'shop.CalcTest > zero: java.lang.AssertionError: expected:<0> but was:<1>'],
    ['pytest.xml', 'test_calc > test_zero: AssertionError: zéro'],
    ['jest.xml', 'sign zero: Error: expect(received).toBe(expected)'],
    ['vitest.xml', 'calc.test.js > sign > zero: expected 1 to be +0'],
    ['node.xml', 'test > zero: 1 == 0'],
  ])('counts and quotes what the real tool wrote in %s', async (name, failure) => {
    const { status, reasoning } = await judge(fixture(name));
    expect(status).toBe('FAIL');
    expect(reasoning).toContain(`Tests: 1 passed, 1 failed, 1 skipped.\n- ${failure}`);
  });

  it.each([
    [
      'nested suites',
      `<testsuites>${suite(OK + suite(OK + SKIPPED))}</testsuites>`,
      'PASS',
      '2 passed, 0 failed, 1 sk',
    ],
    [
      'markup in printed output',
      suite(`${OK}<system-out><![CDATA[<testcase><failure/>]]></system-out>`),
      'PASS',
      '1 passed',
    ],
    [
      'a test that passed on a rerun',
      suite('<testcase><flakyFailure/></testcase>', 'failures="1"'),
      'PASS',
      '1 passed',
    ],
    ['UTF-16', Buffer.from(`\uFEFF${suite(OK)}`, 'utf16le'), 'PASS', '1 passed'],
    ['totals without cases', suite('', 'tests="9"'), 'FAIL', '0 passed'],
    ['only skipped tests', suite(`${SKIPPED}<testcase status="notrun"/>`), 'FAIL', '0 passed, 0 failed, 2 skipped'],
    ['totals that hide an error', suite(`${OK}<testcase><error/></testcase>`, 'errors="0"'), 'FAIL', '1 failed'],
    ['an error in the totals alone', suite(OK, 'errors="1"'), 'FAIL', 'outside its test cases'],
    [
      'a suite that was not set up',
      suite(`<error message="no db"/>${OK}`),
      'FAIL',
      '1 passed, 1 failed, 0 skipped.\n- S: no db',
    ],
    ['a skip, then an error', suite(`${OK}<testcase><skipped/><error/></testcase>`), 'FAIL', '1 failed'],
    [
      'colours',
      suite('<testcase name="t"><failure>&#27;[31mred&#x1B;[0m \x1b[1m!</failure></testcase>'),
      'FAIL',
      't: red !',
    ],
    ['a huge message', suite(`<testcase><failure message="${'x'.repeat(200_000)}"/></testcase>`), 'FAIL', 'x…'],
    ['an empty file', '', 'ERROR', 'it is empty'],
    ['another format', '<html/>', 'ERROR', 'its root is <html>'],
    ['two documents', suite(OK) + suite(OK), 'ERROR', 'malformed'],
    [
      'a declared entity',
      `<!DOCTYPE testsuite [<!ENTITY t "${OK.replaceAll('"', "'")}">]>${suite(`${OK}&t;`)}`,
      'ERROR',
      'entity',
    ],
    ['endless nesting', '<testsuite>'.repeat(500), 'ERROR', '100 deep'],
  ])('judges %s', async (_, xml, status, reasoning) => {
    expect(await judge(xml)).toMatchObject({ status, reasoning: expect.stringContaining(reasoning) });
  });

  it.each([
    ['jest-todo.xml', 'PASS', '1 passed, 0 failed, 2 skipped'],
    ['node-todo.xml', 'PASS', '1 passed, 0 failed, 4 skipped'],
    ['pytest-reruns.xml', 'FAIL', '2 passed, 1 failed, 0 skipped'],
  ])('counts no todo and no earlier try as a pass in %s', async (name, status, counts) => {
    expect(await judge(fixture(name))).toMatchObject({ status, reasoning: expect.stringContaining(counts) });
  });

  it('counts tests that share a name, and those that a total of Surefire leaves out', async () => {
    const quick = '<testcase name="quick" time="0"/>';
    for (const xml of [
      `<testsuites>${suite(quick + quick, 'tests="2"')}</testsuites>`,
      suite(quick + quick, 'tests="0"'),
    ]) {
      expect((await judge(xml)).reasoning).toContain('2 passed');
    }
  });

  it('accepts a rerun that is a test case of its own only on request, and only if it came last and passed', async () => {
    const failed = '<testcase name="ok"><failure/></testcase>';
    const report = (...suites: string[]) =>
      `<testsuites>${suites.map((cases) => suite(cases, 'failures="1"')).join('')}</testsuites>`;
    const accepting = (...suites: string[]) => judge(report(...suites), { acceptReruns: true });
    expect((await judge(report(failed + OK))).status).toBe('FAIL');
    expect(await accepting(failed + failed + SKIPPED + OK)).toMatchObject({
      status: 'PASS',
      reasoning: 'Tests: 1 passed, 0 failed, 1 skipped.',
    });
    for (const suites of [[OK + failed], [`${failed}<testcase name="ok"><skipped/></testcase>`], [failed, OK]]) {
      expect((await accepting(...suites)).reasoning).toContain('1 failed');
    }
  });

  it('is an error wherever a report is cut off', async () => {
    const xml = `<?xml version="1.0"?><testsuites>${suite(OK + OK)}</testsuites>`;
    for (let end = 0; end < xml.length; end++) expect((await judge(xml.slice(0, end))).code).toBe('invalid_report');
  });

  it('holds a report to minTests and maxSkipped', async () => {
    const limits = [{ minTests: 2, maxSkipped: 1 }, { minTests: 3 }, { maxSkipped: 0 }];
    const judgments = await Promise.all(limits.map((options) => judge(suite(OK + OK + SKIPPED), options)));
    expect(judgments.map(({ status }) => status)).toEqual(['PASS', 'FAIL', 'FAIL']);
    expect(() => testReport('r.xml', { minTests: 0 })).toThrow(ConfigError);
    expect(() => testReport([])).toThrow(ConfigError);
  });
});

describe('finding reports', () => {
  const files = {
    'a/TEST-1.xml': suite(OK),
    'a/notes.txt': '',
    '[b]/TEST-2.xml': suite(OK),
    'node_modules/x/TEST-3.xml': '',
  };

  it.each([
    ['**/TEST-*.xml', '2 passed'],
    [['a/*.xml', 'a/TEST-1.xml'], '1 passed'],
    ['a/', '1 passed'],
    ['[b]', '1 passed'],
    ['[b]/TEST-2.xml', '1 passed'],
    [['a/*.xml', 'c/*.xml'], 'no test report at "c/*.xml"'],
  ])('reads %j', async (path, reasoning) => {
    expect((await testReport(path).evaluate({ workspace: project(files) })).reasoning).toContain(reasoning);
  });

  it('reads none outside the workspace', async () => {
    const root = project({ 'r.xml': suite(OK), 'inner/keep': '' });
    symlinkSync('../r.xml', join(root, 'inner/link.xml'));
    for (const path of ['../r.xml', '../*.xml', '{..,a}/r.xml', join(root, 'r.xml'), 'link.xml', '*.xml']) {
      expect((await testReport(path).evaluate({ workspace: join(root, 'inner') })).code, path).toBe(
        'outside_workspace',
      );
    }
  });
});

describe.each([
  ['testReport', suite(OK), (maxAge?: string) => testReport('report', { maxAge })],
  ['coverage', 'SF:a\nDA:1,1\nend_of_record', (maxAge?: string) => coverage('report', { min: 1, maxAge })],
])('the age of a report in %s', (_, report, make) => {
  const ago = (minutes: number) => new Date(Date.now() - minutes * 60_000);
  function written(minutes: number): string {
    const workspace = project({ report });
    utimesSync(join(workspace, 'report'), ago(minutes), ago(minutes));
    return workspace;
  }

  it.each([
    [1, undefined, undefined, 'PASS'],
    [11, undefined, undefined, 'FAIL'],
    [11, undefined, '1h', 'PASS'],
    [30, 40, undefined, 'PASS'],
    [30, 40, '20m', 'FAIL'],
    [2, 1, '1h', 'FAIL'],
    [-60, 1, undefined, 'FAIL'],
  ])('at %d minutes, in a run of %s minutes with maxAge %s, is %s', async (age, run, maxAge, status) => {
    const execution = { status: 'SUCCESS', startedAt: run === undefined ? run : ago(run).toISOString() } as const;
    expect((await make(maxAge).evaluate({ workspace: written(age), execution })).status).toBe(status);
  });

  it('counts from the first command of the same judgment', async () => {
    const after = async (run: string) =>
      (await allOf(command(run), command('true'), make()).evaluate({ workspace: written(1) })).status;
    expect([await after('true'), await after('touch report')]).toEqual(['FAIL', 'PASS']);
  });

  it('is an error if the start is not a time', async () => {
    const judgment = await make().evaluate({ workspace: written(0), execution: { status: 'SUCCESS', startedAt: '1' } });
    expect(judgment.status).toBe('ERROR');
  });
});
