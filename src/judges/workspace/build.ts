import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import type { Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { fail, pass } from '../rules/rule.js';
import { type LogSummary, readBuildLog } from './build-log.js';
import { detectTool, planBuild } from './build-plan.js';
import { BUILD_TOOLS, type BuildTool, TOOLCHAINS } from './build-tools.js';
import {
  describeEnd,
  describeOutput,
  describeRun,
  inconclusive,
  RUN_OPTIONS,
  type RunOptions,
  runFolder,
  toRunSettings,
} from './command-setup.js';
import { noteCommandStart } from './freshness.js';
import { workspaceRoot } from './paths.js';
import { type ProcessResult, runProcess } from './process.js';

export interface BuildOptions extends RunOptions {
  /** Default: the one that the project's files call for. */
  readonly tool?: BuildTool;
  /** In place of the tool's default arguments, which build the project and run its tests. */
  readonly args?: readonly string[];
}

/**
 * Builds and tests the project in `context.workspace`. A failure quotes the compiler's errors and the failed tests.
 * A time-out (default: 10 minutes) or a tool that is not installed is `ERROR`.
 *
 * @example build({ tool: 'maven', args: ['clean', 'compile'] })
 */
export function build(options: BuildOptions = {}): Judge {
  requireKnownOptions('build()', options, ['tool', 'args', ...RUN_OPTIONS]);
  const { tool: named } = options;
  if (named !== undefined) requireChoice('tool of build()', named, BUILD_TOOLS);
  const args = options.args === undefined ? undefined : toArguments('build()', options.args);
  const settings = toRunSettings('build()', options, '10m');

  return builtInJudge(
    'build',
    async (context, { signal }) => {
      const root = await workspaceRoot(context.workspace);
      const cwd = await runFolder(root, settings.cwd);
      const tool = named ?? (await detectTool(root, cwd));
      const plan = await planBuild(tool, args, root, cwd);
      if ('lacks' in plan) return fail(plan.lacks);

      const toolchain = TOOLCHAINS[tool];
      const env = { ...toolchain.env, ...settings.env };
      const endsAt = performance.now() + settings.timeoutMs;
      noteCommandStart(context);
      for (const step of plan.steps) {
        const log = readBuildLog(toolchain, cwd);
        const timeoutMs = Math.max(1, endsAt - performance.now());
        const result = await runProcess(step, { cwd, env, signal, timeoutMs, onOutput: log.add });
        const mustShowWork = args === undefined && toolchain.announcesWork === true;
        const stop =
          inconclusive(step, result, settings.timeoutMs) ?? failure(step, result, log.finish(), mustShowWork);
        if (stop) return stop;
      }
      return pass(`${plan.steps.map(describeRun).join(' and ')} succeeded.`);
    },
    {
      requires: ['workspace'],
      cost: 'compute',
      fingerprint: fingerprintOf('build', named, args, settings.cwd, settings.env),
    },
  );
}

function failure(
  step: readonly string[],
  result: ProcessResult,
  { problems, ending, worked, idle }: LogSummary,
  mustShowWork: boolean,
): Verdict | undefined {
  if (result.exitCode !== 0) {
    const last = ending && `\n\nThe log ends:\n${ending}`;
    const evidence = problems ? `\n\nErrors:\n${problems}${last}` : describeOutput(result);
    return fail(`${describeRun(step)} ${describeEnd(result)}.${evidence}`);
  }
  if (worked || !(idle || mustShowWork)) return undefined;
  return fail(
    `${describeRun(step)} exited with status 0, but its log shows nothing built or tested.${describeOutput(result)}`,
  );
}

/** @internal */
export function toArguments(call: string, args: unknown): string[] {
  const words: unknown[] = Array.isArray(args) ? Array.from(args) : [];
  if (words.length > 0 && words.every((word): word is string => typeof word === 'string' && !word.includes('\0'))) {
    return words;
  }
  throw new ConfigError(`args of ${call} must be a list of strings, such as ["clean", "compile"], or be left out.`);
}
