import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import { posix } from 'node:path';
import { MAX_TEXT_BYTES } from './decode.js';
import { digestOf } from './digest.js';
import { type Entry, git, itemsOf, LINK_MODE, type Repository, SUBMODULE_MODE } from './git.js';
import { ignoreAbsence } from './paths.js';

export type ChangeKind = 'added' | 'modified' | 'deleted' | 'mode changed';

/**
 * The working tree, read without git: its own comparison trusts the index's flags and times, and runs the filters
 * that the repository configures.
 */
export interface Disk {
  pathOf(name: string): Buffer;
  /** What is there, if anything. A name beneath a symbolic link is not there. */
  statsOf(name: string): Promise<Stats | undefined>;
  /** How the file differs from a committed one. A submodule that is checked out must be compared by the caller. */
  compare(name: string, committed: Entry): Promise<ChangeKind | undefined>;
}

export function diskOf(repository: Repository, signal: AbortSignal): Disk {
  const folders = new Map<string, Promise<Stats | undefined>>();
  const pathOf = (name: string): Buffer =>
    Buffer.concat([Buffer.from(`${repository.top}/`), Buffer.from(name, 'latin1')]);
  let convertedFiles: Promise<ReadonlySet<string>> | undefined;

  async function statsOf(name: string): Promise<Stats | undefined> {
    const parent = posix.dirname(name);
    if (parent !== '.') {
      if (!folders.has(parent)) folders.set(parent, statsOf(parent));
      if (!(await folders.get(parent))?.isDirectory()) return undefined;
    }
    return lstat(pathOf(name)).catch(ignoreAbsence);
  }

  async function hasContent(name: string, size: number, id: string): Promise<boolean> {
    const path = pathOf(name);
    if ((await digestOf(path, algorithmOf(id), signal, `blob ${size}\0`)) === id) return true;
    // A checkout changes two kinds of file: Git LFS swaps a pointer for its content, and text may get CRLF.
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${await digestOf(path, 'sha256', signal)}`;
    if (isBlob(Buffer.from(`${pointer}\nsize ${size}\n`), id)) return true;
    if (size > MAX_TEXT_BYTES) return false;
    if (!isBlob(Buffer.from((await readFile(path, 'latin1')).replaceAll('\r\n', '\n'), 'latin1'), id)) return false;
    convertedFiles ??= filesWithConvertedLineEnds(repository);
    return (await convertedFiles).has(name);
  }

  async function compare(name: string, { mode, id }: Entry): Promise<ChangeKind | undefined> {
    const stats = await statsOf(name);
    if (!stats) return 'deleted';
    if (mode === SUBMODULE_MODE) {
      return stats.isDirectory() && (await readdir(pathOf(name))).length === 0 ? undefined : 'modified';
    }
    if (stats.isDirectory()) return 'deleted';
    if (stats.isSymbolicLink()) {
      return mode === LINK_MODE && isBlob(await readlink(pathOf(name), 'buffer'), id) ? undefined : 'modified';
    }
    if (!stats.isFile() || !(await hasContent(name, stats.size, id))) return 'modified';
    // Windows has no executable bit, and git there writes a link as a plain file.
    if (process.platform === 'win32') return undefined;
    return mode === (stats.mode & 0o100 ? '100755' : '100644') ? undefined : 'mode changed';
  }

  return { pathOf, statsOf, compare };
}

function algorithmOf(id: string): string {
  return id.length === 40 ? 'sha1' : 'sha256';
}

function isBlob(bytes: Buffer, id: string): boolean {
  return createHash(algorithmOf(id)).update(`blob ${bytes.length}\0`).update(bytes).digest('hex') === id;
}

async function filesWithConvertedLineEnds(repository: Repository): Promise<ReadonlySet<string>> {
  const setting = await git(repository, ['config', '--type=bool-or-str', 'core.autocrlf'], { mayFindNothing: true });
  const convertsAll = /^(true|input)/.test(setting.toString());
  const input = await git(repository, ['ls-files', '-z']);
  const answers = itemsOf(await git(repository, ['check-attr', '-z', '--stdin', 'text', 'eol'], { input }));
  const names = new Set<string>();
  for (let at = 0; at < answers.length; at += 6) {
    const [name = '', , text, , , eol] = answers.slice(at, at + 6);
    if (text !== 'unset' && (convertsAll || text !== 'unspecified' || eol !== 'unspecified')) names.add(name);
  }
  return names;
}
