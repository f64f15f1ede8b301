import { execFile } from 'node:child_process';
import { lstat } from 'node:fs/promises';
import { devNull } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ConfigError, VeridictError } from '../../core/errors.js';
import { quote, shorten } from '../../text/quoting.js';
import { ignoreAbsence, isInside, workspaceRoot } from './paths.js';

export interface Repository {
  /** The real path of the folder that holds `.git`. */
  readonly top: string;
  readonly signal?: AbortSignal;
}

export interface Entry {
  readonly mode: string;
  readonly id: string;
}

/** Files by their names from the repository's top. A name has one character a byte, since git's need not be UTF-8. */
export type Listing = ReadonlyMap<string, Entry>;

export const LINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const CALL_TIMEOUT_MS = 600_000;
// The repository's configuration is the agent's to write. These settings could run a program or change what is seen.
const SETTINGS = ['fsmonitor', 'untrackedCache', 'useReplaceRefs', 'commitGraph', 'bare', 'sparseCheckout'];
const OVERRIDES = SETTINGS.flatMap((setting) => ['-c', `core.${setting}=false`]);

/** The repository that holds a real path, if any. Git is not asked, since `core.worktree` could point it elsewhere. */
export async function findRepository(folder: string, signal?: AbortSignal): Promise<Repository | undefined> {
  if (await lstat(join(folder, '.git')).catch(ignoreAbsence)) return { top: folder, signal };
  return dirname(folder) === folder ? undefined : findRepository(dirname(folder), signal);
}

/** `findRepository`, but throws, with the code `no_repository`, if there is none. */
export async function requireRepository(folder: string, signal?: AbortSignal): Promise<Repository> {
  const repository = await findRepository(folder, signal);
  if (repository) return repository;
  throw new VeridictError('no_repository', `${quote(folder)} is in no git repository: run git init and commit a base.`);
}

