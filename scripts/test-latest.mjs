// Runs the bridges' and the proxy's tests against the latest majors of the frameworks, which need Node 22 or later.
// Build first. Usage: node scripts/test-latest.mjs [vitest's arguments]
//
// The checkout's node_modules is left alone. The working tree is copied beneath a folder that holds the latest majors,
// and that lies beneath a link to the checkout's packages, so Node finds the latest first and the rest as usual.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const LATEST = {
  '@ai-sdk/openai': '4',
  '@ai-sdk/openai-compatible': '3',
  '@ai-sdk/react': '4',
  '@openai/agents': '0.20',
  ai: '7',
  openai: '7',
  // Beside @ai-sdk/react, so that the example's page has one React.
  react: '19',
  'react-dom': '19',
  vitest: '5',
};
const TESTS = ['test/bridges', 'test/proxy'];
const COPIED = ['dist', 'examples', 'schema', 'src', 'test', 'package.json', 'tsconfig.json', 'vitest.config.ts'];

function stop(message) {
  console.error(message);
  process.exit(2);
}

if (Number.parseInt(process.versions.node, 10) < 22) stop('The latest majors need Node 22 or later: put one on PATH.');
if (!existsSync('dist/index.js')) stop('There is no build here: run "npm run build" at the top of the checkout.');

// One install serves every run from these packages, until LATEST changes or the folder is removed.
const own = realpathSync('node_modules');
const key = createHash('sha256').update(JSON.stringify([LATEST, own]));
const home = join(tmpdir(), `veridict-latest-${key.digest('hex').slice(0, 12)}`);
const latest = join(home, 'latest');
if (!existsSync(join(latest, 'installed'))) {
  rmSync(home, { recursive: true, force: true });
  mkdirSync(latest, { recursive: true });
  writeFileSync(join(latest, 'package.json'), JSON.stringify({ private: true, dependencies: LATEST }));
  const flags = '--ignore-scripts --no-audit --no-fund';
  const { status } = spawnSync(`npm install ${flags}`, { cwd: latest, stdio: 'inherit', shell: true });
  if (status !== 0) stop(`The latest majors could not be installed in ${latest}.`);
  symlinkSync(own, join(home, 'node_modules'), 'junction');
  writeFileSync(join(latest, 'installed'), '');
}

const copy = mkdtempSync(join(latest, 'tree-'));
try {
  for (const path of COPIED) cpSync(path, join(copy, path), { recursive: true });
  const given = process.argv.slice(2);
  const args = given.some((arg) => arg.startsWith('test/')) ? given : [...TESTS, ...given];
  const vitest = join(latest, 'node_modules/vitest/vitest.mjs');
  process.exitCode = spawnSync(process.execPath, [vitest, 'run', ...args], { cwd: copy, stdio: 'inherit' }).status ?? 1;
} finally {
  rmSync(copy, { recursive: true, force: true });
}
