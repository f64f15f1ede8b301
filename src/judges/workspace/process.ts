import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { abortError } from '../../core/deadline.js';
import { ConfigError, messageOf, VeridictError } from '../../core/errors.js';
import { childEnvironment, type Environment } from './environment.js';
import { onInterrupt } from './interrupts.js';
import { keepOutput, type Output } from './output.js';
import { type ProcessTree, processTree } from './process-tree.js';

/** A line for the shell, or a program and its arguments, which no shell reads. */
export type CommandLine = string | readonly string[];

/** The name that the shell puts before its own complaints, which tells them from a program's. */
export const SHELL_NAME = 'veridict-sh';

const DEFAULT_OUTPUT_BYTES = 4000;
const GRACE_MS = 1000;
const FLUSH_MS = 250;
const WINDOWS = process.platform === 'win32';

export interface ProcessOptions {
  readonly cwd: string;
  /** Default: none. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** Added to the inherited variables. */
  readonly env?: Environment;
  /** Text for standard input, which is closed after it, or from the start. */
  readonly stdin?: string;
  /** Pass on the model vendors' keys, as an agent needs. The service's own keys never are. */
  readonly keepModelKeys?: boolean;
  /** Bytes to keep of each stream. Default: 4000. */
  readonly maxOutputBytes?: number;
  /** Sees all of the output as it comes, the part that is not kept included. */
  readonly onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
}

export interface ProcessResult {
  /** `null` if a signal ended it, or it timed out. */
  readonly exitCode: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly timedOut: boolean;
  readonly stdout: Output;
  readonly stderr: Output;
}

/** Throws `ConfigError` unless `run` is a command line that the system could start. */
export function requireCommandLine(what: string, run: unknown): asserts run is CommandLine {
  const words: unknown[] = Array.isArray(run) ? Array.from(run) : [run];
  if (!words.every((word): word is string => typeof word === 'string' && !word.includes('\0')) || !words[0]?.trim()) {
    throw new ConfigError(
      `${what} needs a shell line, or a list of strings: a program and its arguments, without NUL.`,
    );
  }
}

/**
 * Runs a program to its end or its time-out, and leaves none of its children running. Rejects with the code
 * `not_installed`, `not_executable` or `spawn_failed` if it cannot start, and with `cancelled` or `timeout` if `signal`
 * aborts or this process is interrupted.
 */
export async function runProcess(run: CommandLine, options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, signal, maxOutputBytes = DEFAULT_OUTPUT_BYTES } = options;
  // The system reports a missing folder just as it does a missing program.
  if (!(await stat(cwd).catch(() => undefined))?.isDirectory()) {
    throw new VeridictError('spawn_failed', `Cannot run a command in ${cwd}: it is not a folder.`);
  }
  // npm, Maven and Gradle are batch files on Windows, which Node will not start by itself.
  const start = WINDOWS ? (await import('cross-spawn')).default : spawn;
  if (signal?.aborted) throw abortError(signal);

  const mark = `VERIDICT_PROCESS_${randomBytes(12).toString('hex').toUpperCase()}`;
  const [program = '', ...args] = typeof run !== 'string' ? run : WINDOWS ? [run] : ['/bin/sh', '-c', run, SHELL_NAME];
  let tree: ProcessTree | undefined;
  let stoppedBy: unknown;
  const stop = (error: unknown): void => {
    stoppedBy ??= error;
    tree?.kill();
  };
  const cancel = (): void => signal && stop(abortError(signal));
  const release = onInterrupt((cause) => stop(new VeridictError('cancelled', `The command was stopped by ${cause}.`)));
  signal?.addEventListener('abort', cancel);
  let child: ChildProcess | undefined;
  try {
    child = start(program, args, {
      cwd,
      env: childEnvironment({ PWD: cwd, ...options.env, [mark]: '1' }, options.keepModelKeys ?? false),
      stdio: [options.stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
      shell: WINDOWS && typeof run === 'string',
      detached: !WINDOWS,
      windowsHide: true,
    });
    if (child.pid !== undefined) tree = processTree(child.pid, mark);
    const kept = { stdout: keepOutput(maxOutputBytes), stderr: keepOutput(maxOutputBytes) };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream]?.on('error', stop).on('data', (chunk: Buffer) => {
        kept[stream].add(chunk);
        try {
          options.onOutput?.(chunk, stream);
        } catch (thrown) {
          stop(thrown);
        }
      });
    }
    // A program is free to exit without reading its input.
    child.stdin?.on('error', () => {}).end(options.stdin);

    const timedOut = await supervise(child, tree, options.timeoutMs);
    if (stoppedBy) throw stoppedBy;
    const exitCode = timedOut ? null : child.exitCode;
    return { exitCode, signal: child.signalCode, timedOut, stdout: kept.stdout.result(), stderr: kept.stderr.result() };
  } catch (thrown) {
    throw stoppedBy ?? startError(program, thrown);
  } finally {
    release();
    signal?.removeEventListener('abort', cancel);
    for (const stream of child?.stdio ?? []) stream?.destroy();
    child?.unref();
  }
}

/** Waits for the child, ends whatever is left of its tree, and tells whether it timed out. */
async function supervise(child: ChildProcess, tree: ProcessTree | undefined, timeoutMs?: number): Promise<boolean> {
  const closed = new Promise((resolve) => child.once('close', resolve));
  const exited = new Promise((resolve, reject) => child.once('exit', resolve).on('error', reject));
  const timedOut = !(await settlesWithin(exited, timeoutMs));
  // Pipes stay open for as long as a background child lives, so they get only a moment.
  if (!timedOut) await settlesWithin(closed, FLUSH_MS);
  if (tree?.isAlive()) {
    tree.terminate();
    await untilGone(tree);
  }
  tree?.kill();
  if (tree) await untilGone(tree);
  await settlesWithin(closed, GRACE_MS);
  return timedOut;
}

async function untilGone(tree: ProcessTree): Promise<void> {
  const endsAt = performance.now() + GRACE_MS;
  while (tree.isAlive() && performance.now() < endsAt) await sleep(25);
}

async function settlesWithin(work: Promise<unknown>, ms: number | undefined): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => {
    if (ms !== undefined) timer = setTimeout(resolve, ms, false);
  });
  return Promise.race([work.then(() => true), late]).finally(() => clearTimeout(timer));
}

function startError(program: string, cause: unknown): VeridictError {
  const { code } = cause as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    const message = `"${program}" was not found, or its #! line names nothing: install it, or correct PATH.`;
    return new VeridictError('not_installed', message, { cause });
  }
  if (code === 'EACCES') {
    return new VeridictError('not_executable', `"${program}" is not executable: run chmod +x on it.`, { cause });
  }
  return new VeridictError('spawn_failed', `"${program}" could not be started: ${messageOf(cause)}.`, { cause });
}
