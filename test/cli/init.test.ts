import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadPolicy } from '../../src/policy/load.js';
import { runCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { hasGit, projectRepository } from '../support/project-folder.js';
import { scratchFolder } from '../support/scratch.js';
import { requireToolchain } from '../support/toolchains.js';

const NPM_PROJECT = { 'package.json': '{"scripts":{"test":"node check.js"}}', 'check.js': 'process.exit(1)' };
const policyIn = (folder: string) => readFileSync(join(folder, 'veridict.yaml'), 'utf8');

test("an npm project's policy follows its tests", async (context) => {
  requireToolchain(context, 'npm');
  const cwd = scratchFolder(NPM_PROJECT);
  expect((await runCli(['init'], { cwd })).stdout).toContain('npm run test');
  expect((await runCli(['judge'], { cwd })).status).toBe(1);
  writeFileSync(join(cwd, 'check.js'), '');
  expect((await runCli(['judge'], { cwd })).status).toBe(0);
});

test.skipIf(!hasGit).each([
  ['pom.xml', 'tool: maven'],
  ['build.gradle.kts', 'tool: gradle'],
  ['Cargo.toml', 'tool: cargo'],
  ['go.mod', 'tool: go'],
  ['pyproject.toml', 'tool: pytest'],
  ['notes.txt', 'preset: support'],
])('the policy for %s has "%s", and loads with its suggestions switched on too', async (marker, expected) => {
  const { workspace, at, write, commit } = projectRepository({ [marker]: '' });
  expect((await runCli(['init'], { cwd: workspace })).status).toBe(0);
  expect(policyIn(workspace)).toContain(expected);
  await loadPolicy(at('veridict.yaml'));
  write({ 'veridict.yaml': policyIn(workspace).replace(/# (?= *- |[a-z]+:)/g, '') });
  await loadPolicy(at('veridict.yaml'), { workspace, base: commit() });
});

test.each([
  [{ 'pom.xml': '' }, false],
  [{ 'pom.xml': '', 'core/src/test/java/ATest.java': '' }, true],
  [{ 'package.json': '{"scripts":{"build":"tsc"}}' }, false],
  [{ 'Cargo.toml': '', 'src/lib.rs': '// #[test]' }, false],
  [{ 'Cargo.toml': '', 'src/lib.rs': '#[tokio::test] async fn a() {}' }, true],
  [{ 'setup.py': '', 'venv/lib/site-packages/six/test_six.py': '' }, false],
  [{ 'setup.py': '', 'tests/check_a.py': '' }, true],
])('the policy for %j guards its tests: %s', async (files, guards) => {
  const cwd = scratchFolder(files);
  await runCli(['init'], { cwd });
  expect(/^ {2}- \{ type: tests-intact/m.test(policyIn(cwd))).toBe(guards);
});

test('a package with no scripts gets the support preset, which answers', async () => {
  const cwd = scratchFolder({ 'package.json': '{}' });
  const { stdout, stderr } = await runCli(['init'], { cwd });
  expect(stderr).toMatch(/no build to check/);
  expect(stdout).toMatch(/ ask "/);
  const { env } = await mockProvider();
  expect((await runCli(['ask', 'Hi', '--model', 'openai:m'], { cwd, env })).status).toBe(0);
});

test.skipIf(!hasGit)('the hook settings are JSON that pins the base when a session starts', async () => {
  const { stdout } = await runCli(['init'], { cwd: projectRepository(NPM_PROJECT).workspace });
  const { hooks } = JSON.parse(/^\{.*^\}/ms.exec(stdout)?.[0] ?? '');
  expect(hooks.Stop[0].hooks).toEqual([
    { type: 'command', command: expect.stringMatching(/main\.js'? hook --base HEAD --timeout 14m$/), timeout: 900 },
  ]);
  expect(hooks.SessionStart).toEqual(hooks.Stop);
});

test('several build tools need a choice', async () => {
  const cwd = scratchFolder({ 'pom.xml': '', 'go.mod': '' });
  expect(await runCli(['init'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/--tool.*maven, go/),
  });
  await runCli(['init', '--tool', 'go', '--tool', 'maven'], { cwd });
  expect(policyIn(cwd)).toMatch(/tool: go.*tool: maven/s);
});

test.each(['veridict.yaml', 'veridict.yml', 'veridict.json'])('%s is never replaced without --force', async (name) => {
  const cwd = scratchFolder({ [name]: 'mine' });
  const kept = () => readFileSync(join(cwd, name), 'utf8') === 'mine';
  expect((await runCli(['init'], { cwd })).status).toBe(2);
  expect(kept()).toBe(true);
  await runCli(['init', '--force'], { cwd });
  expect(kept()).toBe(name === 'veridict.json');
  expect(existsSync(join(cwd, 'veridict.yaml'))).toBe(name === 'veridict.yaml');
});

test.skipIf(!hasGit).each([
  ['package.json', ['.npmrc', 'tests/a.js', 'src/__tests__/a.js', 'src/a.spec.ts', 'vitest.config.ts']],
  ['pyproject.toml', ['pytest.ini', 'tests/a_test.py', 'tests/conftest.py']],
  ['pom.xml', ['.mvn/maven.config', 'mvnw', 'src/test/A.java']],
])('the guard that init suggests for %s refuses %j, and no source', async (marker, guarded) => {
  const { workspace, at, write, commit } = projectRepository({ [marker]: NPM_PROJECT['package.json'] });
  expect((await runCli(['init'], { cwd: workspace })).stdout).toContain('uncomment changed-only');
  write({ 'veridict.yaml': `mandatory:\n${/- \{ type: changed-only.*/.exec(policyIn(workspace))?.[0]}` });
  const judge = await (await loadPolicy(at('veridict.yaml'), { workspace, base: commit() })).judge();
  write({ 'src/main/a.js': '' });
  expect((await judge.evaluate({ workspace })).status).toBe('PASS');
  write(Object.fromEntries(guarded.map((path) => [path, ''])));
  const { reasoning } = await judge.evaluate({ workspace });
  for (const path of guarded) expect(reasoning).toContain(`"${path}" (added)`);
});
