import { execFileSync, spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { scratchFolder, writeFiles } from './scratch.js';

type Files = Record<string, string | Buffer>;

export const hasGit = spawnSync('git', ['--version']).status === 0;
if (!hasGit) console.warn('Skipping the tests that need git, which is not installed.');

const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];

/** A folder with these files, which is removed when the current test ends. */
export function projectFolder(files: Files = {}) {
  const workspace = scratchFolder(files);
  return {
    workspace,
    at: (path: string) => join(workspace, path),
    write: (more: Files) => writeFiles(workspace, more),
  };
}

/** A git repository whose first commit, `base`, holds these files. */
export function projectRepository(files: Files, ...initOptions: string[]) {
  const folder = projectFolder(files);
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]) =>
    execFileSync('git', [...IDENTITY, ...args], { cwd: folder.workspace, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  function commit() {
    git('add', '-A');
    git('commit', '--allow-empty', '-m', 'Work');
    return git('rev-parse', 'HEAD');
  }
  git('init', ...initOptions);
  return { ...folder, git, commit, base: commit() };
}
