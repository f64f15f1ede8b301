import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.js';

const JEST = [
  'node_modules/jest/bin/jest.js',
  '--runInBand',
  '--json',
  '--outputFile=report.json',
  '--cacheDirectory=cache',
];
const VITEST = [
  'node_modules/vitest/vitest.mjs',
  'run',
  '--maxWorkers=1',
  '--reporter=json',
  '--outputFile=report.json',
];
const VM_MODULES = '--experimental-vm-modules';
const NEEDED = ['ajv', 'ajv-formats', 'jsonc-parser', 're2js', 'typescript', '@types/node'];
const JEST_PACKAGES = ['jest', 'jest-environment-node', 'expect', '@jest/globals', '@types/jest'];

/** A user's project, with the built package installed beside one runner and not the other. */
function project(files: string, runner: string[]) {
  const folder = scratchFolder({ 'package.json': '{}' });
  cpSync(files, folder, { recursive: true });
  for (const path of ['dist', 'package.json'])
    cpSync(path, join(folder, 'node_modules/veridict', path), { recursive: true });
  for (const name of [...NEEDED, ...runner]) {
    const homes = createRequire(import.meta.url).resolve.paths(name) ?? [];
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(
      homes.map((home) => join(home, name)).find(existsSync) ?? expect.unreachable(`${name} is not installed`),
      link,
      'junction',
    );
  }
  return folder;
}

function run(cwd: string, args: string[], env = {}) {
  return spawnSync(process.execPath, args, {
    cwd,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, NO_COLOR: '1', ...env },
  });
}

test.each([
  ['Vitest', ['vitest'], [...VITEST, 'vitest.spec']],
  ['Jest on ES modules', JEST_PACKAGES, [VM_MODULES, ...JEST, 'jest-esm']],
  ['Jest on CommonJS, with import()', JEST_PACKAGES, [VM_MODULES, ...JEST, 'jest-import']],
  ['Jest on CommonJS, with no flag', JEST_PACKAGES, [...JEST, '--env=./veridict-environment.cjs', 'jest-environment']],
])('%s passes and fails each case as its name says', (_, runner, args) => {
  const folder = project('test/testing/fixtures/suites', runner);
  const { status, stderr } = run(folder, args);
  expect(status, stderr).toBe(1);
  const [{ assertionResults: cases, message }] = JSON.parse(
    readFileSync(join(folder, 'report.json'), 'utf8'),
  ).testResults;
  expect(cases, message).toHaveLength(21);
  for (const { title, status, failureMessages } of cases) {
    const words = title.slice(0, title.lastIndexOf(': '));
    expect(status, `${title}\n${failureMessages}`).toBe(words === 'passes' ? 'passed' : 'failed');
    if (words !== 'passes') expect(failureMessages[0], title).toContain(words);
  }
});

test('Vitest fails a test that does not await its matcher, and no other', () => {
  const folder = project('test/testing/fixtures/suites', ['vitest']);
  run(folder, [...VITEST, 'unawaited.spec']);
  const [{ assertionResults }] = JSON.parse(readFileSync(join(folder, 'report.json'), 'utf8')).testResults;
  expect(assertionResults).toMatchObject([
    { status: 'passed' },
    { status: 'passed' },
    { status: 'passed' },
    { status: 'failed', failureMessages: [expect.stringContaining('await the matcher')] },
  ]);
});

test.each([
  ['vitest.mts', ['vitest']],
  ['jest-global.mts', JEST_PACKAGES],
  ['jest-imported.mts', JEST_PACKAGES],
])('the matchers are typed in %s', (file, runner) => {
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  const { status, stdout } = run(project('test/testing/fixtures/types', runner), [
    'node_modules/typescript/bin/tsc',
    ...flags,
    file,
  ]);
  expect([status, stdout]).toEqual([0, '']);
});

test('the RAG example replays offline, with no key, no engine and an empty model cache', () => {
  const folder = project('examples/rag-tests', ['vitest']);
  const { status } = run(folder, VITEST, { VERIDICT_CACHE_DIR: join(folder, 'models'), HF_HUB_OFFLINE: '1' });
  const report = JSON.parse(readFileSync(join(folder, 'report.json'), 'utf8'));
  const failures = report.testResults.flatMap((file) =>
    [file.message || [], ...file.assertionResults.map((one) => one.failureMessages)].flat(),
  );
  expect(failures, 'Record it again: see examples/rag-tests/README.md').toEqual([]);
  expect(report.numPassedTests).toBeGreaterThan(5);
  expect([status, existsSync(join(folder, 'models'))]).toEqual([0, false]);
});
