import { git, requireRepository } from '../../judges/workspace/git.js';

/** Whether committing in the workspace can change what `base` stands for, as with HEAD or a local branch. */
export async function movesWithCommits(workspace: string, base: string): Promise<boolean> {
  const name = base.replace(/(?:[~^]|@\{\d).*$/, '');
  if (name === '' || name.startsWith(':')) return true;
  const query = ['rev-parse', '--verify', '--quiet', '--symbolic-full-name', name];
  const fullName = await git(await requireRepository(workspace), query, { mayFindNothing: true });
  return /^(?:HEAD$|refs\/heads\/)/.test(String(fullName).trim());
}
