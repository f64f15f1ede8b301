import { readFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { ConfigError, messageOf } from '../core/errors.js';
import {
  blobOf,
  fileAtCommit,
  pathFromTop,
  type Repository,
  requireCommit,
  requireRepository,
  treeOf,
} from '../judges/workspace/git.js';
import { isInside, workspaceRoot } from '../judges/workspace/paths.js';
import { readTextFile, textOf } from './text-file.js';

/** Where a policy, and the files that it names, are read. */
export interface Origin {
  /** The full hash of the base, if there is one. */
  readonly base?: string;
  read(policy: string): Promise<string>;
  /** The absolute path of a file or folder that `policy` names. */
  locate(policy: string, path: string): Promise<string>;
}

export const ON_DISK: Origin = {
  read: (policy) => readTextFile(policy, 'The policy file', 1),
  locate: async (policy, path) => resolve(dirname(policy), path),
};

/**
 * For a gate on an agent's work. What lies in the workspace's repository is the agent's to edit, so the policy is read
 * from `base`, and a file that it names must still be as it was there. What lies outside is read from disk.
 */
export async function atCommit(
  workspace: string,
  base: string,
): Promise<Origin & { has(path: string): Promise<boolean> }> {
  const { root, repository, commit } = await asConfigError(async () => {
    const root = await workspaceRoot(workspace);
    const repository = await requireRepository(root);
    return { root, repository, commit: await requireCommit(repository, base) };
  });
  // By name and not through links: the agent could replace a folder by a link that leads out of the repository.
  const inRepository = (path: string): string | undefined =>
    [resolve(path), resolve(root, relative(workspace, path))].find((candidate) => isInside(repository.top, candidate));
  const committed = (path: string): Promise<Buffer | undefined> =>
    asConfigError(() => fileAtCommit(root, commit, path));
  return {
    base: commit,
    has: async (path) => (await committed(inRepository(path) ?? path)) !== undefined,
    async read(policy) {
      const inside = inRepository(policy);
      if (!inside) return ON_DISK.read(policy);
      const bytes = await committed(inside);
      if (!bytes) throw new ConfigError(`The base ${base} has no ${policy}: commit the policy, and use that commit.`);
      return textOf(bytes, `The policy file ${policy}`);
    },
    async locate(policy, path) {
      const absolute = await ON_DISK.locate(policy, path);
      const inside = inRepository(absolute);
      if (inside && !(await isUnchanged(repository, commit, inside))) {
        throw new ConfigError(`The policy relies on ${path}, which is not as it was in the base ${base}: restore it.`);
      }
      return absolute;
    },
  };
}

/** A further file in a reference folder only asks for more, so it is no change. */
async function isUnchanged(repository: Repository, commit: string, path: string): Promise<boolean> {
  const listing = await treeOf(repository, commit, pathFromTop(repository, path) || '.');
  // A checkout may have changed the line ends.
  const plain = (bytes: Buffer): string => bytes.toString('latin1').replaceAll('\r\n', '\n');
  for (const [name, entry] of listing) {
    const now = await readFile(join(repository.top, Buffer.from(name, 'latin1').toString())).catch(() => undefined);
    if (!now || plain(now) !== plain(await blobOf(repository, entry))) return false;
  }
  return listing.size > 0;
}

async function asConfigError<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (thrown) {
    throw new ConfigError(messageOf(thrown), { cause: thrown });
  }
}
