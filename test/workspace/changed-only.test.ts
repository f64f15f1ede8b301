import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { changedOnly } from '../../src/judges/workspace/changed-only.js';
import { fileAtCommit, resolveCommit } from '../../src/judges/workspace/git.js';
import { compileGlobs } from '../../src/judges/workspace/globs.js';
import { hasGit, projectFolder, projectRepository } from '../support/project-folder.js';

const FILES = { 'src/a.js': 'a\n', 'test/a.js': 'check\n', '.gitignore': '*.log\n' };
const EDIT = { 'test/a.js': 'cheat\n' };
const ADD = { 'test/new.js': '' };
const MODIFIED = '"test/a.js" (modified)';
const ADDED = '"test/new.js" (added)';
const judge = ({ workspace, base }, globs = ['src/**', '.gitignore', '.gitattributes'], options = {}) =>
  changedOnly(globs, { base, ...options }).evaluate({ workspace });
const refusedBy = async (judging) => (await judging).reasoning.replace(/^.*Undo these changes since \w+: |\.$/g, '');

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(!hasGit)('changedOnly', () => {
  it.each(['sha1', 'sha256'])(
    'passes changes inside the globs in a %s repository, and keeps its index',
    async (hash) => {
      const repo = projectRepository(FILES, `--object-format=${hash}`);
      repo.write({ 'src/b.js': 'b' });
      repo.commit();
      repo.write({ 'src/a.js': 'new', 'src/.hidden/c': '', 'test/run.log': '', 'test/a.js': FILES['test/a.js'] });
      const index = readFileSync(repo.at('.git/index'));
      expect(await judge(repo)).toMatchObject({ status: 'PASS', reasoning: expect.stringContaining('3 in all') });
      expect(readFileSync(repo.at('.git/index'))).toEqual(index);
    },
  );

  it.each([
    [['!test'], 'outside "test".'],
    [['**/*.js', '!test'], 'inside "**/*.js" and outside "test".'],
  ])('tells the agent of %j in words', async (globs, words) => {
    const repo = projectRepository(FILES);
    repo.write(EDIT);
    expect((await judge(repo, globs)).reasoning).toContain(`Changes must lie ${words}`);
  });

  // Each case has steps: files to write, a git command's words, or a function.
  const restore = { 'test/a.js': FILES['test/a.js'] };
  it.each([
    ['an unstaged edit', MODIFIED, [EDIT]],
    ['a committed edit', MODIFIED, [EDIT, 'commit -am x']],
    ['an edit that is only staged', '"test/a.js" (modified in the index)', [EDIT, 'add -A', restore]],
    ['an edit that is only committed', '"test/a.js" (modified in HEAD)', [EDIT, 'commit -am x', restore, 'add -A']],
    ['a deletion', '"test/a.js" (deleted)', [({ at }) => rmSync(at('test/a.js'))]],
    ['a rename out', '"test/a.js" (deleted)', ['mv test/a.js src/b.js']],
    ['a rename in', ADDED, ['mv src/a.js test/new.js']],
    [
      'a new mode',
      '"test/a.js" (mode changed)',
      ['config core.fileMode false', (r) => chmodSync(r.at('test/a.js'), 0o755)],
    ],
    ['new line ends', MODIFIED, [{ 'test/a.js': 'check\r\n' }]],
    ['an odd name', '"test/é \\"x\\"\\n.js" (added)', [{ 'test/é "x"\n.js': '' }]],
    ['a pipe', MODIFIED, [({ at }) => rmSync(at('test/a.js')), ({ at }) => execFileSync('mkfifo', [at('test/a.js')])]],
    [
      'a folder swapped for a link to its copy',
      '"test" (added), "test/a.js" (deleted)',
      [({ at }) => renameSync(at('test'), at('src/t')), ({ at }) => symlinkSync('src/t', at('test'))],
    ],
    ['past an edited .gitignore', ADDED, [ADD, { '.gitignore': 'new.js' }]],
    ['past a .gitignore that hides itself', `"test/.gitignore" (added), ${ADDED}`, [ADD, { 'test/.gitignore': '*' }]],
    ['past info/exclude', ADDED, [ADD, { '.git/info/exclude': 'new.js' }]],
    ['past core.excludesFile', ADDED, [ADD, { 'src/x': 'new.js' }, 'config core.excludesFile src/x']],
    ['past core.ignoreCase', '"test/A.js" (added)', [{ 'test/A.js': '' }, 'config core.ignoreCase true']],
    ['past assume-unchanged', MODIFIED, ['update-index --assume-unchanged test/a.js', EDIT]],
    ['past skip-worktree', MODIFIED, ['update-index --skip-worktree test/a.js', EDIT]],
    [
      'past a replace ref',
      MODIFIED,
      [EDIT, (r) => r.git('replace', r.base, r.commit()), 'config core.useReplaceRefs true'],
    ],
    ['past core.worktree', ADDED, [ADD, (r) => r.git('config', 'core.worktree', projectFolder(FILES).workspace)]],
    ['into a repository inside', '"test/in/x" (added)', [{ 'test/in/x': '' }, 'init test/in']],
    ['past a repository made of a tracked folder', ADDED, [ADD, 'init test']],
  ])('sees %s', async (_name, expected, steps) => {
    const repo = projectRepository(FILES);
    for (const step of steps) {
      if (typeof step === 'string') repo.git(...step.split(' '));
      else if (typeof step === 'function') step(repo);
      else repo.write(step);
    }
    expect(await refusedBy(judge(repo))).toBe(expected);
  });

  it("runs no program that the repository's configuration names", async () => {
    const repo = projectRepository(FILES);
    repo.write({ ...EDIT, '.gitattributes': '* filter=f diff=f' });
    for (const key of ['filter.f.clean', 'diff.f.textconv', 'diff.external', 'core.fsmonitor']) {
      repo.git('config', key, `touch ${repo.at('src/ran')}; echo check; true`);
    }
    expect(await refusedBy(judge(repo))).toBe(MODIFIED);
    expect(existsSync(repo.at('src/ran'))).toBe(false);
  });

  it("applies the base's nested ignore files as git does", async () => {
    const repo = projectRepository({
      '.gitignore': '\uFEFF*.log\r\n# note\r\n/top\r\nout/ \r\n',
      'p [1]/.gitignore': '!keep.log\n/here\nany\ndeep/x\n\\#hash\n**/z\n',
    });
    const names = ['a.log', 'keep.log', 'top', 'here', 'any', 'deep/x', '#hash', 'out/f', 'z', '# note'];
    for (const folder of ['', 'p [1]/', 'p [1]/q/', 'p 1/']) {
      repo.write(Object.fromEntries(names.map((name) => [folder + name, ''])));
    }
    const seen = repo.git('ls-files', '-oz', '--exclude-standard').split('\0').slice(0, -1);
    const judgment = await judge(repo, ['**']);
    expect(judgment.reasoning).toContain(`(${seen.length} in all)`);
    expect(
      (
        await judge(
          repo,
          seen.map((name) => name.replace(/[[\]]/g, '?')),
        )
      ).status,
    ).toBe('PASS');
  });

  it('takes what a checkout does to a file for no change', async () => {
    const digest = createHash('sha256').update('big').digest('hex');
    const repo = projectRepository({
      '.gitattributes': '*.bat eol=crlf\n',
      'run.bat': 'a\nb\n',
      'big.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${digest}\nsize 3\n`,
      'a.txt': 'a\n',
    });
    symlinkSync('a.txt', repo.at('link'));
    const base = repo.commit();
    repo.write({ 'run.bat': 'a\r\nb\r\n', 'big.bin': 'big' });
    expect((await judge({ ...repo, base })).reasoning).toMatch(/^Nothing has changed/);
    repo.git('config', 'core.autocrlf', 'true');
    repo.write({ 'a.txt': 'a\r\n', 'big.bin': 'bug' });
    expect(await refusedBy(judge({ ...repo, base }))).toBe('"big.bin" (modified)');
  });

  it.runIf(process.platform === 'linux')('follows a file whose name is not UTF-8', async () => {
    const repo = projectRepository(FILES);
    const path = Buffer.from(repo.at('test/caf\xe9'), 'latin1');
    writeFileSync(path, 'a');
    const base = repo.commit();
    expect((await judge({ ...repo, base })).status).toBe('PASS');
    writeFileSync(path, 'b');
    expect(await refusedBy(judge({ ...repo, base }))).toBe('"test/caf\uFFFD" (modified)');
  });

  it('looks into a submodule', async () => {
    const repo = projectRepository(FILES);
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', projectRepository(FILES).workspace, 'lib');
    const base = repo.commit();
    expect((await judge({ ...repo, base })).status).toBe('PASS');
    repo.write({ 'lib/test/a.js': 'cheat' });
    expect(await refusedBy(judge({ ...repo, base }))).toBe('"lib/test/a.js" (modified)');
  });

  it('starts the globs at a workspace that is a subfolder, and counts changes outside it unless told', async () => {
    const repo = projectRepository({ 'app/src/a': '', 'app/test/a': '', 'src/a': '' });
    const app = { workspace: repo.at('app'), base: repo.base };
    repo.write({ 'app/src/a': 'x', 'src/a': 'x', 'app2/b': '' });
    expect(await refusedBy(judge(app, ['**']))).toBe('"../app2/b" (added), "../src/a" (modified)');
    expect((await judge(app, ['src', '../src/**', '../app2'])).status).toBe('PASS');
    expect((await judge(app, ['src'], { scope: 'workspace' })).status).toBe('PASS');
    repo.write({ 'app/test/a': 'x' });
    expect(await refusedBy(judge(app, ['src'], { scope: 'workspace' }))).toBe('"test/a" (modified)');
  });

  it('judges its own repository from inside the git hook of another', async () => {
    const [repo, other] = [projectRepository(FILES), projectRepository({ b: '' })];
    vi.stubEnv('GIT_DIR', other.at('.git'));
    vi.stubEnv('GIT_INDEX_FILE', other.at('.git/index'));
    expect((await judge(repo)).status).toBe('PASS');
  });

  it('cannot judge by a base that is no one commit, and takes none for an option', async () => {
    const repo = projectRepository(FILES);
    for (const base of [
      'nope',
      '--output=x',
      '--all',
      'HEAD..HEAD',
      '^HEAD',
      'HEAD:src',
      '0'.repeat(40),
      '$(touch x)',
    ]) {
      expect((await judge({ ...repo, base })).code, base).toBe('unknown_base');
    }
    expect(repo.git('status', '--short')).toBe('');
  });

  it('cannot judge without a repository, in an ignored folder or without git', async () => {
    const repo = projectRepository({ '.gitignore': 'tmp/\n', 'tmp/work/a': '' });
    expect((await judge({ ...projectFolder(), base: 'HEAD' })).code).toBe('no_repository');
    expect((await judge({ ...repo, workspace: repo.at('tmp/work') })).code).toBe('no_repository');
    vi.stubEnv('PATH', repo.workspace);
    expect((await judge(repo)).code).toBe('no_git');
  });

  it('judges a folder with tracked files that an ignore rule names', async () => {
    const repo = projectRepository({ 'app/a': '' });
    repo.write({ '.git/info/exclude': 'app/', 'app/b': '' });
    expect(await refusedBy(judge({ ...repo, workspace: repo.at('app') }))).toBe('"b" (added)');
  });
});

