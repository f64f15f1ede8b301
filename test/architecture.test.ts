import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { expect, test } from 'vitest';

const ROWS = [
  ['core'],
  ['checks', 'jury', 'models'],
  ['local', 'semantic'],
  ['providers', 'workspace'],
  ['loop'],
  ['index.ts', 'testing', 'bridges', 'measure'],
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
  expect(loaded.some((url) => url.endsWith('/dist/core/judge.js'))).toBe(true);
  const own = loaded.map((url) => url.replace(resolve('.'), ''));
  expect(own.filter((url) => /node_modules|\/dist\/(server|store|local|policy|cli)\//.test(url))).toEqual([]);
});
