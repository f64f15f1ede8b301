import { mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { writeFiles } from '../support/scratch.js';
import { run } from './shell.js';

const PLACEHOLDER = /\S*\/path\/to\/clone\S*/;

/** The command line in a page that installs the package and fits `kind`, with `source` for the path that it shows. */
export function installLine(page: string, kind: RegExp, source: string): string {
  const lines = readFileSync(page, 'utf8').split('\n');
  const line = lines.find((line) => line.includes('npm install ') && PLACEHOLDER.test(line) && kind.test(line));
  if (!line) throw new Error(`${page} has no install line like ${kind}.`);
  return line.replace(PLACEHOLDER, () => `"${source}"`);
}

/** An empty project outside the checkout, in which `line` runs before the file's tests. */
export function projectAfter(line: string): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'veridict-user-')));
  afterAll(() => rm(folder, { recursive: true, force: true }));
  beforeAll(async () => {
    writeFiles(folder, { 'package.json': '{ "name": "user", "private": true, "type": "module" }' });
    await run(line, folder);
  });
  return folder;
}
