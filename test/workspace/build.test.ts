import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { type BuildOptions, build } from '../../src/workspace/index.js';
import { project } from '../support/toolchains.js';

const SCRIPTS = JSON.stringify({ scripts: { build: 'tsc', test: 'vitest' } });
const standIn = (body = '') => `#!/bin/sh\necho "\${0##*/} $*" >> calls\n${body}`;

/** Judges a project in which every tool is a stand-in that notes its arguments and then runs `body`. */
async function judge(files: Record<string, string>, options: BuildOptions = {}, body = '') {
  const tools = ['mvn', 'gradle', 'npm', 'pnpm', 'yarn', 'cargo', 'go', 'pytest'];
  const bin = project(Object.fromEntries(tools.map((tool) => [tool, standIn(body)])));
  const workspace = project({ [join(options.cwd ?? '', 'calls')]: '', ...files });
  const judgment = await build({ ...options, env: { PATH: `${bin}:${process.env.PATH}` } }).evaluate({ workspace });
  return { ...judgment, calls: readFileSync(join(workspace, options.cwd ?? '', 'calls'), 'utf8').trim() };
}

describe('choosing what to build with', () => {
  it.each([
    [{ 'pom.xml': '' }, 'mvn --batch-mode clean verify'],
    [{ 'pom.xml': '', mvnw: standIn() }, 'mvnw --batch-mode clean verify'],
    [{ 'build.gradle.kts': '' }, 'gradle --console=plain --no-daemon clean build'],
    [{ 'settings.gradle': '', gradlew: standIn() }, 'gradlew --console=plain --no-daemon clean build'],
    [{ 'package.json': `\uFEFF${SCRIPTS}` }, 'npm run build\nnpm run test'],
    [{ 'package.json': SCRIPTS, 'pnpm-lock.yaml': '' }, 'pnpm run build\npnpm run test'],
    [{ 'package.json': SCRIPTS, 'yarn.lock': '' }, 'yarn run build\nyarn run test'],
    [
      { 'package.json': '{"packageManager":"yarn@4.1.0","scripts":{"test":"x"}}', 'package-lock.json': '' },
      'yarn run test',
    ],
    [{ 'Cargo.toml': '' }, 'cargo test --workspace'],
    [{ 'go.mod': '' }, 'go test ./...'],
    [{ 'pyproject.toml': '' }, 'pytest --verbosity=0 --tb=short'],
    [{ 'pytest.ini': '', '.venv/bin/pytest': '#!/bin/sh\necho venv > calls' }, 'venv'],
  ])('reads %j', async (files, calls) => {
    expect((await judge(files)).calls).toBe(calls);
  });

  it("finds a module's wrapper and lock file at the top of the workspace", async () => {
    expect((await judge({ 'a/pom.xml': '', mvnw: standIn() }, { cwd: 'a' })).calls).toMatch(/^mvnw /);
    expect((await judge({ 'a/package.json': SCRIPTS, 'pnpm-lock.yaml': '' }, { cwd: 'a' })).calls).toMatch(/^pnpm /);
  });

  it.each([
    [{}, 'no_build', /set tool to one of maven/],
    [{ 'pom.xml': '', 'go.mod': '' }, 'ambiguous_build', /maven and go: name one/],
    [{ 'package.json': SCRIPTS, 'yarn.lock': '', 'package-lock.json': '' }, 'ambiguous_build', /npm and yarn/],
    [{ 'pom.xml': '', mvnw: 'exit 0' }, 'not_executable', /chmod \+x/],
  ])('does not guess for %j', async (files, code, reasoning) => {
    const expected = { status: 'ERROR', code, reasoning: expect.stringMatching(reasoning), calls: '' };
    expect(await judge(files)).toMatchObject(expected);
  });

  it('takes a named tool and its arguments as they are', async () => {
    const judgment = await judge({ 'pom.xml': '', 'go.mod': '' }, { tool: 'go', args: ['vet', '$HOME'] });
    expect(judgment).toMatchObject({ status: 'PASS', calls: 'go vet $HOME' });
  });

  it.each([{ tool: 'make' }, { args: [] }, { args: 'clean compile' }, { arguments: [] }])('refuses %j', (options) => {
    expect(() => build(options as BuildOptions)).toThrow(ConfigError);
  });
});

