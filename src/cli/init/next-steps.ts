import { basename, sep } from 'node:path';
import type { Build } from './starters.js';

// The agent ends a slow hook without a verdict, so the hook's own deadline comes first.
const HOOK_SECONDS = 900;
const JUDGING_TIME = '14m';

export function supportSteps(file: string): string {
  const veridict = ownCommand();
  const facts = '"Refunds take 14 days."';
  return `Wrote ${file}, with the support preset. Next:

  ${veridict} ask "How long does a refund take?" --info ${facts}
  ${veridict} judge --input "How long does a refund take?" --output "It takes 14 days." --evidence ${facts}

To gate a coding agent, run init in a project that has a build: it then prints the hook settings.
`;
}

export function codeSteps(file: string, builds: readonly Build[], inGit: boolean): string {
  const veridict = ownCommand();
  const command = `${veridict} hook${inGit ? ' --base HEAD' : ''} --timeout ${JUDGING_TIME}`;
  const handlers = [{ hooks: [{ type: 'command', command, timeout: HOOK_SECONDS }] }];
  const events = (inGit ? ['SessionStart', 'UserPromptSubmit', 'Stop'] : ['Stop']).map(
    (name) => `    "${name}": ${JSON.stringify(handlers)}`,
  );
  const guard = inGit
    ? `Commit ${file} before the agent starts: the hook reads it from the commit at which a session began.`
    : `Outside git the agent can edit ${file}. To prevent that, commit it and run "init --force" for new settings.`;
  const tests = builds.some(({ hasTests }) => hasTests)
    ? `The policy also checks that the tests stay intact. To refuse every edit to them, uncomment changed-only in ${file}.`
    : `No tests were found. Once there are some, uncomment tests-intact in ${file}. To refuse every edit to them, uncomment changed-only.`;
  return `Wrote ${file}, which runs: ${builds.flatMap(({ runs }) => runs).join(', then ')}

Install the project's dependencies, and judge this folder:

  ${veridict} judge

To gate an agent's stop, paste this into .claude/settings.json (Claude Code) or .codex/hooks.json (Codex, where you
then trust it with /hooks):

{
  "hooks": {
${events.join(',\n')}
  }
}

${guard}

${tests}
`;
}

/** A command line that starts this same installation again. */
function ownCommand(): string {
  const script = process.argv[1] ?? '';
  const folders = script.split(sep);
  // A copy that npx fetched for one run is not found again by name.
  if (!folders.includes('_npx')) {
    if (folders.includes('node_modules')) return 'npx --no-install veridict';
    if (basename(script) === 'veridict') return 'veridict';
  }
  if (process.platform === 'win32') return `node "${script}"`;
  return `node ${/^[\w/.@-]+$/.test(script) ? script : `'${script.replaceAll("'", "'\\''")}'`}`;
}
