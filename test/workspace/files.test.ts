import { execFileSync } from 'node:child_process';
import { linkSync, readFileSync, renameSync, symlinkSync, truncateSync } from 'node:fs';
import iconv from 'iconv-lite';
import { describe, expect, it } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { fingerprintOf } from '../../src/core/fingerprint.js';
import { fileContent, fileExists } from '../../src/judges/workspace/files.js';
import { filesMatch } from '../../src/judges/workspace/files-match.js';
import { certified } from '../../src/measure/index.js';
import { projectFolder } from '../support/project-folder.js';

describe.each([
  ['fileExists', fileExists],
  ['fileContent', (path) => fileContent(path, { contains: 'x' })],
])('the path of %s', (_name, judgeOf) => {
  it.each([
    ['a.txt', 'PASS', undefined],
    ['./sub/../a.txt', 'PASS', undefined],
    ['..dots', 'PASS', undefined],
    ['inner', 'PASS', undefined],
    ['absent', 'FAIL', undefined],
    ['a.txt/', 'FAIL', undefined],
    ['sub', 'FAIL', undefined],
    ['.', 'FAIL', undefined],
    ['pipe', 'FAIL', undefined],
    ['', 'ERROR', 'invalid_path'],
    ['a\0', 'ERROR', 'invalid_path'],
    ['loop', 'ERROR', 'invalid_path'],
    ['../secret', 'ERROR', 'outside_workspace'],
    ['../absent', 'ERROR', 'outside_workspace'],
    ['/absent', 'ERROR', 'outside_workspace'],
    ['up/secret', 'ERROR', 'outside_workspace'],
    ['up/absent/deeper', 'ERROR', 'outside_workspace'],
    ['dangling', 'ERROR', 'outside_workspace'],
    ['sibling', 'ERROR', 'outside_workspace'],
  ])('%j gives %s', async (path, status, code) => {
    const { at } = projectFolder({ secret: 'x', 'w2/a': 'x', 'w/a.txt': 'x', 'w/..dots': 'x', 'w/sub/b': 'x' });
    const links = { inner: at('w/a.txt'), loop: 'loop', up: '..', dangling: '../absent', sibling: '../w2/a' };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, at(`w/${name}`));
    if (path === 'pipe') execFileSync('mkfifo', [at('w/pipe')]);
    const judgment = await judgeOf(path).evaluate({ workspace: at('w') });
    expect([judgment.status, judgment.code]).toEqual([status, code]);
  });

  it('needs a workspace that exists, and may reach it through a link', async () => {
    const { at } = projectFolder({ 'w/a': 'x' });
    symlinkSync('w', at('link'));
    const contexts = [{}, { workspace: '' }, { workspace: at('none') }, { workspace: at('link') }];
    const judgments = await Promise.all(contexts.map((context) => judgeOf('a').evaluate(context)));
    expect(judgments.map((one) => one.code ?? one.status)).toEqual([
      'missing_context',
      'no_workspace',
      'no_workspace',
      'PASS',
    ]);
  });
});

describe('fileContent', () => {
  const judge = (content, options) => fileContent('a', options).evaluate(projectFolder({ a: content }));
  const text = 'Café “menu”\nprice: 5 €\n';

  it.each([
    ['UTF-8 with a mark', `\uFEFF${text}`],
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['CR', text.replaceAll('\n', '\r')],
    ['decomposed accents', text.normalize('NFD')],
    ...['utf-16le', 'utf-16be', 'utf-32le'].map((name) => [name, iconv.encode(text, name, { addBOM: true })]),
    ...['utf-16le', 'utf-16be', 'windows-1252'].map((name) => [`unmarked ${name}`, iconv.encode(text, name)]),
  ])('reads %s', async (_name, content) => {
    for (const options of [{ equals: text }, { contains: ['Café', '”\nprice'] }, { matches: /^price: \d €$/m }]) {
      expect((await judge(content, options)).status).toBe('PASS');
    }
  });

  it.each([
    [{ equals: 'one\nthree\n' }, 'differs at line 2: expected "three", found "two"'],
    [{ equals: 'one\ntwo' }, 'ends with a line break'],
    [{ equals: '' }, 'expected the end of the file, found "one"'],
    [{ contains: ['one', 'Two'] }, 'must contain "Two"'],
    [{ matches: '^two' }, '/^two/'],
  ])('fails %j and says why', async (options, reason) => {
    expect(await judge('one\ntwo\n', options)).toMatchObject({
      status: 'FAIL',
      reasoning: expect.stringContaining(reason),
    });
  });

  it('cannot judge a binary file, or one past 16 MiB', async () => {
    expect((await judge(Buffer.from([120, 0, 0, 0, 1]), { contains: 'x' })).code).toBe('binary_file');
    const folder = projectFolder({ a: 'x' });
    truncateSync(folder.at('a'), 2 ** 24 + 1);
    expect((await fileContent('a', { contains: 'x' }).evaluate(folder)).code).toBe('too_large');
  });

  it.each([
    undefined,
    {},
    { contains: '' },
    { contains: [] },
    { matches: '' },
    { matches: '(' },
    { equals: 1 },
    { contain: 'x' },
    { equals: 'a', contains: 'a' },
    { contains: 'a', flags: 'i' },
  ])('refuses the options %j', (options) => {
    expect(() => fileContent('a', options)).toThrow(ConfigError);
  });
});

