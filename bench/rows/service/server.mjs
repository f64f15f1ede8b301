import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));

/** Starts `veridict serve` on the folder's policy.json, and adds the process to `children` for the caller to end. */
export async function startServer(folder, env, children) {
  const files = ['--policy', join(folder, 'policy.json'), '--db', join(folder, 'runs.db')];
  const args = [CLI, 'serve', '--port', '0', '--json', ...files];
  const log = openSync(join(folder, 'log'), 'a');
  const server = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', log] });
  children.push(server);
  closeSync(log);
  const [ready] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
  const [url] = /http:[^"]+/.exec(String(ready)) ?? [];
  if (!url) throw new Error(`The server did not start: ${readFileSync(join(folder, 'log'), 'utf8')}`);
  return { server, url };
}

/** The peak so far on Linux, and elsewhere the size now. */
export function residentMegabytes(pid) {
  const status = `/proc/${pid}/status`;
  const kibibytes = existsSync(status)
    ? /VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))[1]
    : execFileSync('ps', ['-o', 'rss=', '-p', String(pid)]);
  return (Number(kibibytes) * 1024) / 1e6;
}
