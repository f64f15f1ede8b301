import { randomUUID } from 'node:crypto';
import { accessSync, constants, createWriteStream, mkdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ConfigError, messageOf } from '../core/errors.js';

/** Refuses, before any work is paid for, files that cannot be written or would overwrite an input or each other. */
export function requireWritable(
  files: Readonly<Record<string, string | undefined>>,
  inputs: readonly (string | undefined)[],
): void {
  const taken = new Set(inputs.flatMap((path) => (path === undefined ? [] : identityOf(path))));
  for (const [flag, path] of Object.entries(files)) {
    if (path === undefined) continue;
    if (taken.has(identityOf(path))) throw new ConfigError(`${flag} would overwrite ${path}: name another file.`);
    taken.add(identityOf(path));
    try {
      const existing = statOf(path);
      if (existing?.isDirectory() || /^-?$|[\\/]$/.test(path)) throw new Error('it does not name a file');
      mkdirSync(dirname(path), { recursive: true });
      accessSync(existing ? path : dirname(path), constants.W_OK);
    } catch (thrown) {
      throw new ConfigError(`${flag} ${path} cannot be written (${messageOf(thrown)}): name another file.`);
    }
  }
}

/** Writes beside the file and then renames, so that a fault leaves the earlier file whole. */
export async function writeOutput(path: string, pieces: Iterable<string>): Promise<void> {
  const existing = statOf(path);
  const target = existing?.isFile() ? realpathSync(path) : path;
  // A device or a pipe must be written to, not replaced.
  const draft = existing && !existing.isFile() ? target : `${target}.${randomUUID()}.tmp`;
  try {
    await pipeline(pieces, createWriteStream(draft));
    if (draft !== target) await rename(draft, target);
  } catch (thrown) {
    if (draft !== target) await rm(draft, { force: true });
    throw new ConfigError(`${path} cannot be written (${messageOf(thrown)}): name another file.`);
  }
}

function identityOf(path: string): string {
  const stats = statOf(path);
  return stats?.isFile() ? `${stats.dev}:${stats.ino}` : resolve(path);
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