describe('filesMatch', () => {
  it('gives one check a reference file, and allows extra files', async () => {
    const reference = projectFolder({ a: '1', 'sub/b': '2', 'sub/c': '3', '.git/HEAD': '' }).workspace;
    const folder = projectFolder({ 'out/a': '1', 'out/sub/b': '9', 'out/extra': '' });
    const judge = filesMatch(reference, { path: 'out' });
    const judgment = await judge.evaluate(folder);
    expect(judgment.status).toBe('FAIL');
    expect(judgment.checks.map((check) => `${check.name} ${check.status}`)).toEqual([
      'out/a PASS',
      'out/sub/b FAIL',
      'out/sub/c FAIL',
    ]);
    folder.write({ 'out/sub/b': '2', 'out/sub/c': '3' });
    expect((await judge.evaluate(folder)).status).toBe('PASS');
  });

  it.each([
    ['bytes', 'a\n', 'a\r\n', 'FAIL', 'has 3 bytes'],
    ['text', 'f(a, b) {\n}\n', '\uFEFF f( a,b ){ }', 'PASS', ''],
    ['text', 'a\nint x', 'a\nintx', 'FAIL', 'line 2'],
    ['text', 'a', 'a b', 'FAIL', 'the end of the file'],
    ['text', '\0\0\0\0\x01', '\0\0\0\0\x02', 'FAIL', 'other bytes'],
    ['json', '{"a":1,"b":[100,0.5,0,"é"]}', '\uFEFF{"b":[1e2,0.50,-0.0,"\\u00e9"],\r\n"a":1.0}', 'PASS', ''],
    ['json', '{"id":9007199254740993}', '{"id":9007199254740992}', 'FAIL', '$.id: expected 9007199254740993'],
    ['json', '[1,2]', '[2,1]', 'FAIL', '$[0]'],
    ['json', '[1]', '["1"]', 'FAIL', 'expected 1, found "1"'],
    ['json', '{}', '{"__proto__":null}', 'FAIL', 'expected nothing, found null'],
    ['json', '{}', '[]', 'FAIL', 'a list'],
    ['json', '{"a":1}', '{"a":2,"a":1}', 'FAIL', 'unique keys'],
    ['json', '{', '{', 'ERROR', 'The reference'],
  ])('as %s, %j against %j is %s', async (compare, expected, actual, status, reason) => {
    const judge = filesMatch(projectFolder({ a: expected }).workspace, { compare });
    const judgment = await judge.evaluate(projectFolder({ a: actual }));
    expect(judgment).toMatchObject({ status, reasoning: expect.stringContaining(reason) });
  });

  it('cannot judge by a reference that is missing, empty or the judged files themselves', async () => {
    const { at } = projectFolder({ 'w/a': '1', 'w/expected/b': '2', 'empty/.git/x': '', 'linked/.git/x': '' });
    symlinkSync('w', at('alias'));
    symlinkSync('expected/b', at('w/b'));
    linkSync(at('w/a'), at('linked/a'));
    for (const reference of ['none', 'empty', 'w', 'alias', 'linked', 'w/expected', 'w/a']) {
      const judgment = await filesMatch(at(reference)).evaluate({ workspace: at('w') });
      expect(judgment, reference).toMatchObject({ status: 'ERROR', code: 'invalid_reference' });
    }
  });

  it('is an error when a path leaves the workspace, even beside a mismatch', async () => {
    const { at } = projectFolder({ 'ref/a': '1', 'ref/b': '2', 'w/b': 'other' });
    symlinkSync('../ref/a', at('w/a'));
    for (const path of ['.', '../ref']) {
      expect((await filesMatch(at('ref'), { path }).evaluate({ workspace: at('w') })).code).toBe('outside_workspace');
    }
  });
});

describe("filesMatch's fingerprint", () => {
  it('follows the names and contents of the reference, and its line ends only where they count', () => {
    const { workspace, write, at } = projectFolder({ 'a/b.txt': 'one\n' });
    const now = () => (['bytes', 'text'] as const).map((compare) => filesMatch(workspace, { compare }).fingerprint);
    const moves = (change: () => void) => {
      const before = now();
      change();
      return now().map((fingerprint, index) => fingerprint !== before[index]);
    };
    expect(moves(() => write({ 'a/b.txt': 'one\n' }))).toEqual([false, false]);
    expect(moves(() => write({ 'a/b.txt': 'two\n' }))).toEqual([true, true]);
    expect(moves(() => write({ 'a/b.txt': 'two\r\n' }))).toEqual([true, false]);
    expect(moves(() => write({ 'c.txt': '' }))).toEqual([true, true]);
    expect(moves(() => renameSync(at('c.txt'), at('d.txt')))).toEqual([true, true]);
  });

  it("voids a new certificate when the reference changes, and leaves the first release's valid", () => {
    const { workspace, write } = projectFolder({ 'a.txt': 'one' });
    const stored = JSON.parse(readFileSync('test/measure/fixtures/certificate-v1-whole.json', 'utf8'));
    const first = { ...stored, fingerprint: fingerprintOf('files-match', workspace, 'bytes', '.') };
    const fresh = { ...stored, rulesRevision: 2, fingerprint: filesMatch(workspace).fingerprint };
    expect(certified(filesMatch(workspace), fresh).name).toBe('files-match');
    write({ 'a.txt': 'two' });
    expect(() => certified(filesMatch(workspace), fresh)).toThrow(/calibrate it again/);
    expect(certified(filesMatch(workspace), first).name).toBe('files-match');
  });
});
