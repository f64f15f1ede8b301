import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { blobOf, findCommit, findRepository, git, itemsOf, type Listing, pathFromTop, type Repository } from './git.js';

/** Untracked files as `git status` lists them. A repository inside this one is one name, ending in `/`. */
export async function untrackedNow(repository: Repository): Promise<string[]> {
  return itemsOf(await git(repository, ['ls-files', '-z', '--others', '--exclude-standard']));
}

/** Untracked files by the base's `.gitignore` files alone, so that no rule written since can hide one. */
export async function untrackedSince(repository: Repository, base: Listing): Promise<string[]> {
  // In one list the last match wins, so a deeper file's rules must come later.
  const ignoreFiles = [...base]
    .filter(([name, { mode }]) => posix.basename(name) === '.gitignore' && mode.startsWith('100'))
    .sort(([a], [b]) => a.length - b.length);
  const rules: string[] = [];
  for (const [name, entry] of ignoreFiles) {
    rules.push(rulesFromTop(name.slice(0, -'.gitignore'.length), (await blobOf(repository, entry)).toString('latin1')));
  }
  const scratch = await mkdtemp(join(tmpdir(), 'veridict-'));
  try {
    const list = join(scratch, 'ignore');
    await writeFile(list, `${rules.join('\n')}\n`, 'latin1');
    const args = ['-c', 'core.ignoreCase=false', 'ls-files', '-z', '--others', `--exclude-from=${list}`];
    return itemsOf(await git(repository, args));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Whether git ignores a folder of the repository and tracks nothing in it, and so would never see a change there. */
export async function isIgnoredFolder(repository: Repository, folder: string): Promise<boolean> {
  if (folder === repository.top) return false;
  const input = Buffer.from(`./${pathFromTop(repository, folder)}/\0`);
  return (await git(repository, ['check-ignore', '-z', '--stdin'], { input, mayFindNothing: true })).length > 0;
}

/** Whether git tracks this real path, in a repository that has a commit. */
export async function hasHistory(folder: string): Promise<boolean> {
  const repository = await findRepository(folder);
  return !!repository && !(await isIgnoredFolder(repository, folder)) && !!(await findCommit(repository, 'HEAD'));
}

function rulesFromTop(folder: string, file: string): string {
  const anchor = `/${folder.replace(/[\\*?[]/g, '\\$&').replace(/[\r\n]/g, '?')}`;
  const lines = file.replace(/^\xef\xbb\xbf/, '').split(/\r?\n/);
  const rules = lines.flatMap((line) => {
    const negation = line.startsWith('!') ? '!' : '';
    const pattern = line.slice(negation.length);
    if (line.startsWith('#') || /^[ /]*$/.test(pattern)) return [];
    // A slash before the end ties a pattern to its folder; without one it applies at any depth.
    const isTied = /\/ *[^ ]/.test(pattern);
    return `${negation}${anchor}${isTied ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  });
  return rules.join('\n');
}
