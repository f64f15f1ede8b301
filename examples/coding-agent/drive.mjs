// Drives a command-line agent until the tests of ./project pass, in a temporary git copy of it.
//   node examples/coding-agent/drive.mjs [AGENT [ARGUMENT...]]
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { selfEvaluating } from 'veridict';
import { commandBridge } from 'veridict/bridges';
import { build, changedOnly } from 'veridict/workspace';

const GOAL = 'Fix slugify() in src/slugify.js so that `npm test` passes. Change nothing outside src/.';

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const named = process.argv.slice(2);
const command = named.length > 0 ? named : [process.execPath, beside('tiny-agent.mjs'), 'src/slugify.js'];

const workspace = mkdtempSync(join(tmpdir(), 'veridict-coding-agent-'));
const git = (...args) => execFileSync('git', args, { cwd: workspace, encoding: 'utf8' }).trim();
cpSync(beside('project'), workspace, { recursive: true });
git('init', '--quiet');
git('add', '.');
const author = ['-c', 'user.name=Example', '-c', 'user.email=example@example.invalid'];
git(...author, 'commit', '--quiet', '--no-gpg-sign', '--no-verify', '--message', 'Start');
const base = git('rev-parse', 'HEAD');
console.error(`Working in ${workspace}`);

const agent = commandBridge(command, { onRun: ({ execution: { problem } }) => problem && console.error(problem) });
const loop = selfEvaluating({
  generate: agent.generate,
  // Without changedOnly, an agent could pass by deleting the tests.
  mandatory: [changedOnly('src/**', { base }), build()],
  maxAttempts: 5,
  onEvent(event) {
    if (event.type === 'attempt') console.error(`Attempt ${event.attempt} of ${event.maxAttempts}`);
    if (event.type !== 'judgment') return;
    const { status, name, reasoning } = event.judgment;
    console.error(`  ${status} ${name}: ${reasoning.split('\n')[0]}`);
  },
});
const outcome = await loop.run({ input: GOAL, workspace });

console.log(git('diff', base));
console.log(
  `\n${outcome.status} (${outcome.reason}) at attempt ${outcome.attempts}. ${outcome.message ?? ''}`.trimEnd(),
);
process.exitCode = outcome.status === 'ACCEPTED' ? 0 : 1;
