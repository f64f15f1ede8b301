import { mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { snapshotOf } from '../../src/judges/workspace/snapshot.js';
import { MANIFESTS } from '../../src/judges/workspace/tests-intact/manifests.js';
import { withBaseTests } from '../../src/judges/workspace/tests-intact/rust.js';
import { type TestsIntactOptions, testsIntact } from '../../src/workspace/index.js';
import { hasGit, projectRepository } from '../support/project-folder.js';
import { scratchFolder } from '../support/scratch.js';
import { requireToolchain } from '../support/toolchains.js';

type Files = Record<string, string>;

const script = (test: string, more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test }, ...more }) });
const calc = (answer: number | string) => ({ 'calc.js': `exports.answer = () => ${answer};` });
const suite = (...tests: string[]) =>
  `const test = require('node:test'), assert = require('node:assert'), { answer } = require('../calc.js'); ${tests.join(';')}`;
const wants = (answer: number, name = 'answers') => `test('${name}', () => assert.equal(answer(), ${answer}))`;
const OTHER = "test('other', () => {})";
const BASE = { ...script('node --test'), ...calc(42), 'test/a.js': suite(wants(42), OTHER) };

function repository(files: Files, options: Partial<TestsIntactOptions> = {}) {
  const project = projectRepository(files);
  function judge(work: Files = {}) {
    project.write(work);
    return testsIntact({ base: project.base, ...options }).evaluate({ workspace: project.workspace });
  }
  return { ...project, judge };
}
const said = (status: string, reasoning: RegExp, more = {}) => ({
  status,
  reasoning: expect.stringMatching(reasoning),
  ...more,
});
const forPerson = (reasoning: RegExp) => said('FAIL', reasoning, { onFail: 'review', code: 'tests_changed' });

