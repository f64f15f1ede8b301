import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { writeFiles } from '../support/scratch.js';

/** A reader's project, with the built package installed in it. Each page has a folder of its own there. */
export interface Project {
  readonly root: string;
  readonly main: string;
  folderOf(page: string): string;
  remove(): void;
}

export function createProject(): Project {
  const outer = realpathSync(mkdtempSync(join(tmpdir(), 'veridict-docs-')));
  const root = join(outer, 'project');
  const installed = join(root, 'node_modules/veridict');
  writeFiles(root, { 'package.json': '{}' });
  // Every other package is found one folder up.
  symlinkSync(resolve('node_modules'), join(outer, 'node_modules'), 'junction');
  for (const path of ['dist', 'schema', 'package.json']) cpSync(path, join(installed, path), { recursive: true });
  cpSync('test/docs/fixtures/local-stand-in.js', join(installed, 'dist/models/embedded/load.js'));
  return {
    root,
    main: join(installed, 'dist/cli/main.js'),
    folderOf: (page) => join(root, 'pages', page),
    remove: () => rmSync(outer, { recursive: true, force: true }),
  };
}
