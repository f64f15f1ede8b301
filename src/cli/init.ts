import { existsSync } from 'node:fs';
import { realpath, writeFile } from 'node:fs/promises';
import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { requireChoice } from '../core/options.js';
import { detectTool, planBuild } from '../judges/workspace/build-plan.js';
import { BUILD_TOOLS, type BuildTool, TOOLCHAINS } from '../judges/workspace/build-tools.js';
import { findRepository } from '../judges/workspace/git.js';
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
    if ('steps' in plan) builds.push({ tool, runs: plan.steps.map((step) => step.join(' ')) });
    else if (named) throw new ConfigError(plan.lacks);
    else say(`There is no build to check: ${plan.lacks}`);
  }
  const isCode = builds.length > 0;
  await writeFile(file, isCode ? codePolicy(builds) : SUPPORT_POLICY, { flag: force ? 'w' : 'wx' }).catch((thrown) => {
    throw new ConfigError(`${file} cannot be written (${messageOf(thrown)}): check the folder.`, { cause: thrown });
  });
  const inGit = (await findRepository(folder)) !== undefined;
  process.stdout.write(isCode ? codeSteps(file, builds, inGit) : supportSteps(file));
  return EXIT.passed;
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
