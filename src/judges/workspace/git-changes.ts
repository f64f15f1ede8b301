import { join } from 'node:path';
import {
  type Entry,
  findCommit,
  git,
  itemsOf,
  type Listing,
  type Repository,
  requireCommit,
  SUBMODULE_MODE,
  treeOf,
} from './git.js';
import { type ChangeKind, type Disk, diskOf } from './git-disk.js';
import { untrackedNow, untrackedSince } from './git-untracked.js';
import { filesUnder } from './walk.js';

export interface Change {
  /** From the top of the outermost repository, with `/`. */
  readonly path: string;
  readonly kind: ChangeKind;
  /** Set if the file on disk is as it was at the base, and only the index or the latest commit differs. */
  readonly onlyIn?: 'the index' | 'HEAD';
  readonly untracked?: boolean;
  /** The file at the base, and the repository or submodule that holds it. */
  readonly before?: { readonly repository: Repository; readonly entry: Entry };
}

export interface ChangeOptions {
  /** Whose ignore rules hide an untracked file: those committed at the base, or all that apply today. */
  readonly ignoreRules: 'base' | 'current';
  /** Only changes beneath this folder count. It is a path from the top that ends in `/`, or empty for all. */
  readonly beneath: string;
  readonly signal: AbortSignal;
}

const FILES_AT_ONCE = 32;

/** Every file that differs from a commit on disk, in the index or at HEAD, by path. A rename is two changes. */
export async function changesSince(repository: Repository, commit: string, options: ChangeOptions): Promise<Change[]> {
  const disk = diskOf(repository, options.signal);
  const base = await treeOf(repository, commit);
  const latest = await findCommit(repository, 'HEAD');
  const head = latest === commit ? base : latest ? await treeOf(repository, latest) : new Map<string, Entry>();
  const index = await indexOf(repository);
  const untracked = await (options.ignoreRules === 'base'
    ? untrackedSince(repository, base)
    : untrackedNow(repository));

  async function changesOf(name: string): Promise<Change[]> {
    const path = decodeName(name);
    const entry = base.get(name);
    const before = entry && { repository, entry };
    let inner: Change[] = [];
    if (entry?.mode === SUBMODULE_MODE && (await disk.statsOf(`${name}/.git`))) {
      const submodule = { ...repository, top: join(repository.top, path) };
      const found = await changesSince(submodule, await requireCommit(submodule, entry.id), {
        ...options,
        beneath: '',
      });
      inner = found.map((change) => ({ ...change, path: `${path}/${change.path}` }));
    } else if (entry) {
      const kind = await disk.compare(name, entry);
      if (kind) return [{ path, kind, before }];
    } else {
      const added = await addedAt(disk, name);
      if (added.length > 0) return added.map((file) => ({ path: file, kind: 'added', untracked: !index.has(name) }));
    }
    const staged = recordedChange(entry, index.get(name));
    const kind = staged ?? recordedChange(entry, head.get(name));
    return kind ? [{ path, kind, onlyIn: staged ? 'the index' : 'HEAD' }, ...inner] : inner;
  }

  const all = [...base.keys(), ...head.keys(), ...index.keys(), ...untracked.map((name) => name.replace(/\/$/, ''))];
  const names = [...new Set(all)].filter((name) => decodeName(name).startsWith(options.beneath));
  const batches: Change[][] = [];
  for (let at = 0; at < names.length; at += FILES_AT_ONCE) {
    options.signal.throwIfAborted();
    batches.push((await Promise.all(names.slice(at, at + FILES_AT_ONCE).map(changesOf))).flat());
  }
  return batches.flat().sort((a, b) => (a.path < b.path ? -1 : 1));
}

function decodeName(name: string): string {
  return Buffer.from(name, 'latin1').toString();
}

async function indexOf(repository: Repository): Promise<Listing> {
  const entries = new Map<string, Entry>();
  for (const line of itemsOf(await git(repository, ['ls-files', '-z', '--stage']))) {
    const tab = line.indexOf('\t');
    const [mode = '', id = '', stage] = line.slice(0, tab).split(' ');
    entries.set(line.slice(tab + 1), { mode, id: stage === '0' ? id : 'unmerged' });
  }
  return entries;
}

// Git names a repository inside this one as a whole, which would hide its files from the globs.
async function addedAt(disk: Disk, name: string): Promise<string[]> {
  const path = decodeName(name);
  const stats = await disk.statsOf(name);
  if (!stats?.isDirectory()) return stats ? [path] : [];
  if (!(await disk.statsOf(`${name}/.git`))) return [];
  const files = filesUnder(disk.pathOf(name).toString());
  return files.map((file) => `${path}/${file}`);
}

function recordedChange(before: Entry | undefined, after: Entry | undefined): ChangeKind | undefined {
  if (!before || !after) return before ? 'deleted' : after && 'added';
  if (before.id !== after.id) return 'modified';
  return before.mode === after.mode ? undefined : 'mode changed';
}
