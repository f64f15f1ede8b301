import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import spawn from 'cross-spawn';
import { labelOf } from './catalog.mjs';

export const INSTALLED = fileURLToPath(new URL('installed/', import.meta.url));
const NPM_TIMEOUT_MS = 20 * 60_000;

/** Runs npm in `cwd`, and gives what it printed. */
export function npm(cwd, ...args) {
  const options = { cwd, encoding: 'utf8', timeout: NPM_TIMEOUT_MS, maxBuffer: 2 ** 26 };
  const { status, stdout, stderr, error } = spawn.sync('npm', [...args, '--no-update-notifier'], options);
  if (status === 0) return stdout;
  console.error(stderr);
  throw new Error(`npm ${args[0]} failed: ${error?.message ?? /^npm error (.+)/m.exec(stderr)?.[1] ?? status}`);
}

/** Installs `dependencies` into a project of their own, as a user would, but without running their scripts. */
export function installProject(folder, dependencies) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module', dependencies }));
  npm(folder, 'install', '--ignore-scripts', '--no-audit', '--no-fund', '--no-package-lock', '--prefer-offline');
}

const failures = new Map();

/** The folder that holds a peer, which is installed on first use. A failed install is not tried twice in one run. */
export function folderOf(peer) {
  const folder = join(INSTALLED, peer.id);
  // Written last, so that an install that was interrupted is done again.
  const stamp = join(folder, 'installed.json');
  const wanted = JSON.stringify(peer.packages);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return folder;
  if (failures.has(peer)) throw failures.get(peer);
  console.error(`Installing ${labelOf(peer)}`);
  try {
    installProject(folder, peer.packages);
  } catch (error) {
    failures.set(peer, error);
    throw error;
  }
  writeFileSync(stamp, wanted);
  return folder;
}
