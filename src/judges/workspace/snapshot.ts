import { createHash } from 'node:crypto';
import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';

const MAX_ENTRIES = 200_000;
const LARGEST_FILE_READ = 1 << 20;
// Merely looking at a repository rewrites its index; a commit or a checkout shows in these.
const GIT_STATE = ['HEAD', 'packed-refs', 'refs'];

/**
 * A hash that changes when a folder's files do. Large files and installed packages count by size and time, all others
 * by content. Rejects for a folder of more than 200,000 entries.
 */
export async function snapshotOf(folder: string, signal: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  let entries = 0;

  async function visit(parent: string, names: readonly string[], installed: boolean): Promise<void> {
    for (const name of names.toSorted()) {
      signal.throwIfAborted();
      if (++entries > MAX_ENTRIES) throw new RangeError(`${folder} has more than ${MAX_ENTRIES} entries.`);
      const path = join(parent, name);
      const stats = await lstat(path);
      hash.update(`\0${path}\0${stats.mode}\0`);
      if (stats.isDirectory()) {
        const inside = (await readdir(path)).filter((entry) => name !== '.git' || GIT_STATE.includes(entry));
        await visit(path, inside, installed || name === 'node_modules');
      } else if (stats.isSymbolicLink()) hash.update(await readlink(path));
      else if (stats.isFile() && !installed && stats.size <= LARGEST_FILE_READ) hash.update(await readFile(path));
      else hash.update(`${stats.size} ${stats.mtimeMs}`);
    }
  }

  await visit(folder, await readdir(folder), false);
  return hash.digest('hex');
}
