import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { expect, test } from 'vitest';

const ROWS = [
  ['core'],
  ['text'],
  ['models'],
  ['judges'],
  ['loop'],
  ['presets'],
  ['index.ts', 'local', 'workspace', 'testing', 'bridges', 'measure'],
  ['policy', 'store'],
  ['server'],
  ['cli'],
];

const source = resolve('src');
const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
const folderOf = (file: string) => file.split(sep)[0]?.replace(/\.js$/, '.ts') ?? '';
const rowOf = (file: string) => ROWS.findIndex((row) => row.includes(folderOf(file)));
const importsOf = (file: string) =>
  Array.from(
    readFileSync(join(source, file), 'utf8').matchAll(/(?:from |import\(|import )'([^']+)'/g),
    ([, to]) => to ?? '',
  );

test('a folder imports only from rows above its own', () => {
  const edges = files.flatMap((from) =>
    importsOf(from)
      .filter((to) => to.startsWith('.'))
      .map((to) => ({ from, to: relative(source, resolve(source, dirname(from), to)) })),
  );
  expect(edges.length).toBeGreaterThan(100);
  expect(files.filter((file) => rowOf(file) < 0)).toEqual([]);
  expect(edges.filter(({ from, to }) => folderOf(from) !== folderOf(to) && rowOf(to) >= rowOf(from))).toEqual([]);
});

test('version 1 is reached only where a version is picked, and by actionsVerified with no model', () => {
  const isFirst = (file: string) => file.startsWith(join('judges', 'v1'));
  const reaches = (from: string) =>
    importsOf(from).some((to) => isFirst(relative(source, resolve(source, dirname(from), to))));
  expect(files.filter((file) => !isFirst(file) && reaches(file)).sort()).toEqual([
    join('judges', 'actions', 'actions-verified.ts'),
    join('judges', 'grounding', 'versions.ts'),
  ]);
});

test('the core does no I/O', () => {
  const imports = files.filter((file) => folderOf(file) === 'core').flatMap(importsOf);
  expect(imports.filter((name) => /^node:(fs|net|http|child_process|worker_threads)/.test(name))).toEqual([]);
});

test('importing veridict loads no other package, no server and no engine', () => {
  const hook = `import { writeSync } from 'node:fs';
    export function load(url, context, next) { writeSync(1, url + '\\n'); return next(url, context); }`;
  const script = `import { register, createRequire } from 'node:module';
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    await import('veridict');
    console.log(Object.keys(createRequire(import.meta.url).cache).join('\\n'));`;
  const loaded = execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }).split(
    '\n',
  );
  const urls = loaded.filter((url) => url && !url.startsWith('node:'));
  expect(urls.map((url) => url.split('/').slice(-2).join('/'))).toEqual(['dist/index.js', 'dist/root.js']);
  // The build leaves a re-export in place of each module that it merged.
  const merged = files.filter((file) =>
    /root\.js';\n$/.test(readFileSync(join('dist', file.replace(/ts$/, 'js')), 'utf8')),
  );
  expect(merged).toContain(join('core', 'judge.ts'));
  expect(
    merged.filter((file) => /^(server|store|models.embedded|policy|cli|judges.v1.(?!actions))/.test(file)),
  ).toEqual([]);
});

test('the built entry points share their classes, and a stack trace names the function', () => {
  const script = `import * as v from 'veridict';
    import { loadPolicy } from 'veridict/policy';
    import { filesMatch } from 'veridict/workspace';
    const calls = [() => loadPolicy('absent.yaml'), () => filesMatch(''), () => v.loadModel('local:./absent.gguf'), () => v.maxLength(-1)];
    const errors = await Promise.all(calls.map((call) => Promise.resolve().then(call).catch((error) => error)));
    console.log(JSON.stringify([errors.map((error) => error instanceof v.VeridictError), errors.at(-1).stack]));`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' });
  expect(JSON.parse(printed)).toEqual([[true, true, true, true], expect.stringMatching(/maxLength \(.*root\.js:\d+/)]);
});