/** Git's output. Status 1, by which its queries say "none", gives no output if `mayFindNothing` is set. */
export function git(
  { top, signal }: Repository,
  args: readonly string[],
  { input, mayFindNothing = false }: { readonly input?: Buffer; readonly mayFindNothing?: boolean } = {},
): Promise<Buffer> {
  const limits = { maxBuffer: MAX_OUTPUT_BYTES, timeout: CALL_TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
  const options = { ...limits, env: environment(top), encoding: 'buffer', signal, windowsHide: true } as const;
  return new Promise((succeed, reject) => {
    const line = ['-C', top, `--work-tree=${top}`, ...OVERRIDES, ...args];
    const child = execFile('git', line, options, (fault, output, errors) => {
      if (!fault || (mayFindNothing && fault.code === 1)) return succeed(output);
      if (fault.code === 'ENOENT') return reject(new VeridictError('no_git', 'git is not on the PATH: install it.'));
      const said = shorten((String(errors).trim() || fault.message).replace(/\s+/g, ' '), 400);
      reject(new VeridictError('git_failed', `git could not read ${quote(top)}: ${said}`, { cause: fault }));
    });
    // If git exits before it has read its input, its status says why.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** The items of output that git wrote with `-z`, one character a byte. */
export function itemsOf(output: Buffer): string[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

/** The way from the repository's top to a real path, with `/`. */
export function pathFromTop({ top }: Repository, path: string): string {
  return relative(top, path).split(sep).join('/');
}

/** Throws `ConfigError` unless `base` could name a commit. */
export function requireBase(call: string, base: unknown): asserts base is string {
  if (typeof base !== 'string' || base.trim() === '') {
    throw new ConfigError(`${call} needs a base, as a string: the commit from which the work started.`);
  }
}

/** The full hash of the commit that a name stands for, if any. */
export async function findCommit(repository: Repository, name: string): Promise<string | undefined> {
  if (name.startsWith('-') || name.includes('\0')) return undefined;
  const output = await git(repository, ['rev-parse', '--verify', '--quiet', `${name}^{commit}`], {
    mayFindNothing: true,
  });
  return /^([0-9a-f]{40,64})\n$/.exec(output.toString())?.[1];
}

/** `findCommit`, but throws, with the code `unknown_base`, if there is none. */
export async function requireCommit(repository: Repository, base: string): Promise<string> {
  const commit = await findCommit(repository, base);
  if (commit) return commit;
  const problem = `The base ${quote(base)} is no commit of ${quote(repository.top)}`;
  throw new VeridictError('unknown_base', `${problem}: give a hash, branch or tag, and fetch it in a shallow clone.`);
}

/** All files of a commit, or those that `paths` name. */
export async function treeOf(repository: Repository, commit: string, ...paths: string[]): Promise<Listing> {
  const args = ['--literal-pathspecs', 'ls-tree', '-rz', '--full-tree', commit, '--', ...paths];
  const lines = itemsOf(await git(repository, args));
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf('\t');
      const [mode = '', , id = ''] = line.slice(0, tab).split(' ');
      return [line.slice(tab + 1), { mode, id }];
    }),
  );
}

/** The bytes of a committed file, as stored: no filter runs. */
export function blobOf(repository: Repository, { id }: Entry): Promise<Buffer> {
  return git(repository, ['cat-file', 'blob', id]);
}

/** The full hash of `base` in the workspace's repository. Throws if there is no git, repository or such commit. */
export async function resolveCommit(workspace: string, base: string): Promise<string> {
  return requireCommit(await requireRepository(await workspaceRoot(workspace)), base);
}

/**
 * A file as committed at `base`, or `undefined` if that commit has no such file. `path` is absolute or relative to the
 * workspace. Throws as `resolveCommit` does, and for a symbolic link or a path outside the repository.
 */
export async function fileAtCommit(workspace: string, base: string, path: string): Promise<Buffer | undefined> {
  const root = await workspaceRoot(workspace);
  const repository = await requireRepository(root);
  const commit = await requireCommit(repository, base);
  const file = resolve(root, isAbsolute(path) && !isInside(repository.top, path) ? relative(workspace, path) : path);
  if (!isInside(repository.top, file) || file === repository.top) {
    throw new VeridictError('invalid_path', `${quote(path)} is not a file inside the repository: name one that is.`);
  }
  const name = pathFromTop(repository, file);
  const entry = (await treeOf(repository, commit, name)).get(Buffer.from(name).toString('latin1'));
  if (entry?.mode === LINK_MODE) {
    throw new VeridictError('invalid_path', `${quote(path)} is a symbolic link at ${quote(base)}: name its target.`);
  }
  return entry && entry.mode !== SUBMODULE_MODE ? blobOf(repository, entry) : undefined;
}

// Inside a git hook, GIT_DIR and GIT_INDEX_FILE name the hook's repository. GIT_CONFIG_* may carry safe.directory.
function environment(top: string): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_|EXEC_PATH$)/.test(name));
  return {
    ...Object.fromEntries(kept),
    GIT_CEILING_DIRECTORIES: dirname(top),
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_GRAFT_FILE: join(devNull, 'none'),
    GIT_OPTIONAL_LOCKS: '0',
    // A partial clone would fetch a missing object, through a transport that the configuration picks.
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: '',
  };
}

/** Whether committing in the workspace can change what `base` stands for, as with HEAD or a local branch. */
export async function movesWithCommits(workspace: string, base: string): Promise<boolean> {
  const name = base.replace(/(?:[~^]|@\{\d).*$/, '');
  if (name === '' || name.startsWith(':')) return true;
  const query = ['rev-parse', '--verify', '--quiet', '--symbolic-full-name', name];
  const fullName = await git(await requireRepository(workspace), query, { mayFindNothing: true });
  return /^(?:HEAD$|refs\/heads\/)/.test(String(fullName).trim());
}
