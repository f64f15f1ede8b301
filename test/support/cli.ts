import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './scratch.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

interface CliOptions {
  readonly cwd?: string;
  readonly env?: Record<string, string | undefined>;
  readonly stdin?: string;
}

/** Starts the built command line. It has an empty model cache and is offline, so no test downloads by accident. */
export function startCli(args: readonly string[], { cwd = scratchFolder(), env, stdin }: CliOptions = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], {
    cwd,
    env: { ...process.env, VERIDICT_CACHE_DIR: scratchFolder(), HF_HUB_OFFLINE: '1', ...env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdin.on('error', () => {}).end(stdin);
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      seen[name] += chunk;
    });
  }
  const finished = once(child, 'close').then(([status]) => ({ status: status as number | null, ...seen }));
  return { child, seen, finished };
}

export function runCli(args: readonly string[], options?: CliOptions) {
  return startCli(args, options).finished;
}
