import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { type CoverageOptions, coverage } from '../../src/workspace/index.js';
import { project } from '../support/toolchains.js';

const fixture = (name: string) => readFileSync(new URL(`fixtures/reports/${name}`, import.meta.url), 'utf8');
const record = (...lines: string[]) => `SF:a.js\n${lines.join('\n')}\nend_of_record\n`;
const totals = (covered: number, total: number) => record(`LF:${total}`, `LH:${covered}`);
const cobertura = (...packages: string[]) => `<coverage><packages>${packages.join('')}</packages></coverage>`;
const withLine = (name: string, hits: number) =>
  `<package name="${name}"><class filename="a.js"><lines><line number="1" hits="${hits}"/></lines></class></package>`;
const judge = (report: string, options: CoverageOptions, others = {}) =>
  coverage('report', options).evaluate({ workspace: project({ report, ...others }) });

describe('reading coverage', () => {
  it.each([
    ['istanbul.info', { lines: '4 of 6', branches: '1 of 2', functions: '1 of 2' }],
    ['istanbul.xml', { lines: '4 of 6', branches: '1 of 2', functions: '1 of 2' }],
    ['coverage-py.info', { lines: '4 of 6', branches: '1 of 2', functions: '1 of 2' }],
    ['coverage-py.xml', { lines: '4 of 6', branches: '1 of 2', functions: 'measures no' }],
    ['jacoco.xml', { lines: '2 of 4', branches: '1 of 2', functions: '1 of 2' }],
  ])('agrees with the totals that the real tool wrote in %s', async (name, counts) => {
    for (const metric of ['lines', 'branches', 'functions'] as const) {
      expect((await judge(fixture(name), { min: 0, metric })).reasoning).toContain(`${counts[metric]} ${metric}`);
    }
  });

  it.each([
    ['repeated records', record('DA:1,1', 'DA:2,0', 'DA:3,0') + record('DA:1,0', 'DA:2,5'), 'lines', 2 / 3],
    [
      'checksums, CRLF and a mark',
      `\uFEFF${record('DA:1,1e+06,ab', 'DA:2,-1,cd').replaceAll('\n', '\r\n')}`,
      'lines',
      0.5,
    ],
    ['totals that flatter', record('DA:1,0', 'LF:1', 'LH:1'), 'lines', 0],
    ['branches never reached', record('BRDA:1,0,0,-', 'BRDA:1,0,f(a,b),2'), 'branches', 0.5],
    ['functions of one name', record('FN:1,f', 'FN:5,f', 'FNDA:1,f', 'FNDA:0,f'), 'functions', 0.5],
    ['a function at a negative line', record('FN:1,f', 'FN:-1,g', 'FNDA:1,f', 'FNDA:1,g'), 'functions', 1],
    ['a function with a negative end', record('FN:-1,-1,f', 'FN:3,-1,g', 'FNDA:1,f', 'FNDA:0,g'), 'functions', 0.5],
    ['a function with no line', record('FN:undefined,f(a, b)', 'FN:, g', 'FNDA:1,f(a, b)', 'FNDA:1,g'), 'functions', 1],
    ['a negative line', record('DA:-1,0', 'DA:1,1'), 'lines', 0.5],
    ['aliases of a function', record('FNL:0,1,3', 'FNA:0,0,a', 'FNA:0,2,b', 'FNL:1,5', 'FNA:1,0,c'), 'functions', 0.5],
    ['files of one name in two packages', cobertura(withLine('a', 1), withLine('b', 0)), 'lines', 0.5],
  ] as const)('scores %s', async (_, report, metric, value) => {
    expect((await judge(report, { min: 0, metric })).score).toEqual({ kind: 'numerical', value, min: 0, max: 1 });
  });

  it.each([
    [totals(0, 0), 'empty_report'],
    ['<coverage line-rate="1"/>', 'empty_report'],
    ['<report name="a"/>', 'empty_report'],
    ['', 'invalid_report'],
    ['mode: set\n', 'invalid_report'],
    ['<coverage><project/></coverage>', 'invalid_report'],
    [`${totals(1, 1)}SF:b.js\nDA:1,1\n`, 'invalid_report'],
    [record('DA:1,many'), 'invalid_report'],
    [totals(3, 2), 'invalid_report'],
    [fixture('jacoco.xml').slice(0, -12), 'invalid_report'],
  ])('cannot judge the empty or damaged report %#, even against a floor of 0', async (report, code) => {
    expect(await judge(report, { min: 0 })).toMatchObject({ status: 'ERROR', code });
  });
});

describe('the limits of coverage', () => {
  it.each([
    [{ min: 0.7 }, 'PASS'],
    [{ min: 0.701 }, 'FAIL'],
    [{ baseline: 0.8, tolerance: 0.1 }, 'PASS'],
    [{ baseline: 0.8, tolerance: 0.09 }, 'FAIL'],
    [{ baseline: 0.6, min: 0.9 }, 'FAIL'],
    [{ baseline: 'same' }, 'PASS'],
    [{ baseline: 'better' }, 'FAIL'],
    [{ baseline: 'gone' }, 'ERROR'],
    [{ baseline: './report' }, 'ERROR'],
    [{ baseline: '../same' }, 'ERROR'],
  ])('judge 70 of 100 lines against %j as %s', async (options, status) => {
    const baselines = { same: totals(7, 10), better: cobertura(withLine('a', 1)) };
    expect((await judge(totals(70, 100), options, baselines)).status).toBe(status);
  });

  it('say how much is missing, and where', async () => {
    expect((await judge(fixture('jacoco.xml'), { min: 0.75 })).reasoning).toBe(
      'Tests cover 2 of 4 lines (50%), below the floor of 75%: cover at least 1 more. Most are uncovered in shop/Calc.java (2).',
    );
  });

  it('fail a missing report', async () => {
    expect((await coverage('gone', { min: 0 }).evaluate({ workspace: project() })).status).toBe('FAIL');
  });

  it.each([
    {},
    { min: 80 },
    { min: '0.8' },
    { min: 0.8, tolerance: 0.1 },
    { baseline: 0.8, tolerance: 1 },
    { min: 1, metric: 'line' },
  ])('refuse %j', (options) => expect(() => coverage('report', options as CoverageOptions)).toThrow(ConfigError));
});