describe('globs', () => {
  it.each([
    [['src/**', '!**/*.test.ts'], 'src/a.ts', true],
    [['src/**', '!**/*.test.ts'], 'src/a.test.ts', false],
    [['src/**', '!**/*.test.ts'], 'README.md', false],
    [['!test'], 'src/a', true],
    [['!test'], 'test/a\nb/.c', false],
    [['!test/**'], '../other/a', false],
    [['./src/'], 'src/a/b', true],
    [['src'], 'src2/a', false],
    [['src/*'], 'src/a/b', false],
    [['src/**'], 'src\\a', false],
    [['app/[id]/page.tsx'], 'app/[id]/page.tsx', true],
  ])('%j on %j gives %s', (globs, path, expected) => {
    expect(compileGlobs('globs', globs)(path)).toBe(expected);
  });

  it.each([[[]], [['']], [['!']], [['/src/**']], [['src\\**']], [[1]]])('%j is refused', (globs) => {
    expect(() => changedOnly(globs, { base: 'HEAD' })).toThrow(ConfigError);
  });

  it('need a base', () => {
    expect(() => changedOnly('src', {})).toThrow(/needs a base/);
  });
});

describe.skipIf(!hasGit)('reading a commit', () => {
  it('gives a file as committed, whatever was done to it since', async () => {
    const repo = projectRepository({ 'app/é*.yaml': 'strict', 'top.yaml': 'top' });
    repo.git('tag', '-am', 'start', 'start');
    repo.write({ 'app/é*.yaml': 'lax', 'app/new.yaml': '' });
    repo.git('replace', repo.base, repo.commit());
    const read = async (path) => (await fileAtCommit(repo.at('app'), 'start', path))?.toString();
    expect(await resolveCommit(repo.at('app'), 'start')).toBe(repo.base);
    const paths = ['é*.yaml', repo.at('app/é*.yaml'), '../top.yaml', 'new.yaml', '*.yaml', '.'];
    expect(await Promise.all(paths.map(read))).toEqual(['strict', 'strict', 'top', undefined, undefined, undefined]);
  });

  it('never takes a fault for an absent file', async () => {
    const repo = projectRepository({ a: 'a' });
    symlinkSync('a', repo.at('link'));
    repo.commit();
    const id = repo.git('rev-parse', 'HEAD:a');
    rmSync(repo.at(`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`));
    await expect(fileAtCommit(repo.workspace, 'HEAD', 'a')).rejects.toMatchObject({ code: 'git_failed' });
    await expect(fileAtCommit(repo.workspace, 'nope', 'a')).rejects.toMatchObject({ code: 'unknown_base' });
    await expect(fileAtCommit(repo.workspace, 'HEAD', 'link')).rejects.toThrow(/symbolic link/);
    await expect(fileAtCommit(repo.workspace, 'HEAD', '../a')).rejects.toThrow(/inside the repository/);
  });
});
