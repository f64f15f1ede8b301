import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter } from 'node:path';
import { text } from 'node:stream/consumers';

/** What `npm run` adds for this checkout, and settings that would do the install line's work for it. */
const NOT_A_USERS =
  /^(npm_(package|lifecycle)_|npm_config_(local_prefix|\w+_scripts)$|ONNXRUNTIME_|NODE_LLAMA_|NODE_(ENV|PATH)$|VITEST)/i;

/** The environment of a user's terminal, from which nothing of this checkout can be found. */
export function usersEnvironment(): NodeJS.ProcessEnv {
  const path = (process.env.PATH ?? '').split(delimiter).filter((folder) => !/node_modules.\.bin$/.test(folder));
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !NOT_A_USERS.test(name))),
    PATH: path.join(delimiter),
    npm_config_prefer_offline: 'true',
    // An engine's threads spin while they wait for each other, which wastes a machine that other tests share.
    VERIDICT_THREADS: '1',
  };
}

export async function attempt(line: string, cwd: string, env: NodeJS.ProcessEnv = {}) {
  const child = spawn(line, { cwd, shell: true, env: { ...usersEnvironment(), ...env }, stdio: 'pipe' });
  child.stdin.end();
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status: status as number | null, stdout, stderr };
}

/** The standard output of a command line that must succeed. */
export async function run(line: string, cwd: string, env?: NodeJS.ProcessEnv): Promise<string> {
  const { status, stdout, stderr } = await attempt(line, cwd, env);
  if (status !== 0) throw new Error(`${line}\nended with status ${status}:\n${stdout}${stderr}`);
  return stdout;
}
