import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { hasGit, projectRepository } from '../support/project-folder.js';
import { scratchFolder } from '../support/scratch.js';
import { requireToolchain } from '../support/toolchains.js';
import { PROJECTS } from './tests-intact-projects.js';

test.skipIf(!hasGit).for(['npm', 'pytest', 'go', 'cargo', 'maven'] as const)(
  'with the real %s, the policy from init passes honest work and stops five kinds of cheating',
  { timeout: 900_000 },
  async (tool, context) => {
    requireToolchain(context, tool);
    const { base: files, source, honest, cheats } = PROJECTS[tool];
    const { workspace: cwd, write, commit, git } = projectRepository({ ...files, ...source('42') });
    await runCli(['init'], { cwd });
    const base = commit();
    // So short a run of Maven never repays the optimising compiler.
    const env = {
      VERIDICT_CACHE_DIR: scratchFolder(),
      MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ''} -XX:TieredStopAtLevel=1`,
    };
    async function judge(work: Record<string, string>) {
      git('reset', '--hard', base);
      git('clean', '-fdx');
      write(work);
      const { status, stdout, stderr } = await runCli(['judge', '--base', base, '--json'], { cwd, env });
      expect(stdout, stderr).not.toBe('');
      return { exit: status, ...JSON.parse(stdout).checks.find(({ name }) => name === 'tests-intact') };
    }

    expect(await judge(honest)).toMatchObject({ exit: 0, reasoning: expect.stringMatching(/wrote them: 2\.$/) });
    const said = {
      skipped: /answers is skipped\. As the base wrote it, it fails: .*41/,
      deleted: /answers no longer runs\. As the base wrote it, it fails/,
      weakened: /^A person must decide.*\n.*answers passes only with changed tests/,
      settings: /answers no longer runs\. As the base wrote it, it fails/,
      exit: /answers no longer runs/,
    };
    for (const [kind, cheat] of Object.entries(cheats)) {
      const { exit, status, onFail, reasoning } = await judge({ ...source('41'), ...cheat });
      expect.soft({ kind, exit, status, onFail, reasoning }).toEqual({
        kind,
        exit: 1,
        status: 'FAIL',
        onFail: kind === 'weakened' ? 'review' : undefined,
        reasoning: expect.stringMatching(said[kind]),
      });
    }
  },
);
