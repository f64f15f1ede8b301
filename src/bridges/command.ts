import { resolve } from 'node:path';
import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import { addUsage } from '../core/usage.js';
import { stoppedShort } from '../judges/rules/run-completed.js';
import { notStarted } from '../judges/workspace/command-setup.js';
import type { Environment } from '../judges/workspace/environment.js';
import { keepOutput, plainText } from '../judges/workspace/output.js';
import { type CommandLine, runProcess } from '../judges/workspace/process.js';
import { type Generation, readGeneration } from '../loop/generator.js';
import { type Bridge, type BridgeOptions, type Launch, makeBridge } from './bridge.js';
import { requireAgentCommand, withPrompt } from './command-line.js';
import { failed, fieldsOf, type Reading, type Stop, unreadable } from './reading.js';
import type { AgentTask } from './task.js';

/** A finished process. The results of `spawnSync` and of execa have this shape. */
export interface CommandResult {
  readonly stdout?: string | Uint8Array | null;
  readonly stderr?: string | Uint8Array | null;
  readonly exitCode?: number | null;
  readonly status?: number | null;
  readonly signal?: string | null;
  readonly timedOut?: boolean;
  readonly error?: Error;
}

export interface CommandBridgeOptions extends BridgeOptions {
  /** Variables to add. `undefined` removes one. */
  readonly env?: Environment;
  /** Reads an agent's JSON output. It also gets the partial output of a run that stopped short. */
  readonly parse?: (stdout: string) => string | Generation;
}

const MOST_OUTPUT_BYTES = 16 * 1024 * 1024;

/**
 * A bridge to a command-line agent, which runs in the context's workspace and whose standard output is the answer.
 * The prompt goes to standard input, unless an argument is `{prompt}` or `{promptFile}`.
 *
 * @example commandBridge(['claude', '-p', '--permission-mode', 'acceptEdits'])
 */
export function commandBridge(
  command?: string | readonly string[],
  options: CommandBridgeOptions = {},
): Bridge<CommandResult> {
  if (command !== undefined) requireAgentCommand(command);
  const { env = {}, parse = (stdout: string) => stdout.trim() } = options ?? {};
  if (!isRecord(env) || Object.values(env).some((value = '') => typeof value !== 'string')) {
    throw new ConfigError('env of commandBridge() must be an object of names and strings.');
  }
  if (typeof parse !== 'function') throw new ConfigError('parse of commandBridge() must be a function.');

  function readOutput(stdout: string): Reading {
    try {
      const parsed = parse(stdout);
      const { output, toolCalls: calls, evidence, usage, execution } = readGeneration(parsed);
      const status = stoppedShort(execution) ? (execution?.status as Stop['status']) : undefined;
      const stop = status && { status, problem: `The agent's output shows that it stopped short (${status}).` };
      return { output, calls: calls ?? undefined, evidence, usage: usage && addUsage(usage), stop };
    } catch (thrown) {
      return { stop: failed(`The agent's output could not be parsed: ${messageOf(thrown)}`) };
    }
  }

  function read(result: CommandResult): Reading {
    if (!isRecord(result) || !('exitCode' in result || 'status' in result)) {
      throw unreadable('{ exitCode, stdout }, or what spawnSync() returns');
    }
    const reading = readOutput(textOf(result.stdout));
    return { ...reading, stop: stopOf(result) ?? reading.stop };
  }

  function launch(line: CommandLine, { prompt, workspace, signal }: AgentTask): Launch<CommandResult> {
    if (!workspace) throw new ConfigError('A command-line agent needs context.workspace: name the folder to work in.');
    const kept = keepOutput(MOST_OUTPUT_BYTES);
    let hasResult = false;
    const finished = withPrompt(line, prompt, async (run, stdin) => {
      const onOutput = (chunk: Buffer, stream: string): void => void (stream === 'stdout' && kept.add(chunk));
      const ended = await runProcess(run, {
        cwd: resolve(workspace),
        env,
        stdin,
        signal,
        onOutput,
        keepModelKeys: true,
      });
      // A pipeline has the status of its last program, so a missing agent before it would leave a silent success.
      const cause = ended.exitCode === 0 && notStarted(ended.stderr.text);
      if (cause) throw new VeridictError(cause.code, `The agent's command ${cause.problem}.`);
      const { text, truncated } = kept.result();
      hasResult = true;
      const error = truncated ? new Error('The agent printed more than 16 MiB: make it print less.') : undefined;
      return { exitCode: ended.exitCode, signal: ended.signal, stdout: text, stderr: ended.stderr.text, error };
    });
    return { finished, seen: () => (hasResult ? {} : readOutput(kept.result().text)) };
  }

  return makeBridge(
    {
      what: 'commandBridge()',
      ownOptions: ['env', 'parse'],
      isProgram: true,
      launch: command === undefined ? undefined : (task) => launch(command, task),
      read,
    },
    options,
  );
}

function stopOf({ exitCode, status, signal, timedOut, error, stdout, stderr }: CommandResult): Stop | undefined {
  if (timedOut || fieldsOf(error).code === 'ETIMEDOUT') {
    return { status: 'TIMEOUT', problem: 'The agent did not finish in time: raise its timeout.' };
  }
  if (error) return failed(messageOf(error));
  const code = exitCode ?? status;
  if (code === 0) return undefined;
  const said = (textOf(stderr).trim() || textOf(stdout).trim()).slice(-1000);
  const end = code == null ? `was ended by ${signal ?? 'a signal'}` : `exited with status ${code}`;
  return failed(`The agent ${end}${said ? `: ${said}` : '.'}`);
}

function textOf(stream: unknown): string {
  return plainText(stream instanceof Uint8Array ? Buffer.from(stream).toString() : String(stream ?? ''));
}
