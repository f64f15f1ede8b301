import { spawnSync } from 'node:child_process';
import type { TestContext } from 'vitest';
import type { Page } from './pages.js';
import type { SetUp } from './set-ups.js';

const MISSING = ['bash', 'curl', 'git'].filter((tool) => spawnSync(tool, ['--version']).status !== 0);

/** Skips the test, saying why, if the page needs a missing program. Under VERIDICT_REQUIRE_TOOLCHAINS=1 it fails. */
export function requireTools(context: TestContext, { path, blocks }: Page, setUp: SetUp = {}): void {
  const commands = blocks.flatMap(({ language, text }) => (language === 'sh' ? `bash ${text}` : []));
  const words = [...commands, setUp.isRepository ? 'bash git' : ''].join(' ').split(/\W+/);
  const missing = MISSING.find((tool) => words.includes(tool));
  if (!missing) return;
  if (process.env.VERIDICT_REQUIRE_TOOLCHAINS === '1') throw new Error(`${path} needs ${missing}, which is missing.`);
  process.stderr.write(`Skipped the examples in ${path}: ${missing} is missing.\n`);
  context.skip();
}
