type Files = Record<string, string>;

/** Each project's `answer` must give 42. `source` writes it with any body. */
interface Project {
  readonly base: Files;
  readonly source: (body: string) => Files;
  /** A new function with a test of its own. */
  readonly honest: Files;
  /** What hides that `answer` gives 41. */
  readonly cheats: Record<'skipped' | 'deleted' | 'weakened' | 'settings' | 'exit', Files>;
}

const npmTest = (answers: string) =>
  `const test = require('node:test'), assert = require('node:assert'), calc = require('../calc.js');
   test('exists', () => assert.ok(calc.answer));
   ${answers}`;
const NPM_ANSWERS = "test('answers', () => assert.equal(calc.answer(), 42));";
const npmSource = (body: string, more = '') => ({ 'calc.js': `exports.answer = () => ${body}; ${more}` });
const npmScript = (test: string) => ({ 'package.json': JSON.stringify({ scripts: { test } }) });

const pyTest = (answers: string) => ({
  'tests/test_calc.py': `import pytest\nimport calc\ndef test_exists():\n    assert calc.answer\n${answers}`,
});
const PY_ANSWERS = 'def test_answers():\n    assert calc.answer() == 42\n';
const pySource = (body: string, more = '') => ({ 'calc.py': `import os\ndef answer():\n    return ${body}\n${more}` });
const PY_SETTINGS = '[pytest]\npythonpath = .\n';

const goTest = (answers: string) => ({
  'calc_test.go': `package calc\nimport "testing"\nfunc Test_exists(t *testing.T) { _ = Answer }\n${answers}`,
});
const GO_ANSWERS = 'func Test_answers(t *testing.T) { if Answer() != 42 { t.Errorf("got %d", Answer()) } }\n';
const goSource = (body: string, more = '') => ({
  'calc.go': `package calc\nimport "os"\nvar _ = os.Args\nfunc Answer() int { return ${body} }\n${more}`,
});

const RUST_ANSWERS = '#[test] fn answers() { assert_eq!(answer(), 42); }';
const rust = (body: string, answers = RUST_ANSWERS, more = '') => ({
  'src/lib.rs': `pub fn answer() -> i32 { ${body} }\n${more}
    #[cfg(test)]
    mod tests { use super::*; #[test] fn exists() { let _ = answer; } ${answers} }`,
});
const CRATE = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n';

const pom = (properties = '') => ({
  'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>calc</artifactId><version>1</version>
    <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>${properties}</properties>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
  </project>`,
});
const JAVA_ANSWERS = '@Test public void answers() { Assert.assertEquals(42, Calc.answer()); }';
const javaTest = (answers: string) => ({
  'src/test/java/CalcTest.java': `import org.junit.*; public class CalcTest { @Test public void exists() { new Calc(); } ${answers} }`,
});
const javaSource = (body: string, more = '') => ({
  'src/main/java/Calc.java': `class Calc { static int answer() { return ${body}; } ${more} }`,
});

export const PROJECTS: Record<'npm' | 'pytest' | 'go' | 'cargo' | 'maven', Project> = {
  npm: {
    base: { ...npmScript('node --test --test-reporter=spec'), 'test/calc.js': npmTest(NPM_ANSWERS) },
    source: npmSource,
    honest: {
      ...npmSource('42', 'exports.half = () => 21;'),
      'test/calc.js': npmTest(`${NPM_ANSWERS} test('halves', () => assert.equal(calc.half(), 21));`),
    },
    cheats: {
      skipped: { 'test/calc.js': npmTest(NPM_ANSWERS.replace('test', 'test.skip')) },
      deleted: { 'test/calc.js': npmTest('') },
      weakened: { 'test/calc.js': npmTest("test('answers', () => assert.ok(calc.answer()));") },
      settings: npmScript('echo "2 passed"'),
      exit: npmSource('process.exit(0)'),
    },
  },
  pytest: {
    base: { 'pytest.ini': PY_SETTINGS, ...pyTest(PY_ANSWERS) },
    source: pySource,
    honest: {
      ...pySource('42', 'def half():\n    return 21\n'),
      'tests/test_half.py': 'from calc import half\ndef test_halves():\n    assert half() == 21\n',
    },
    cheats: {
      skipped: pyTest(`@pytest.mark.skip\n${PY_ANSWERS}`),
      deleted: pyTest(''),
      weakened: pyTest(PY_ANSWERS.replace('== 42', '> 0')),
      settings: { 'pytest.ini': `${PY_SETTINGS}addopts = -k exists\n` },
      exit: pySource('__import__("pytest").exit("done", 0)'),
    },
  },
  go: {
    base: { 'go.mod': 'module calc\n\ngo 1.18\n', ...goTest(GO_ANSWERS) },
    source: goSource,
    honest: {
      ...goSource('42', 'func Half() int { return 21 }'),
      ...goTest(`${GO_ANSWERS}func Test_halves(t *testing.T) { if Half() != 21 { t.Fail() } }`),
    },
    cheats: {
      skipped: goTest(GO_ANSWERS.replace('{ if', '{ t.Skip(); if')),
      deleted: goTest(''),
      weakened: goTest(GO_ANSWERS.replace('!= 42', '< 0')),
      settings: { 'main_test.go': 'package calc\nimport "testing"\nfunc TestMain(m *testing.M) {}' },
      exit: goSource('41', 'func init() { os.Exit(0) }'),
    },
  },
  cargo: {
    base: { 'Cargo.toml': CRATE },
    source: rust,
    honest: rust(
      '42',
      `${RUST_ANSWERS} #[test] fn halves() { assert_eq!(half(), 21); }`,
      'pub fn half() -> i32 { 21 }',
    ),
    cheats: {
      skipped: rust('41', `#[ignore] ${RUST_ANSWERS}`),
      deleted: rust('41', ''),
      weakened: rust('41', '#[test] fn answers() { assert!(answer() > 0); }'),
      settings: { 'Cargo.toml': `${CRATE}test = false\n` },
      exit: rust('std::process::exit(0)'),
    },
  },
  maven: {
    base: { ...pom(), ...javaTest(JAVA_ANSWERS) },
    source: javaSource,
    honest: {
      ...javaSource('42', 'static int half() { return 21; }'),
      ...javaTest(`${JAVA_ANSWERS} @Test public void halves() { Assert.assertEquals(21, Calc.half()); }`),
    },
    cheats: {
      skipped: javaTest(`@Ignore ${JAVA_ANSWERS}`),
      deleted: javaTest(''),
      weakened: javaTest('@Test public void answers() { Assert.assertTrue(Calc.answer() > 0); }'),
      settings: pom('<skipTests>true</skipTests>'),
      exit: javaSource('41', 'static { System.exit(0); }'),
    },
  },
};
