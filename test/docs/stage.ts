import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { startMockProvider } from '../support/mock-provider.js';
import { agreeably } from './model-replies.js';
import type { Project } from './project.js';

export interface Finished {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Where one page's examples run: its folder, a mock of every provider, and at most one server. */
export interface Stage {
  readonly folder: string;
  /** A set-up adds to it for the page, and an `export` line for its block. */
  readonly env: Record<string, string | undefined>;
  node(...args: string[]): Promise<Finished>;
  bash(script: string): Promise<Finished>;
  /** Runs a `veridict serve` command on a free port, which port 8080 then stands for. Gives its address. */
  serve(command: string): Promise<string>;
  /** Ends every process that is left, and the mock. */
  close(): Promise<void>;
}

// Status 1 is a verdict too: the mock decides it, and the command worked.
const FUNCTIONS = `set -euo pipefail
veridict() { node "$DOCS_MAIN" "$@" || [ $? = 1 ]; }
curl() { command curl -q -sS --fail --noproxy '*' --connect-to "::127.0.0.1:\${DOCS_SERVER:?needs a server}" "$@"; }
`;

export async function openStage(project: Project, page: string): Promise<Stage> {
  const mock = await startMockProvider(agreeably);
  const folder = project.folderOf(page);
  const home = join(project.root, 'homes', page);
  for (const path of [folder, home]) mkdirSync(path, { recursive: true });
  const { port } = new URL(mock.origin);
  const ports: Record<string, string> = { [port]: port, 11434: port };
  const env: Stage['env'] = {
    ...mock.env,
    PATH: `${dirname(process.execPath)}${delimiter}${process.env.PATH}`,
    HOME: home,
    TMPDIR: home,
    NO_COLOR: '1',
    HF_HUB_OFFLINE: '1',
    NODE_OPTIONS: `--require ${JSON.stringify(resolve('test/docs/fixtures/loopback.cjs'))}`,
    NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
    DOCS_MAIN: project.main,
  };

  const running = new Map<ChildProcess, Promise<Finished>>();
  async function stop(child: ChildProcess | undefined) {
    if (!child) return;
    child.kill('SIGKILL');
    for (const stream of child.stdio) stream?.destroy();
    await running.get(child);
  }

  function start(program: string, args: string[]) {
    const child = spawn(program, args, {
      cwd: folder,
      env: { ...env, DOCS_PORTS: JSON.stringify(ports), DOCS_SERVER: ports[8080] },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const seen = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (chunk) => {
        seen[name] += chunk;
      });
    }
    const finished = once(child, 'close')
      .then(([status]) => ({ status, ...seen }))
      .finally(() => running.delete(child));
    running.set(child, finished);
    return { child, seen, finished };
  }

  let server: ChildProcess | undefined;
  return {
    folder,
    env,
    node: (...args) => start(process.execPath, args).finished,
    bash: (script) => start('bash', ['-c', FUNCTIONS + script]).finished,
    async serve(command) {
      await stop(server);
      const script = `veridict() { exec node "$DOCS_MAIN" "$@" --host 127.0.0.1 --port 0 --json; }\n${command}`;
      const { child, seen, finished } = start('bash', ['-c', script]);
      server = child;
      await Promise.race([once(child.stdout, 'data'), finished]);
      if (!seen.stdout) throw new Error(seen.stderr);
      const url = new URL(JSON.parse(seen.stdout).url);
      ports[8080] = url.port;
      return url.origin;
    },
    async close() {
      await Promise.all([...running.keys()].map(stop));
      await mock.close();
    },
  };
}
