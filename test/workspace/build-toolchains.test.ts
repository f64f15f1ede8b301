import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { allOf } from '../../src/judges/jury/logic.js';
import { type BuildOptions, build, testReport } from '../../src/workspace/index.js';
import { project, requireToolchain } from '../support/toolchains.js';

const POM = `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>calc</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
</project>`;

// Each project has a function that returns `value`, and a test that wants 42.
const PROJECTS = {
  maven: (value: string) => ({
    'pom.xml': POM,
    'src/main/java/Calc.java': `class Calc { static int answer() { return ${value}; } }`,
    'src/test/java/CalcTest.java':
      'public class CalcTest { @org.junit.Test public void answers() { org.junit.Assert.assertEquals(42, Calc.answer()); } }',
  }),
  npm: (value: string) => ({
    'package.json': JSON.stringify({ scripts: { build: 'node --check calc.js', test: 'node --test' } }),
    'calc.js': `exports.answer = () => ${value};`,
    'calc.test.js': `require('node:test')('answers', () => require('node:assert').equal(require('./calc.js').answer(), 42));`,
  }),
  cargo: (value: string) => ({
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    'src/lib.rs': `pub fn answer() -> i32 { ${value} }\n#[test]\nfn answers() { assert_eq!(answer(), 42); }`,
  }),
  go: (value: string) => ({
    'go.mod': 'module calc\n\ngo 1.18\n',
    'calc.go': `package calc\nfunc Answer() int { return ${value} }`,
    'calc_test.go': `package calc\nimport "testing"\nfunc Test_answers(t *testing.T) { if Answer() != 42 { t.Errorf("got %d", Answer()) } }`,
  }),
  pytest: (value: string) => ({
    'pytest.ini': '[pytest]\naddopts = -qq\n',
    'calc.py': `def answer():\n    return ${value}\n`,
    'test_calc.py': 'from calc import answer\ndef test_answers():\n    assert answer() == 42\n',
  }),
};

const judge = (files: Record<string, string>, options?: BuildOptions) =>
  build(options).evaluate({ workspace: project(files) });
const errorsOf = (reasoning: string) => /\nErrors:\n(.*?)(?:\n\n|$)/s.exec(reasoning)?.[1];

// The first run of Maven fetches its plugins.
const SLOW = { timeout: 300_000 };

describe.each([
  ['maven', /src\/main\/java\/Calc\.java:\[1,\d+\] illegal start of expression/],
  ['npm', /calc\.js:1.*SyntaxError/s],
  ['cargo', /error: expected expression.*src\/lib\.rs:1/s],
  ['go', /calc\.go:2:\d+: syntax error/],
  ['pytest', /calc\.py", line 2.*SyntaxError/s],
] as const)('the real %s', SLOW, (tool, compilerError) => {
  it(`passes a sound ${tool} project`, async (context) => {
    requireToolchain(context, tool);
    const { status, reasoning } = await judge(PROJECTS[tool]('42'));
    expect(status, reasoning).toBe('PASS');
  });

  it(`quotes a failed ${tool} test`, async (context) => {
    requireToolchain(context, tool);
    const { status, reasoning } = await judge(PROJECTS[tool]('41987'));
    expect(status).toBe('FAIL');
    expect(errorsOf(reasoning), reasoning).toMatch(/answers.*41987/s);
  });

  it(`quotes the compiler's error in a ${tool} project`, async (context) => {
    requireToolchain(context, tool);
    const { status, reasoning } = await judge(PROJECTS[tool]('4 + % ;'));
    expect(status).toBe('FAIL');
    expect(errorsOf(reasoning), reasoning).toMatch(compilerError);
  });
});

describe('a real tool that exits with 0', SLOW, () => {
  it.for([
    ['maven', { 'pom.xml': POM }, { args: ['compile'] }],
    ['npm', { 'package.json': '{"scripts":{"test":"node --test"}}' }, {}],
    ['go', { 'go.mod': 'module calc\n' }, { args: ['build', './...'] }],
    ['pytest', { 'test_a.py': 'import pytest\n@pytest.mark.skip\ndef test_a(): pass\n' }, {}],
  ] as const)('fails if %s found nothing to build or test', async ([tool, files, options], context) => {
    requireToolchain(context, tool);
    const { status, reasoning } = await judge(files, { tool, ...options });
    expect([status, reasoning]).toEqual(['FAIL', expect.stringContaining('nothing built or tested')]);
  });

  it('leaves a pytest report that testReport accepts', async (context) => {
    requireToolchain(context, 'pytest');
    const both = allOf(build({ args: ['--junitxml=out/junit.xml'] }), testReport('out/*.xml'));
    const { status, checks } = await both.evaluate({ workspace: project(PROJECTS.pytest('42')) });
    expect([status, checks[1]?.reasoning]).toEqual(['PASS', 'Tests: 1 passed, 0 failed, 0 skipped.']);
  });
});

it('builds the Spring Boot example with Maven, but not once an import is gone', SLOW, async (context) => {
  requireToolchain(context, 'maven');
  const workspace = project();
  cpSync(new URL('../../examples/spring-boot/project', import.meta.url), workspace, { recursive: true });
  const compile = build({ args: ['clean', 'compile'] });
  const good = await compile.evaluate({ workspace });
  expect(good.status, good.reasoning).toBe('PASS');

  const controller = join(workspace, 'src/main/java/com/example/greeting/HelloController.java');
  writeFileSync(controller, readFileSync(controller, 'utf8').replace(/import .*RestController;/, ''));
  const broken = await compile.evaluate({ workspace });
  expect(broken.status).toBe('FAIL');
  expect(broken.reasoning).toMatch(/HelloController\.java:\[7,2\] cannot find symbol\s+symbol: +class RestController/);
});
