import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { expect, inject, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { run } from './shell.js';

const paths = inject('packedPaths');
const { file } = inject('sources');
const read = (path: string) => readFileSync(join(dirname(file), path), 'utf8');

test('beside code, types and the web page, the file holds the licences, the README and the schema', () => {
  expect(paths.filter((path) => !/^dist\/(.*\.(js|d\.ts)|web\/assets\/.*\.(css|svg))$/.test(path)).sort()).toEqual([
    'LICENSE',
    'README.md',
    'dist/web/LICENSES.md',
    'dist/web/index.html',
    'package.json',
    'reporters/node-preload.cjs',
    'reporters/node-test.mjs',
    'reporters/veridict_pytest.py',
    'schema/policy.schema.json',
  ]);
  expect(read('LICENSE')).toMatch(new RegExp(`^${manifest.license} License`));
});

test('the code imports no package that users lack', () => {
  const imported = paths
    .filter((path) => /^dist\/(?!web).*\.js$/.test(path))
    .flatMap((path) => [
      ...read(path).matchAll(/(?:^(?:import|export) .*from |import\(|meta\.url\)\()['"]([@\w][^'"]*)['"]/gm),
    ])
    .map(([, name]) => /^(@[^/]+\/)?[^/]+/.exec(name)?.[0] ?? '')
    .filter((name) => !isBuiltin(name));
  const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  expect(imported).toContain('zod');
  expect(imported.filter((name) => !declared.includes(name))).toEqual([]);
});

test('publint finds nothing', async () => {
  const tarball = new Uint8Array(readFileSync(file)).buffer;
  const { messages, pkg } = await publint({ pack: { tarball }, strict: true });
  expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
});

test('the lock file names no registry', () => {
  expect(read('package-lock.json')).not.toContain('"resolved"');
});

test('nothing tells a user to fetch the package by its bare name', async () => {
  const bareName =
    /\b(npx|bunx|dlx|npm (i|install|add|exec)|(pnpm|yarn|bun) add)( -(?!-no-install)\S+)* veridict(?![-\w])/;
  const texts = (await run('git ls-files -z', dirname(file))).split('\0').filter(Boolean);
  expect(texts).toContain('README.md');
  expect(texts.filter((path) => bareName.test(read(path)))).toEqual([]);
});
