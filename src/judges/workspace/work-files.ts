import { createRequire } from 'node:module';
import { VeridictError } from '../../core/errors.js';
import { quote } from '../../text/quoting.js';
import { fileText, MAX_TEXT_BYTES } from './decode.js';
import { findCommit, findRepository, pathFromTop, requireCommit } from './git.js';
import { type Change, changesSince } from './git-changes.js';
import { isIgnoredFolder } from './git-untracked.js';
import { locate, readBounded } from './paths.js';
import { filesUnder } from './walk.js';

/** What an agent left in a workspace. Paths are relative to it. */
export interface Work {
  /** Absent if there is no commit to compare with. Then every source file counts as added. */
  readonly commit?: string;
  readonly changes: readonly Change[];
  /** Untracked folders of dependencies and build output, whose files are not among the changes. */
  readonly skipped: readonly string[];
}

const INSTALLED = /^(node_modules|__pycache__|\.?venv|\.(gradle|tox|next|\w+_cache))$/;
// Beneath src these are ordinary names for a package.
const BUILT = /^(target|build|dist|out|coverage|vendor)$/;

/** The changes in the real path `root` since `base`. A base other than HEAD must exist. */
export async function workIn(root: string, base: string, signal: AbortSignal): Promise<Work> {
  const repository = await findRepository(root, signal);
  if (repository && !(await isIgnoredFolder(repository, root))) {
    const commit = await (base === 'HEAD' ? findCommit(repository, base) : requireCommit(repository, base));
    if (commit) {
      const beneath = root === repository.top ? '' : `${pathFromTop(repository, root)}/`;
      const found = await changesSince(repository, commit, { ignoreRules: 'current', beneath, signal });
      const onDisk = found.filter((change) => !change.onlyIn);
      return { commit, ...withoutGenerated(onDisk.map((one) => ({ ...one, path: one.path.slice(beneath.length) }))) };
    }
  }
  if (base === 'HEAD') return sourceFiles(root);
  throw new VeridictError('no_repository', `Git does not track ${quote(root)}, so it has no base: leave out base.`);
}

function generatedFolderOf(path: string): string | undefined {
  const folders = path.split('/').slice(0, -1);
  const at = folders.findIndex(
    (name, depth) => INSTALLED.test(name) || (BUILT.test(name) && !folders.slice(0, depth).includes('src')),
  );
  return at < 0 ? undefined : `${folders.slice(0, at + 1).join('/')}/`;
}

function withoutGenerated(all: readonly Change[]): Work {
  const skipped = new Set<string>();
  const changes = all.filter(({ path, untracked }) => {
    const folder = untracked && generatedFolderOf(path);
    if (folder) skipped.add(folder);
    return !folder;
  });
  return { changes, skipped: [...skipped] };
}

async function sourceFiles(root: string): Promise<Work> {
  const ignore = createRequire(import.meta.url)('ignore') as typeof import('ignore');
  const rules = ignore({ ignorecase: false, allowRelativePaths: true });
  const list = await locate(root, '.gitignore');
  if (list.kind === 'file') rules.add(fileText(await readBounded(list.path, MAX_TEXT_BYTES)) ?? '');
  const skipped: string[] = [];
  const paths = filesUnder(root, (entry, path) => {
    const name = entry.isDirectory() ? `${path}/` : path;
    if (rules.ignores(name)) return true;
    if (!generatedFolderOf(name)) return false;
    skipped.push(name);
    return true;
  });
  return { changes: paths.map((path) => ({ path, kind: 'added' })), skipped: skipped.sort() };
}