describe('a build that did nothing', () => {
  it.each([
    [{ 'package.json': '{}' }, {}],
    [{ 'package.json': '{' }, {}],
    [{ 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\" && exit 0"}}' }, {}],
    [{}, { tool: 'npm', args: ['test'] }],
    [{}, { tool: 'cargo' }],
  ] as const)('fails %j without running %j', async (files, options) => {
    expect(await judge(files, options)).toMatchObject({ status: 'FAIL', calls: '' });
  });

  it.each([
    ['build.gradle', '> Task :compileJava NO-SOURCE\n> Task :testClasses UP-TO-DATE\n> Task :jar', 'FAIL'],
    ['build.gradle', '> Task :app:compileJava\n> Task :app:test NO-SOURCE', 'PASS'],
    ['pom.xml', '[INFO] BUILD SUCCESS', 'FAIL'],
    ['package.json', 'No test files found, exiting with code 0', 'FAIL'],
    ['package.json', ' Test Files  1 passed (1)\n      Tests  2 skipped (2)', 'FAIL'],
    ['package.json', 'Tests:       1 skipped, 2 passed, 3 total', 'PASS'],
  ])('is told from the log of %s: %j', async (marker, log, status) => {
    expect((await judge({ [marker]: SCRIPTS, log }, {}, 'cat log')).status).toBe(status);
  });
});

describe('a failed build', () => {
  const gradle = (body: string, options = {}) => judge({ 'build.gradle': '' }, options, body);

  it('quotes an error from the middle of a long log', async () => {
    const { status, reasoning } = await gradle(
      `seq 50000; printf '\\033[31m%s/src/A.java:3: err' "$PWD"; sleep 0.1; echo 'or: cannot find symbol'
       echo '  symbol: variable totl'; echo '> Task :other'; seq 50000; exit 1`,
    );
    expect(status).toBe('FAIL');
    expect(reasoning).toContain('Errors:\nsrc/A.java:3: error: cannot find symbol\n  symbol: variable totl\n\n');
  });

  it('quotes a bounded number of errors, and counts the rest', async () => {
    const { reasoning } = await gradle(`seq 5000 | sed 's/.*/A.java:&: error: x/' >&2; exit 1`);
    expect(reasoning).toMatch(/A\.java:1: error.*\d{4} more lines of errors left out/s);
    expect(reasoning.length).toBeLessThan(8000);
  });

  it('quotes the end of the log too, where a cause that it does not know may stand', async () => {
    const { reasoning } = await gradle('echo "e: file://$PWD/A.kt:1 odd"; seq 99; echo disk full; exit 1');
    expect(reasoning).toMatch(/Errors:\ne: A\.kt:1 odd\n.*The log ends:\n96\n97\n98\n99\ndisk full$/s);
  });

  it('quotes the output if it knows none of the errors', async () => {
    expect((await gradle('echo JAVA_HOME is unset; exit 1')).reasoning).toContain('JAVA_HOME is unset');
  });

  it('does not go on to the tests', async () => {
    const judgment = await judge({ 'package.json': SCRIPTS }, {}, 'exit 2');
    expect(judgment).toMatchObject({ status: 'FAIL', calls: 'npm run build' });
  });

  it('is an error if it times out, or the tool is not installed', async () => {
    expect(await gradle('sleep 60', { timeout: 200 })).toMatchObject({ status: 'ERROR', code: 'timeout' });
    const judgment = await build({ env: { PATH: project() } }).evaluate({ workspace: project({ 'go.mod': '' }) });
    expect(judgment).toMatchObject({ status: 'ERROR', code: 'not_installed' });
  });
});
