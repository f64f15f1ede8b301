import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, type TestContext } from 'vitest';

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
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'veridict-project-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
  return root;
}
