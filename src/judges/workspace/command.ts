import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { requireKnownOptions } from '../../core/options.js';
import { fail, pass } from '../rules/rule.js';
import {
  describeEnd,
  describeOutput,
  describeRun,
  inconclusive,
  NOT_STARTED,
  RUN_OPTIONS,
  type RunOptions,
  runFolder,
  toRunSettings,
} from './command-setup.js';
import { withContextVariables } from './context-variables.js';
import { noteCommandStart } from './freshness.js';
import { workspaceRoot } from './paths.js';
import { requireCommandLine, runProcess } from './process.js';

export interface CommandOptions extends RunOptions {
  /** The status that passes, a list of them, or `'non-zero'`. Default: 0. */
  readonly exitCode?: number | readonly number[] | 'non-zero';
}

/**
 * Runs a shell line, or a program with its arguments, in `context.workspace`, and passes on the expected exit status.
 * A time-out (default: 2 minutes) or a program that cannot be started is `ERROR`.
 *
 * @example command('./smoke.sh', { timeout: '30s' })
 */
export function command(run: string | readonly string[], options: CommandOptions = {}): Judge {
  requireCommandLine('command()', run);
  requireKnownOptions('command()', options, ['exitCode', ...RUN_OPTIONS]);
  const line = typeof run === 'string' ? run : [...run];
  const expected = toExpected(options.exitCode ?? 0);
  const settings = toRunSettings('command()', options, '2m');
  const isExpected = (status: number): boolean => (expected === 'non-zero' ? status !== 0 : expected.includes(status));

  return builtInJudge(
    'command',
    async (context, { signal }) => {
      const cwd = await runFolder(context.workspace, settings.cwd);
      const root = await workspaceRoot(context.workspace);
      noteCommandStart(context);
      const result = await withContextVariables(context, String(line), (variables) => {
        const env = { ...variables, VERIDICT_WORKSPACE: root, ...settings.env };
        return runProcess(line, { cwd, env, signal, timeoutMs: settings.timeoutMs });
      });
      const error = inconclusive(line, result, settings.timeoutMs);
      if (error) return error;
      const ended = `${describeRun(line)} ${describeEnd(result)}`;
      if (result.exitCode !== null && isExpected(result.exitCode)) return pass(`${ended}.${describeOutput(result)}`);
      const wanted = expected === 'non-zero' ? 'a status other than 0' : `status ${expected.join(' or ')}`;
      return fail(`${ended}, and must exit with ${wanted}.${describeOutput(result)}`);
    },
    {
      requires: ['workspace'],
      cost: 'compute',
      fingerprint: fingerprintOf('command', line, expected, settings.cwd, settings.env),
    },
  );
}

function toExpected(exitCode: NonNullable<CommandOptions['exitCode']>): readonly number[] | 'non-zero' {
  if (exitCode === 'non-zero') return exitCode;
  const statuses = [exitCode].flat();
  if (statuses.length === 0 || !statuses.every((status) => Number.isInteger(status) && status >= 0 && status <= 255)) {
    throw new ConfigError('exitCode of command() must be a status from 0 to 255, a list of them, or "non-zero".');
  }
  if (statuses.some((status) => NOT_STARTED.has(status))) {
    throw new ConfigError('exitCode of command() cannot be 126 or 127, which mean that the program did not start.');
  }
  return statuses;
}
