import { constants, type Stats } from 'node:fs';
import { lstat, open, readlink, realpath } from 'node:fs/promises';
import { dirname, isAbsolute, join, normalize, parse, relative, sep } from 'node:path';
import { VeridictError } from '../../core/errors.js';
import { quote } from '../../text/quoting.js';

/** What a path leads to. `path` is absolute and holds no symbolic link. `special` is a FIFO, socket or device. */
export type Located =
  | { readonly kind: 'file' | 'folder' | 'special'; readonly path: string; readonly stats: Stats }
  | { readonly kind: 'missing'; readonly path: string };

const MAX_LINKS = 40;
const SEPARATORS = sep === '/' ? '/' : /[\\/]/;

/** The real path of `context.workspace`. Throws, with the code `no_workspace`, unless it is a folder. */
export async function workspaceRoot(workspace: string): Promise<string> {
  const root = workspace === '' ? undefined : await realpath(workspace).catch(ignoreAbsence);
  if (root !== undefined && (await lstat(root)).isDirectory()) return root;
  throw new VeridictError('no_workspace', `The workspace ${quote(workspace)} is not a folder: give one that exists.`);
}

/**
 * Follows a relative path from the workspace. One that is empty or leads outside throws, whether or not anything is
 * there: a mere failure would become a pass under `not()`.
 */
export async function locate(workspace: string, path: string): Promise<Located> {
  if (path.trim() === '' || path.includes('\0')) {
    throw new VeridictError('invalid_path', `${quote(path)} is not a path: name a file in the workspace.`);
  }
  const outside = (how: string): VeridictError =>
    new VeridictError(
      'outside_workspace',
      `The path ${quote(path)} ${how}: give a relative path inside the workspace.`,
    );
  if (isAbsolute(path)) throw outside('is absolute');
  if (normalize(path).split(sep)[0] === '..') throw outside('leaves the workspace');
  const root = await workspaceRoot(workspace);
  const found = await follow(root, path);
  if (!isInside(root, found.path)) throw outside('leaves the workspace through a symbolic link');
  return found;
}

/** Whether `path` is `folder` or lies beneath it. Both must be real paths. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The bytes of a file that `locate` found. Throws, with the code `too_large`, past `maxBytes`. */
export async function readBounded(path: string, maxBytes: number): Promise<Buffer> {
  // The file may have become a FIFO or a link since it was found, and opening a FIFO would wait for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new VeridictError('invalid_path', `${quote(path)} is not a regular file.`);
    if (stats.size > maxBytes) {
      const limit = `${maxBytes / 2 ** 20} MiB`;
      throw new VeridictError('too_large', `${quote(path)} is past the limit of ${limit}: check it with a command.`);
    }
    return await file.readFile();
  } finally {
    await file.close();
  }
}

/** For `catch`: `undefined` if the file system said that nothing is there. Any other fault is thrown again. */
export function ignoreAbsence(fault: NodeJS.ErrnoException): undefined {
  if (fault.code === 'ENOENT' || fault.code === 'ENOTDIR') return undefined;
  throw fault;
}

// Step by step, because realpath does not say where a dangling link points.
async function follow(root: string, path: string): Promise<Located> {
  const steps = path.split(SEPARATORS);
  let at = root;
  let links = 0;
  for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
    at = join(at, step);
    const stats = await lstat(at).catch(ignoreAbsence);
    if (stats?.isSymbolicLink()) {
      if (++links > MAX_LINKS) {
        throw new VeridictError('invalid_path', `The path ${quote(path)} is a loop of symbolic links: remove one.`);
      }
      const target = await readlink(at);
      const top = parse(target).root;
      steps.unshift(...target.slice(top.length).split(SEPARATORS));
      at = top || dirname(at);
    } else if (!stats || (steps.length > 0 && !stats.isDirectory())) {
      return { kind: 'missing', path: join(at, ...steps) };
    }
  }
  const stats = await lstat(at);
  return { kind: stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'special', path: at, stats };
}
