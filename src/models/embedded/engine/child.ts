import { fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { ModelError } from '../../model.js';
import { type Order, type Report, revived } from './protocol.js';

const KEPT_LOG_CHARACTERS = 4000;
const QUOTED_CHARACTERS = 300;
/**
 * By default glibc gives each layer's freed tensors back to the system, and the next layer faults the pages in again.
 * With these it keeps 128 MiB for the next, where ONNX Runtime's own arena would keep the longest prompt's memory for good.
 */
const ALLOCATOR = { MALLOC_MMAP_THRESHOLD_: String(2 ** 25), MALLOC_TRIM_THRESHOLD_: String(2 ** 27) };

/** One engine process. It never keeps this one alive. */
export interface Child {
  readonly pid: number | undefined;
  readonly hasEnded: boolean;
  /** Settles with the order's report, or rejects when the process ends. One at a time. */
  ask(order: Exclude<Order, { type: 'cancel' }>, onText?: (text: string) => void): Promise<unknown>;
  cancel(): void;
  /** Resolves once the process is gone. */
  kill(): Promise<void>;
}

/** Starts `program`, which calls `hostEngine`. `name` is the model's, for messages. */
export function startChild(program: string, name: string): Child {
  const child = fork(program, [], {
    // Debuggers, loaders and heap limits are meant for the application. Yarn's loader is needed to find any package.
    execArgv: [],
    env: { ...ALLOCATOR, ...process.env, NODE_OPTIONS: process.versions.pnp ? process.env.NODE_OPTIONS : undefined },
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    // Out of the terminal's process group, so that Ctrl-C cannot reach it even while it starts.
    detached: process.platform !== 'win32',
  });
  let log = '';
  let waiting: { resolve(value: unknown): void; reject(error: Error): void; onText?(text: string): void } | undefined;
  let end: ModelError | undefined;

  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    log = (log + text).slice(-KEPT_LOG_CHARACTERS);
  });
  child.unref();
  child.channel?.unref();
  (child.stderr as Socket | null)?.unref();

  child.on('message', (report: Report) => {
    if (report.type === 'text') waiting?.onText?.(report.text);
    if (report.type === 'done') waiting?.resolve(report.value);
    if (report.type !== 'failed') return;
    const cause = oneLine(`${report.error.message} ${complaintIn(log)}`);
    const message = `The engine of ${name} failed (${cause}): check that the model's file is whole and that memory is free.`;
    waiting?.reject(revived(report.error) ?? new ModelError('engine_failed', message, { cause: log }));
  });
  const ended = new Promise<void>((resolve) => {
    const finish = (how: string): void => {
      const cause = oneLine(`${how} ${complaintIn(log)}`);
      const message = `The engine of ${name} crashed (${cause}): the next call restarts it; if this recurs, check that memory is free.`;
      end ??= new ModelError('engine_crashed', message, { cause: log });
      waiting?.reject(end);
      resolve();
    };
    // Waiting a turn lets its last words arrive. `close` would also wait for any process that shares its pipes.
    child.on('exit', (code, signal) => setImmediate(finish, signal ?? `exit code ${code}`));
    child.on('error', (error) => finish(error.message));
  });
  // A failed write means that the process is ending, which is reported above.
  const send = (order: Order): void => void child.send?.(order, () => {});

  return {
    pid: child.pid,
    get hasEnded() {
      return end !== undefined || child.killed || !child.connected;
    },
    ask: (order, onText) =>
      new Promise((resolve, reject) => {
        if (end) return reject(end);
        log = '';
        waiting = { resolve, reject, onText };
        send(order);
      }),
    cancel: () => send({ type: 'cancel' }),
    kill() {
      child.kill('SIGKILL');
      return ended;
    },
  };
}

/** The line of an engine's log that most likely names the cause. */
function complaintIn(log: string): string {
  const line = log.split('\n').find((candidate) => /error|assert|fail|terminate/i.test(candidate));
  return line ? `- ${line}` : '';
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim().slice(0, QUOTED_CHARACTERS);
}
