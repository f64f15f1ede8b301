import { existsSync } from 'node:fs';
import { readFile, realpath, writeFile } from 'node:fs/promises';
import { glob } from 'tinyglobby';
import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { requireChoice } from '../core/options.js';
import { detectTool, planBuild } from '../judges/workspace/build-plan.js';
import { BUILD_TOOLS, type BuildTool, TOOLCHAINS } from '../judges/workspace/build-tools.js';
import { CHECK_FILES } from '../judges/workspace/check-files.js';
import { findRepository } from '../judges/workspace/git.js';
import { hasHistory } from '../judges/workspace/git-untracked.js';
import { hasRustTests } from '../judges/workspace/tests-intact/rust.js';
import { POLICY_FILE_NAMES } from '../policy/find.js';
import { EXIT, type ExitStatus } from './exit.js';
import { codeSteps, supportSteps } from './init/next-steps.js';
import { type Build, codePolicy, SUPPORT_POLICY } from './init/starters.js';
import { say } from './terminal.js';

export interface InitFlags {
  readonly tool?: readonly string[];
  readonly force?: boolean;
}

export async function init({ tool: named, force = false }: InitFlags): Promise<ExitStatus> {
  const folder = await realpath('.');
  const file = targetFile(force);
  const builds: Build[] = [];
  for (const tool of named ? namedTools(named) : await detectedTools(folder)) {
    const plan = await planBuild(tool, undefined, folder, folder);
    if ('steps' in plan) {
      const runs = plan.steps.map((step) => step.join(' '));
      builds.push({ tool, runs, hasTests: await hasTests(tool, runs) });
    } else if (named) throw new ConfigError(plan.lacks);
    else say(`There is no build to check: ${plan.lacks}`);
  }
  const isCode = builds.length > 0;
  const policy = isCode ? codePolicy(builds, await hasHistory(folder)) : SUPPORT_POLICY;
  await writeFile(file, policy, { flag: force ? 'w' : 'wx' }).catch((thrown) => {
    throw new ConfigError(`${file} cannot be written (${messageOf(thrown)}): check the folder.`, { cause: thrown });
  });
  const inGit = (await findRepository(folder)) !== undefined;
  process.stdout.write(isCode ? codeSteps(file, builds, inGit) : supportSteps(file));
  return EXIT.passed;
}

async function hasTests(tool: BuildTool, runs: readonly string[]): Promise<boolean> {
  if (TOOLCHAINS[tool].args === undefined) return runs.some((run) => run.endsWith(' test'));
  const others = { ignore: ['**/{node_modules,site-packages,target,vendor}/**'], followSymbolicLinks: false };
  if ((await glob([...CHECK_FILES[tool].tests], others)).length > 0) return true;
  for (const file of tool === 'cargo' ? await glob('**/*.rs', others) : []) {
    if (hasRustTests(await readFile(file, 'utf8'))) return true;
  }
  return false;
}

function targetFile(force: boolean): string {
  const [file = 'veridict.yaml', ...others] = POLICY_FILE_NAMES.filter((name) => existsSync(name));
  // A second policy beside one that stays would make every command ask which is meant.
  const stays = others.at(-1) ?? (file.endsWith('.json') ? file : undefined);
  if (stays) throw new ConfigError(`${stays} already exists: remove it to start again in YAML.`);
  if (!force && existsSync(file)) throw new ConfigError(`${file} already exists: replace it with --force.`);
  return file;
}

function namedTools(names: readonly string[]): BuildTool[] {
  for (const name of names) requireChoice('--tool', name, BUILD_TOOLS);
  return [...new Set(names as readonly BuildTool[])];
}

async function detectedTools(folder: string): Promise<BuildTool[]> {
  try {
    return [await detectTool(folder, folder)];
  } catch (thrown) {
    const code = thrown instanceof VeridictError ? thrown.code : undefined;
    if (code === 'no_build') return [];
    if (code !== 'ambiguous_build') throw thrown;
    const fitting = BUILD_TOOLS.filter((tool) => TOOLCHAINS[tool].markers.some((marker) => existsSync(marker)));
    throw new ConfigError(
      `This folder has files of several build tools: give --tool for each that must pass (${fitting.join(', ')}).`,
    );
  }
}
