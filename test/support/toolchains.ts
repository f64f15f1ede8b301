import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import type { TestContext } from 'vitest';
import { projectFolder } from './project-folder.js';

const PROBES = {
  maven: ['mvn', '--version'],
  npm: ['npm', '--version'],
  cargo: ['cargo', '--version'],
  go: ['go', 'version'],
  pytest: ['pytest', '--version'],
} as const;

const installed = new Map<string, boolean>();

/** Skips the test, saying why, if the toolchain is missing. Under VERIDICT_REQUIRE_TOOLCHAINS=1 it fails instead. */
export function requireToolchain(context: TestContext, toolchain: keyof typeof PROBES): void {
  const [program, argument] = PROBES[toolchain];
  if (!installed.has(program)) installed.set(program, spawnSync(program, [argument]).status === 0);
  if (installed.get(program)) return;
  const missing = `the ${toolchain} toolchain is missing ("${program} ${argument}" does not run)`;
  if (process.env.VERIDICT_REQUIRE_TOOLCHAINS === '1')
    throw new Error(`VERIDICT_REQUIRE_TOOLCHAINS=1, but ${missing}.`);
  // The default reporter counts skipped tests without naming them.
  process.stderr.write(`Skipped "${context.task.name}": ${missing}.\n`);
  context.skip(missing);
}

/** A folder with these files, removed when the test ends. A file that starts with `#!` is executable. */
export function project(files: Record<string, string | Buffer> = {}): string {
  const { workspace, at } = projectFolder(files);
  for (const [path, content] of Object.entries(files)) if (String(content).startsWith('#!')) chmodSync(at(path), 0o755);
  return workspace;
}
