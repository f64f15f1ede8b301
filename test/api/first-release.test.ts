import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { mockProvider } from '../support/mock-provider.js';
import { hasGit } from '../support/project-folder.js';
import { scratchFolder } from '../support/scratch.js';

const PROGRAM = 'test/api/fixtures/program/first-release';

test.skipIf(!hasGit)('a program that calls every export of the first release prints what it did then', async () => {
  const folder = scratchFolder({ 'program.mjs': readFileSync(`${PROGRAM}.mjs`) });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(resolve('.'), join(folder, 'node_modules/veridict'), 'junction');
  const args = [join(folder, 'program.mjs'), resolve('test/measure/fixtures/result-v1.json')];
  const env = { ...process.env, ...(await mockProvider()).env, VERIDICT_CACHE_DIR: scratchFolder() };
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: scratchFolder(), env });
  expect(JSON.parse(stdout)).toEqual(JSON.parse(readFileSync(`${PROGRAM}.json`, 'utf8')));
});
