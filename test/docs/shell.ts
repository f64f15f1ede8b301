import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { CommanderError } from 'commander';
import { createProgram } from '../../src/cli/program.js';
import { isExempt } from './exemptions.js';
import { exitFaults } from './modules.js';
import { type Block, faultAt } from './pages.js';
import { type Step, stepsOf } from './shell-words.js';
import type { Stage } from './stage.js';

const { scripts: SCRIPTS } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Other ways to say `veridict`. */
const ALIASES = /\b(?:npm start --|npx (?:--no-install )?veridict|node dist\/cli\/main\.js)(?= )/g;

/** The programs that are known to stay inside the page's folder and on loopback. */
const RUNNABLE = ['veridict', 'curl', 'echo', 'cat', 'cp', 'rm', 'mkdir', 'head'];

export const stepsIn = ({ text }: Block) => stepsOf(text.replace(ALIASES, 'veridict'));

/** Checks each command of a shell block, and runs it unless it is exempt. Gives the faults. */
export async function runShell(stage: Stage, block: Block): Promise<string[]> {
  const steps = stepsIn(block).filter(({ text }) => !isExempt('all', block, text));
  const mistakes = steps.flatMap(({ commands }) => commands.flatMap(mistakesIn));
  if (mistakes.length > 0) return mistakes.map((mistake) => faultAt(block, mistake));

  const before = steps.flatMap(({ sets }) => sets).map((name) => [name, stage.env[name]]);
  let faults: string[] = [];
  for (const step of steps.filter(({ text }) => !isExempt('running', block, text))) {
    if (faults.length === 0)
      faults = await runStep(stage, block, step).catch((error) => [faultAt(block, error.message)]);
  }
  Object.assign(stage.env, Object.fromEntries(before));
  return faults;
}

async function runStep(stage: Stage, block: Block, { text, commands, sets }: Step): Promise<string[]> {
  const foreign = commands.find(([program = '']) => !RUNNABLE.includes(program))?.[0];
  const outside = /(?:^|[ =<>])["']?(?:\/|~|\.\.\/)\S*/.exec(text)?.[0];
  if (foreign ?? outside)
    throw new Error(`"${foreign ?? outside?.trim()}" may reach beyond the test: see exemptions.ts.`);
  if (commands.some(([program, name]) => program === 'veridict' && name === 'serve')) {
    await stage.serve(text);
    return [];
  }
  const finished = await stage.bash([text, ...sets.map((name) => `printf '%s\\0' "$${name}"`)].join('\n'));
  for (const [index, name] of sets.entries()) stage.env[name] = finished.stdout.split('\0')[index];
  return exitFaults(block, finished);
}

/** What is wrong with a command, as far as can be told without running it. */
export function mistakesIn([program, ...args]: readonly string[]): string[] {
  const script = program === 'npm' && args[0] === 'run' ? args.slice(1).find((arg) => !arg.startsWith('-')) : undefined;
  const paths = args.filter((arg) => /^(?:\.\/)?(?:bench|examples|scripts|src|test)\//.test(arg));
  return [
    ...(program === 'veridict' ? usageMistakes(args) : []),
    ...(script && !(script in SCRIPTS) ? [`There is no script "${script}".`] : []),
    ...paths.filter((path) => !isInRepository(path)).map((path) => `There is no ${path}.`),
  ];
}

/** Vitest takes a test's path without its ending. */
function isInRepository(path: string): boolean {
  return (
    existsSync(path) || (existsSync(dirname(path)) && readdirSync(dirname(path)).includes(`${basename(path)}.test.ts`))
  );
}

function usageMistakes(args: readonly string[]): string[] {
  const program = createProgram(() => {});
  for (const command of [program, ...program.commands]) {
    command.exitOverride().configureOutput({ writeOut: () => {}, writeErr: () => {} });
    if (command !== program) command.action(() => {});
  }
  try {
    program.parse(args, { from: 'user' });
    return [];
  } catch (error) {
    const { exitCode, message } = error as CommanderError;
    return exitCode === 0 ? [] : [`veridict ${args[0]}: ${message}`];
  }
}
