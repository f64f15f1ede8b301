import { type Duration, formatDuration, toMilliseconds } from '../../core/duration.js';
import { ConfigError, VeridictError } from '../../core/errors.js';
import type { Verdict } from '../../core/judgment.js';
import { isRecord } from '../../core/record.js';
import { quote } from '../../text/quoting.js';
import type { Environment } from './environment.js';
import { locate } from './paths.js';
import { type CommandLine, type ProcessResult, SHELL_NAME } from './process.js';

/** How a judge runs its program. */
export interface RunOptions {
  /** When it passes, the whole process tree is ended and the judgment is `ERROR`. */
  readonly timeout?: Duration;
  /** A folder inside the workspace. Default: the workspace. */
  readonly cwd?: string;
  /** Variables to add. A key that is otherwise withheld is passed on if it is given here. */
  readonly env?: Environment;
}

export interface RunSettings {
  readonly timeoutMs: number;
  readonly cwd: string;
  readonly env: Environment;
}

export const RUN_OPTIONS = ['timeout', 'cwd', 'env'] as const;

/** The shell's statuses for a program that it could not start. */
export const NOT_STARTED: ReadonlyMap<number | null, string> = new Map([
  [126, 'not_executable'],
  [127, 'not_installed'],
]);

const SHELL_COMPLAINT = new RegExp(
  `${SHELL_NAME}: (?:(?:line )?\\d+: )?(?!cannot )[^:\\n]+: (?:(?:command )?not found|(Permission denied))$`,
  'm',
);

/** Checks the options and fills in their defaults. */
export function toRunSettings(call: string, options: RunOptions, defaultTimeout: Duration): RunSettings {
  const { timeout = defaultTimeout, cwd = '.', env = {} } = options;
  if (typeof cwd !== 'string' || cwd.trim() === '') {
    throw new ConfigError(`cwd of ${call} must be the path of a folder inside the workspace.`);
  }
  if (!isRecord(env)) throw new ConfigError(`env of ${call} must be an object of names and strings.`);
  for (const [name, value = ''] of Object.entries(env)) {
    if (!/^[^=\0]+$/.test(name) || typeof value !== 'string' || value.includes('\0')) {
      throw new ConfigError(`env of ${call} cannot set ${quote(name)}: give a name without "=" a string without NUL.`);
    }
  }
  return { timeoutMs: toMilliseconds(timeout, `The timeout of ${call}`), cwd, env: { ...env } };
}

/** The real path of the folder to run in. */
export async function runFolder(workspace: string, cwd: string): Promise<string> {
  const found = await locate(workspace, cwd);
  if (found.kind === 'folder') return found.path;
  throw new VeridictError('invalid_path', `${quote(cwd)} is not a folder in the workspace: create it, or correct cwd.`);
}

/** A command line as a reasoning names it. */
export function describeRun(run: CommandLine): string {
  return quote(typeof run === 'string' ? run : run.join(' '));
}

/** How a process that did not time out ended. */
export function describeEnd({ exitCode, signal }: ProcessResult): string {
  return exitCode === null ? `was ended by ${signal}` : `exited with status ${exitCode}`;
}

/** What the process printed, as paragraphs to follow a sentence. */
export function describeOutput({ stdout, stderr }: ProcessResult): string {
  const paragraph = (title: string, text: string): string => (text.trim() ? `\n\n${title}:\n${text.trimEnd()}` : '');
  return paragraph('Standard output', stdout.text) + paragraph('Standard error', stderr.text);
}

/** Why a program in a run could not be started, if the shell complained of one or `exitCode` says so. */
export function notStarted(
  printed: string,
  exitCode: number | null = null,
): { code: string; problem: string } | undefined {
  // The status alone misses "missing | tee log" and "! missing", both of which end with 0.
  const complaint = SHELL_COMPLAINT.exec(printed);
  const code = complaint ? NOT_STARTED.get(complaint[1] ? 126 : 127) : NOT_STARTED.get(exitCode);
  if (code === 'not_installed')
    return { code, problem: 'needs a program that was not found: install it, or correct PATH' };
  return code ? { code, problem: 'needs a program that is not executable: run chmod +x on it' } : undefined;
}

/** The `ERROR` for a run that says nothing about the work: it timed out, or a program in it could not be started. */
export function inconclusive(run: CommandLine, result: ProcessResult, timeoutMs: number): Verdict | undefined {
  const error = (code: string, problem: string): Verdict => ({
    status: 'ERROR',
    code,
    reasoning: `${describeRun(run)} ${problem}.${describeOutput(result)}`,
  });
  if (result.timedOut) {
    return error('timeout', `did not finish within ${formatDuration(timeoutMs)} and was stopped: raise its timeout`);
  }
  const cause = notStarted(`${result.stderr.text}\n${result.stdout.text}`, result.exitCode);
  return cause && error(cause.code, cause.problem);
}
