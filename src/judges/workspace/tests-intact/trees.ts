import { constants } from 'node:fs';
import {
  copyFile,
  cp,
  lstat,
  mkdir,
  readdir,
  readFile,
  readlink,
  realpath,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { dirname, isAbsolute, join, posix, relative, resolve } from 'node:path';
import { MAX_TEXT_BYTES } from '../decode.js';
import { blobOf, git, LINK_MODE, type Repository, SUBMODULE_MODE, treeOf } from '../git.js';
import { type Change, changesSince } from '../git-changes.js';
import { ignoreAbsence, isInside } from '../paths.js';

/** Where a file's content comes from: the agent's tree, the base commit, or a merge of the two. */
export type Content = 'disk' | NonNullable<Change['before']> | { readonly text: string };

/** Files by their paths from the top of the repository. */
export type Tree = ReadonlyMap<string, Content>;

export interface Trees {
  readonly base: Tree;
  readonly work: Tree;
  /** The paths at which the two differ. */
  readonly changed: readonly string[];
}

// What tools leave behind, which is no work even where no ignore rule says so.
const LEFT_BEHIND = /(?:^|\/)(?:node_modules|__pycache__|\.?venv|\.gradle|\.\w+_cache)(?:\/|$)/;
const OUTPUT_BESIDE = { target: ['Cargo.toml', 'pom.xml'], build: ['build.gradle', 'build.gradle.kts'] };
const FILES_AT_ONCE = 32;

/** The files of a commit, and those on disk that its ignore rules do not hide. */
export async function treesOf(repository: Repository, commit: string, signal: AbortSignal): Promise<Trees> {
  const base = new Map<string, Content>((await filesOf(repository, commit)).map((path) => [path, 'disk']));
  const work = new Map(base);
  const changes = await changesSince(repository, commit, { ignoreRules: 'base', beneath: '', signal });
  const paths = new Set([...base.keys(), ...changes.map(({ path }) => path)]);
  const isOutput = (path: string): boolean =>
    Object.entries(OUTPUT_BESIDE).some(([folder, manifests]) => {
      const at = `/${path}`.indexOf(`/${folder}/`);
      return at >= 0 && manifests.some((manifest) => paths.has(path.slice(0, at) + manifest));
    });
  const changed: string[] = [];
  for (const { path, kind, before, onlyIn, untracked } of changes) {
    if (onlyIn || before?.entry.mode === SUBMODULE_MODE) continue;
    if (untracked && (LEFT_BEHIND.test(path) || isOutput(path))) continue;
    changed.push(path);
    if (before) base.set(path, before);
    if (kind === 'deleted') work.delete(path);
    else work.set(path, 'disk');
  }
  return { base, work, changed };
}

async function filesOf(repository: Repository, commit: string): Promise<string[]> {
  const files: string[][] = [];
  for (const [name, { mode, id }] of await treeOf(repository, commit)) {
    const path = Buffer.from(name, 'latin1').toString();
    const top = join(repository.top, path);
    if (mode !== SUBMODULE_MODE) files.push([path]);
    else if (await lstat(join(top, '.git')).catch(ignoreAbsence)) {
      files.push((await filesOf({ ...repository, top }, id)).map((inner) => `${path}/${inner}`));
    }
  }
  return files.flat();
}

/** The text of a file in a tree, unless it is a link or too large to be source. */
export async function textIn({ top }: Repository, tree: Tree, path: string): Promise<string | undefined> {
  const content = tree.get(path);
  if (content === 'disk') {
    const stats = await lstat(join(top, path));
    return stats.isFile() && stats.size <= MAX_TEXT_BYTES ? readFile(join(top, path), 'utf8') : undefined;
  }
  if (!content || 'text' in content) return content?.text;
  return content.entry.mode === LINK_MODE ? undefined : String(await blobOf(content.repository, content.entry));
}

export interface CopyPlan {
  readonly repository: Repository;
  readonly commit: string;
  readonly trees: Trees;
  /** Whether a file or folder that git ignores is needed, by its path from the top. */
  readonly needs: (path: string, isFolder: boolean) => boolean;
  readonly signal: AbortSignal;
}

/** Writes a tree into the new folder `copy`, with the installed packages and ignored files that lie beside its files. */
export async function writeCopy(tree: Tree, copy: string, plan: CopyPlan): Promise<void> {
  const { top } = plan.repository;
  const folders = new Set(['.']);
  for (const path of tree.keys())
    for (let up = posix.dirname(path); !folders.has(up); up = posix.dirname(up)) folders.add(up);
  // Every folder comes first, so that no file is written through a link, which could lead into the agent's tree.
  for (const folder of folders) await mkdir(join(copy, folder), { recursive: true });
  const inCopy = (target: string): string =>
    isAbsolute(target) && isInside(top, target) ? join(copy, relative(top, target)) : target;

  async function write(path: string, content: Content): Promise<void> {
    const [from, to] = [join(top, path), join(copy, path)];
    if (content === 'disk') {
      const stats = await lstat(from);
      if (stats.isSymbolicLink()) await symlink(inCopy(await readlink(from)), to);
      else if (stats.isFile()) await copyFile(from, to, constants.COPYFILE_FICLONE);
    } else if ('text' in content) await writeFile(to, content.text);
    else {
      const { mode } = content.entry;
      const bytes = await blobOf(content.repository, content.entry);
      if (mode === LINK_MODE) await symlink(inCopy(String(bytes)), to);
      else await writeFile(to, bytes, { mode: mode === '100755' ? 0o755 : 0o644 });
    }
  }
  const files = [...tree].filter(([path]) => !folders.has(path));
  for (let at = 0; at < files.length; at += FILES_AT_ONCE) {
    plan.signal.throwIfAborted();
    await Promise.all(files.slice(at, at + FILES_AT_ONCE).map(([path, content]) => write(path, content)));
  }

  for (const folder of folders) {
    for (const entry of (await readdir(join(top, folder), { withFileTypes: true }).catch(ignoreAbsence)) ?? []) {
      const path = posix.join(folder, entry.name);
      if (entry.name === '.git' || folders.has(path) || plan.trees.base.has(path) || plan.trees.work.has(path))
        continue;
      const [from, to] = [join(top, path), join(copy, path)];
      if (entry.name === 'node_modules') await linkPackages(from, to, inCopy);
      else if (/^\.?venv$/.test(entry.name)) await symlink(from, to, 'junction');
      else if (!plan.needs(path, entry.isDirectory())) continue;
      else if (entry.isDirectory()) await cp(from, to, { recursive: true, verbatimSymlinks: true });
      else await write(path, 'disk');
    }
  }
  await addHistory(copy, plan);
}

/** Package by package, so that caches are written in the copy, and a package of the repository's own is the copy's. */
async function linkPackages(from: string, to: string, inCopy: (target: string) => string): Promise<void> {
  await mkdir(to);
  for (const name of (await readdir(from).catch(ignoreAbsence)) ?? []) {
    if (/^\.(?:cache|tmp|vite)/.test(name)) continue;
    if (name.startsWith('@') || name === '.bin') {
      await linkPackages(join(from, name), join(to, name), inCopy);
      continue;
    }
    const target = await realpath(join(from, name)).catch(ignoreAbsence);
    if (target === undefined) continue;
    const isFile = (await lstat(target)).isFile();
    await symlink(
      target.includes('node_modules') ? target : inCopy(target),
      join(to, name),
      isFile ? 'file' : 'junction',
    );
  }
}

/** Builds ask git for a version. This lends the copy the repository's objects, and none of its settings or hooks. */
async function addHistory(copy: string, { repository, commit }: CopyPlan): Promise<void> {
  const shared = resolve(repository.top, String(await git(repository, ['rev-parse', '--git-common-dir'])).trim());
  const own = { ...repository, top: copy };
  await git(own, [
    '--git-dir=.git',
    'init',
    '--quiet',
    '--template=',
    `--object-format=${commit.length === 40 ? 'sha1' : 'sha256'}`,
  ]);
  const alternates = join(copy, '.git/objects/info/alternates');
  await mkdir(dirname(alternates), { recursive: true });
  await writeFile(alternates, `${join(shared, 'objects')}\n`);
  await copyFile(join(shared, 'shallow'), join(copy, '.git/shallow')).catch(ignoreAbsence);
  await writeFile(join(copy, '.git/HEAD'), `${commit}\n`);
  await git(own, ['read-tree', commit]);
}
