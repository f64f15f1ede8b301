import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { INSTALL_LINE } from '../../src/models/embedded/engine/installed.js';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { testLibrary } from './library.js';
import { installLine, projectAfter } from './project.js';
import { attempt, run } from './shell.js';

const MIB = 2 ** 20;
const project = projectAfter(installLine('docs/install.md', /\.tgz$/, inject('sources').file));
const installed = join(project, 'node_modules');

test('no optional peer is installed', () => {
  expect(Object.keys(manifest.peerDependencies).filter((name) => existsSync(join(installed, name)))).toEqual([]);
});

test('the installation is under 100 MiB, in bytes and on disk', () => {
  const files = readdirSync(installed, { recursive: true, encoding: 'utf8' }).map((path) =>
    lstatSync(join(installed, path)),
  );
  const bytes = files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
  const onDisk = files.reduce((sum, { blocks }) => sum + blocks * 512, 0);
  process.stderr.write(
    `Installed: ${(bytes / MIB).toFixed(1)} MiB in files, ${(onDisk / MIB).toFixed(1)} MiB on disk.\n`,
  );
  expect(Math.max(bytes, onDisk)).toBeLessThan(100 * MIB);
});

test('an embedded model is refused with the remedy, before any download', async () => {
  const cache = scratchFolder();
  const { status, stderr } = await attempt('npx --no-install veridict ask Hello', project, {
    VERIDICT_CACHE_DIR: cache,
  });
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(INSTALL_LINE) });
  expect(readdirSync(cache)).toEqual([]);
});

test('hosted models answer and judge', async () => {
  const mock = await mockProvider();
  writeFiles(project, {
    'hosted.yaml': 'generator: anthropic:a\njudge: google:b\nmandatory:\n  - criterion: Greets.\n',
  });
  expect(await run('npx --no-install veridict ask Hi --policy hosted.yaml', project, mock.env)).toBe('Hello.\n');
  expect(mock.requests).toHaveLength(2);
});

testLibrary(project);
