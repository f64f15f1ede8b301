import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { type Declaration, exportsOf, mentionedBy } from './declarations.js';
import { ENTRY_POINTS } from './entry-points.js';

/** The compiler works these out from an argument, and no program writes them. */
const COMPUTED = ['DecisionName', 'HostedChatName', 'Wrapped'];

test('every type that an exported function takes or returns is exported too', () => {
  const exported = ENTRY_POINTS.flatMap(({ types }) => (types ? [...exportsOf(types).values()] : []));
  const unnamed = exported
    .filter(({ text }) => text.startsWith('function '))
    .flatMap(mentionedBy)
    .filter((type) => !exported.includes(type as Declaration))
    .map((type) => (typeof type === 'string' ? type : type.name));
  expect([...new Set(unnamed)].sort()).toEqual(COMPUTED);
});

test('a library written against the first release compiles, and can publish its own types', () => {
  const folder = scratchFolder({ 'package.json': '{}' });
  cpSync('test/api/fixtures/consumer', folder, { recursive: true });
  // A copy, since through a link the compiler could name files that the package does not export.
  const filter = (path: string) => !path.endsWith('.js');
  for (const path of ['dist', 'package.json'])
    cpSync(path, join(folder, 'node_modules/veridict', path), { recursive: true, filter });
  // No development dependency, so that the package's own .d.ts files are checked as users get them.
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  for (const name of [...Object.keys(dependencies), '@types/node']) {
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(resolve('node_modules', name), link, 'junction');
  }
  const flags = ['--strict', '--declaration', '--emitDeclarationOnly', '--module', 'nodenext', '--types', 'node'];
  const tsc = resolve('node_modules/typescript/bin/tsc');
  const { status, stdout } = spawnSync(process.execPath, [tsc, ...flags, 'first-release.mts'], {
    cwd: folder,
    encoding: 'utf8',
  });
  expect([status, stdout]).toEqual([0, '']);
});
