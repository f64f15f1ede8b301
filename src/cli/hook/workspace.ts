import { realpath } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { ConfigError } from '../../core/errors.js';
import { fileAtCommit, findRepository, git, type Repository } from '../../judges/workspace/git.js';
import { workspaceRoot } from '../../judges/workspace/paths.js';
import { findPolicy, POLICY_FILE_NAMES } from '../../policy/find.js';
import { quote } from '../../text/quoting.js';
import type { HookEvent } from './event.js';

/** The folder in which the session began, or its twin in the git work tree to which the agent has moved. */
export async function projectOf({ project, cwd }: HookEvent): Promise<string> {
  const began = await workspaceRoot(project ?? cwd);
  const home = await findRepository(began);
  const current = await findRepository(await workspaceRoot(cwd).catch(() => began));
  if (!home || !current || home.top === current.top) return began;
  const isTwin = (await sharedFolderOf(home)) === (await sharedFolderOf(current));
  return isTwin ? join(current.top, relative(home.top, began)) : began;
}

/** The nearest folder with a policy, from `start` up to the top of its repository. With a base, that commit decides. */
export async function folderWithPolicy(start: string, base: string | undefined): Promise<string> {
  const top = (await findRepository(start))?.top ?? start;
  for (let folder = start; ; folder = dirname(folder)) {
    if (await hasPolicy(folder, base)) return folder;
    if (folder === top) break;
  }
  const remedy =
    base === undefined
      ? ': write one with "veridict init"'
      : ` in the commit ${base}: commit one, and start a new session`;
  throw new ConfigError(`${quote(start)} has no policy${remedy}.`);
}

async function hasPolicy(folder: string, base: string | undefined): Promise<boolean> {
  if (base === undefined) return (await findPolicy(folder)) !== undefined;
  return (await Promise.all(POLICY_FILE_NAMES.map((name) => fileAtCommit(folder, base, name)))).some(Boolean);
}

async function sharedFolderOf(repository: Repository): Promise<string> {
  const folder = await git(repository, ['rev-parse', '--git-common-dir']);
  return realpath(resolve(repository.top, String(folder).trim()));
}
