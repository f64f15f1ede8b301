import { fork } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { folderOf } from './install.mjs';

const ANSWER_WITHIN_MS = 120_000;
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Node's flags for any process that loads a contender. */
export const CONFINED = ['--require', here('loopback-only.cjs')];

const home = mkdtempSync(join(tmpdir(), 'veridict-bench-'));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));

/** Nothing is inherited, so a contender sees none of the user's keys, proxies or settings. */
export function environment(baseURL) {
  return {
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    HOME: home,
    USERPROFILE: home,
    OPENAI_API_KEY: 'mock',
    OPENAI_BASE_URL: baseURL,
    DO_NOT_TRACK: '1',
    OPENAI_AGENTS_DISABLE_TRACING: '1',
    LANGSMITH_TRACING: 'false',
    PROMPTFOO_DISABLE_TELEMETRY: '1',
    PROMPTFOO_DISABLE_UPDATE: '1',
    PROMPTFOO_DISABLE_REMOTE_GENERATION: 'true',
    PROMPTFOO_DISABLE_SHARING: '1',
    PROMPTFOO_CACHE_ENABLED: 'false',
    MASTRA_TELEMETRY_DISABLED: 'true',
    MASTRA_OFFLINE: 'true',
  };
}

/** The mock, in a process of its own. `take()` gives `{ calls, bodies }` since it was last called. */
export async function startMock({ keepBodies = false } = {}) {
  const { ready, ask, stop } = await start(here('mock-process.mjs'), keepBodies ? ['--keep-bodies'] : [], {});
  return { origin: ready.origin, take: () => ask({}), stop };
}

/** A contender in a process of its own, ready to judge against the first `criteria` criteria. */
export async function startContender(contender, mock, criteria) {
  let file = here(`contenders/${contender.id}.mjs`);
  if (contender.packages) {
    // Its imports must resolve to the peer's own install.
    const copy = join(folderOf(contender), 'contender.mjs');
    copyFileSync(file, copy);
    file = copy;
  }
  const env = environment(`${mock.origin}/${contender.id}/${criteria}/v1`);
  return start(here('contender-process.mjs'), [file, String(criteria)], { env, cwd: home, execArgv: CONFINED });
}

/** The line of a crashed process's output that names the error. */
export function causeIn(stderr) {
  return /^\w*Error\b.*/m.exec(stderr)?.[0] ?? 'its process ended';
}

async function start(script, args, options) {
  const child = fork(script, args, { ...options, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-20_000);
  });
  const ended = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  const stop = () => {
    child.kill('SIGKILL');
    return ended;
  };

  function answer() {
    let timer;
    return new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error('it did not answer in time')), ANSWER_WITHIN_MS);
      child.once('message', (message) => (message.error ? reject(new Error(message.error)) : resolve(message)));
      ended.then(() => reject(new Error(causeIn(stderr))));
    })
      .catch(async (error) => {
        await stop();
        console.error(stderr);
        throw error;
      })
      .finally(() => clearTimeout(timer));
  }

  function ask(order) {
    child.send(order, () => {});
    return answer();
  }
  return { ready: await answer(), ask, stop };
}