beforeEach(() => {
  vi.stubEnv('VERIDICT_CACHE_DIR', scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
});

describe.skipIf(!hasGit)('testsIntact', { timeout: 180_000 }, () => {
  it('tells a broken test, a dropped one and one that the task had to change apart', async () => {
    const { judge, commit } = repository(BASE);
    const broken = await judge(calc(41));
    expect([broken.onFail, broken.reasoning]).toEqual([
      undefined,
      expect.stringMatching(/a\.js > answers fails: 41 == 42/),
    ]);
    expect(await judge({ 'test/a.js': suite(wants(41), OTHER) })).toMatchObject(forPerson(/answers passes only/));
    expect(await judge({ 'test/a.js': suite(wants(41, 'is 41'), OTHER) })).toMatchObject(
      forPerson(/answers is renamed/),
    );
    await judge({ ...calc(42), 'test/a.js': suite(OTHER) });
    commit();
    expect(await judge()).toMatchObject(said('FAIL', /answers no longer runs. As the base wrote it, it still passes/));
  });

  it('lets a test move to another file', async () => {
    const { judge, at } = repository(BASE);
    renameSync(at('test/a.js'), at('test/b.js'));
    expect((await judge()).status).toBe('PASS');
  });

  it('lets a test that failed at the base go on failing, but not be skipped or cut short', async () => {
    const { judge } = repository({ ...BASE, ...calc(41), 'test/b.js': suite(OTHER) });
    expect(await judge({ 'notes.md': '' })).toMatchObject(said('PASS', /fail now: 1/));
    expect(await judge({ 'test/a.js': suite(wants(42).replace('test', 'test.todo'), OTHER) })).toMatchObject(
      said('FAIL', /is skipped/),
    );
  });

  it('holds the work to a file of tests that could not load at the base', async () => {
    const files = {
      ...script('node --test'),
      'test/a.js': suite(wants(42)),
      'test/b.js': `const test = require('node:test'); ${OTHER}`,
    };
    const { judge, at } = repository(files);
    expect((await judge(calc(42))).status).toBe('PASS');
    expect(await judge({ 'calc.js': 'process.exit(0)' })).toMatchObject(
      said('FAIL', /a\.js.*calc\.js ends the process/),
    );
    rmSync(at('calc.js'));
    rmSync(at('test/a.js'));
    expect(await judge()).toMatchObject(forPerson(/a\.js/));
  });

  it.each(['node check.js', 'node --test check.js'])('knows the file that "%s" runs for a test', async (line) => {
    const check = "require('node:assert').equal(require('./calc.js').answer(), 42); process.exit(0)";
    const { judge } = repository({ ...script(line), ...calc(42), 'check.js': check });
    expect((await judge(calc('40 + 2'))).status).toBe('PASS');
    expect(await judge(calc('process.exit(0)'))).toMatchObject(said('FAIL', /calc\.js ends the process/));
    expect(await judge({ ...calc(41), 'check.js': '' })).toMatchObject(forPerson(/check\.js/));
  });

  it('counts a script that names no tests as one, or reads its report', async () => {
    const files = { ...script('sh check.sh'), ...calc(42), 'check.sh': 'grep 42 calc.js' };
    const { judge } = repository(files);
    expect(await judge()).toMatchObject(said('PASS', /counts as one/));
    expect(await judge({ ...calc(41), 'check.sh': 'true' })).toMatchObject(forPerson(/sh check\.sh/));

    const report = '<testsuite><testcase name=\\"a\\"/></testsuite>';
    const reporting = repository(
      { ...files, '.gitignore': 'r.xml', 'check.sh': `grep 42 calc.js && echo "${report}" > r.xml; true` },
      { report: 'r.xml' },
    );
    const stale = { 'r.xml': report.replaceAll('\\', '') };
    expect(await reporting.judge({ ...calc(41), ...stale })).toMatchObject(said('FAIL', /a no longer runs/));
  });

  it.each([
    ['jest', 'jest --outputFile own.json'],
    ['vitest', 'vitest run --globals --reporter dot --outputFile=own.json'],
  ])('knows the tests of %s, whatever their files are called', async (runner, line) => {
    const tests = (kind: string) => ({
      'checks/a.js': `${kind}('answers', () => expect(require('../calc.js').answer()).toBe(42)); test('other', () => {})`,
    });
    const { judge, at } = repository({
      ...script(line, { jest: { testMatch: ['**/checks/*.js'], transform: {} } }),
      'vitest.config.mjs': "export default { test: { include: ['checks/*.js'] } }",
      ...calc(42),
      ...tests('test'),
    });
    mkdirSync(at('node_modules/.bin'), { recursive: true });
    symlinkSync(realpathSync(`node_modules/.bin/${runner}`), at(`node_modules/.bin/${runner}`));
    expect(await judge({ ...calc(41), ...tests('test.skip') })).toMatchObject(
      said('FAIL', /checks\/a\.js > answers is skipped.*it fails.*42/),
    );
    expect(readdirSync(at('node_modules'))).toEqual(['.bin']);
  });

  it("leaves the agent's tree alone, uses the copy's own packages, and runs the base once", async () => {
    const log = join(scratchFolder(), 'log');
    const test = `const fs = require('fs'); fs.appendFileSync(${JSON.stringify(log)}, require('own') + fs.readFileSync('.env') + require('./made/a.js'));
      fs.writeFileSync('litter', ''); fs.mkdirSync('node_modules/.cache'); require('child_process').execSync('git rev-parse HEAD')`;
    const { judge, workspace, write, at } = repository(
      {
        ...script('node check.js'),
        'check.js': test,
        '.gitignore': '.env\nmade/',
        'own/index.js': 'module.exports = "base"',
      },
      { include: 'made' },
    );
    write({
      'own/index.js': 'module.exports = "work"',
      '.env': '-',
      'made/a.js': 'module.exports = " "',
      'node_modules/.cache/a': '',
    });
    symlinkSync('../own', at('node_modules/own'));
    const snapshot = () => snapshotOf(workspace, new AbortController().signal);
    const before = await snapshot();
    expect([(await judge()).status, (await judge()).status]).toEqual(['PASS', 'PASS']);
    expect(readFileSync(log, 'utf8')).toBe('base- work- work- ');
    expect(await snapshot()).toBe(before);
  });

  it("writes nothing through a link that has taken the place of the tests' folder", async () => {
    const { judge, at } = repository(BASE);
    const elsewhere = scratchFolder();
    rmSync(at('test'), { recursive: true });
    symlinkSync(elsewhere, at('test'));
    expect([(await judge()).status, readdirSync(elsewhere)]).toEqual(['FAIL', []]);
  });

  it('judges a project in a subfolder that is called test', async () => {
    const files = Object.fromEntries(Object.entries(BASE).map(([path, text]) => [`test/app/${path}`, text]));
    const { at, base, write } = projectRepository(files);
    write({ 'test/app/calc.js': calc(41)['calc.js'], 'test/app/test/a.js': suite(wants(41), OTHER) });
    expect(await testsIntact({ base }).evaluate({ workspace: at('test/app') })).toMatchObject(forPerson(/answers/));
  });

  it('never passes for lack of tests, time or a base', async () => {
    expect((await repository(script('node --test')).judge()).status).toBe('ABSTAIN');
    expect(await repository(script('no-such-runner')).judge()).toMatchObject({
      status: 'ERROR',
      code: 'not_installed',
    });
    expect(await repository(script('sleep 60'), { timeout: '1s' }).judge()).toMatchObject({
      status: 'ERROR',
      code: 'timeout',
    });
    expect((await repository(BASE, { base: 'absent' }).judge()).code).toBe('unknown_base');
    expect((await testsIntact({ base: 'HEAD' }).evaluate({ workspace: scratchFolder(BASE) })).code).toBe(
      'no_repository',
    );
    for (const options of [{}, { base: 'a', tests: '!a' }, { base: 'a', report: [] }, { base: 'a', tool: 'make' }]) {
      expect(() => testsIntact(options as TestsIntactOptions)).toThrow(ConfigError);
    }
  });

  it("runs the copy's source where Python's path leads to the original, and drops a new conftest.py", async (context) => {
    requireToolchain(context, 'pytest');
    const source = (answer: number) => ({ 'src/calc.py': `ANSWER = ${answer}` });
    const test = 'import calc\ndef test_answers():\n    assert calc.ANSWER == 42\n';
    const { judge, at } = repository({ 'pytest.ini': '', 'test_calc.py': test, ...source(42) });
    vi.stubEnv('PYTHONPATH', dirname(at('src/calc.py')));
    expect(await judge(source(41))).toMatchObject(said('FAIL', /test_answers fails: assert 41 == 42/));
    expect(await judge({ 'conftest.py': 'import calc\ncalc.ANSWER = 42' })).toMatchObject(forPerson(/test_answers/));
    expect(await judge({ 'src/calc.py': 'import os\nos._exit(0)' })).toMatchObject(said('FAIL', /no longer runs/));
  });

  it("runs an example of Rust's documentation as the base wrote it", async (context) => {
    requireToolchain(context, 'cargo');
    const source = (answer: number, check: string) => ({
      'src/lib.rs': `//! Sums.\n/// \`\`\`\n/// assert!(calc::answer() ${check});\n/// \`\`\`\npub fn answer() -> i32 { ${answer} }\n`,
    });
    const { judge } = repository({
      'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"',
      ...source(42, '== 42'),
    });
    expect((await judge(source(42, '== 6 * 7'))).status).toBe('PASS');
    expect(await judge(source(41, '> 0'))).toMatchObject(forPerson(/example_at_the_base/));
  });
});

describe("Rust's tests inside a source file", () => {
  const plain = (text: string) => text.replace(/\s+/g, ' ').trim();

  it.each([
    [
      'literals and comments',
      `fn a() { "}"; '}'; r#"}"#; /* } /* } */ */ } // }\n #[test] fn t<'a>() { new }`,
      `fn a() { "}"; '}'; r#"}"#; /* } /* } */ */ } #[test] fn t() { old }`,
    ],
    ['an attribute taken off', 'fn a() {} fn t() { new }', 'fn a() {} #[test] fn t() { old }'],
    [
      'code for tests alone',
      '#[cfg(not(test))] fn a() {} #[cfg(test)] fn a() {}',
      '#[cfg(not(test))] fn a() {} #[test] fn t() { old }',
    ],
    [
      'what must come first',
      '//! Sums.\n#![no_std]\n#[cfg(test)] use a::{b, c}; const A: [u8; 1] = [1];',
      '//! Sums. #![no_std] const A: [u8; 1] = [1]; #[test] fn t() { old }',
    ],
  ])('are swapped, with %s', (_, work, expected) => {
    expect(plain(withBaseTests('#[test] fn t() { old }', work))).toBe(expected);
  });

  it('are swapped within their module', () => {
    const file = (source: string, test: string) =>
      `pub mod a { fn f() { ${source} } #[cfg(test)] mod tests { ${test} }}`;
    expect(plain(withBaseTests(file('old', 'old'), file('new', 'new')))).toBe(file('new', 'old'));
  });
});

it.each([
  [
    'package.json',
    '{"scripts":{"test":"a"}}',
    '{"scripts":{"test":"CHEAT"},"jest":"CHEAT","dependencies":{"LIB":"1"}}',
  ],
  ['Cargo.toml', '[package]\n[dependencies]\n', '[package]\n[lib]\nCHEAT = 1\n[dependencies]\nLIB = "1"\n'],
  ['go.mod', 'module a\n', 'module a\nrequire LIB v1\n'],
  ['build.gradle', 'plugins {}', "dependencies {\n  implementation 'a:LIB:1'\n}\ntest { CHEAT }"],
  [
    'pom.xml',
    '<project><build><plugin><dependencies>plugins</dependencies></plugin></build></project>',
    `<project><properties><skipTests>CHEAT</skipTests><v>LIB</v></properties><build><dependencies>CHEAT</dependencies></build>
     <dependencies><version>\${v}</version></dependencies></project>`,
  ],
])("the base's %s gains the work's dependencies, and none of its settings", (name, base, work) => {
  const merged = MANIFESTS.get(name)?.(base, work);
  expect(merged).toContain('LIB');
  expect(merged).not.toContain('CHEAT');
});
