import { type Command, CommanderError } from 'commander';
import { notVerified, sendReply } from '../hook/reply.js';
import { type Finish, repeatable, withPolicyFlags } from './shared.js';

const BASE = 'read the policy from this commit, and measure changes from it';

export function addGateCommands(program: Command, finish: Finish): void {
  withPolicyFlags(program.command('judge'))
    .description('judge an answer, or the work in a folder, once')
    .option('--input <text>', "the question, or the agent's goal")
    .option('--input-file <file>', 'the same from a file, or - for standard input')
    .option('--output <text>', 'the text under judgment')
    .option('--output-file <file>', 'the same from a file, or - for standard input')
    .option('--evidence <text>', 'what the output may rely on (repeatable)', repeatable)
    .option('--evidence-file <file>', 'the same from a file, or - for standard input (repeatable)', repeatable)
    .option('--context-file <file>', 'a context as JSON, for tool calls and messages, or - for standard input')
    .option('--criterion <text>', 'a further mandatory criterion (repeatable)', repeatable)
    .option('--workspace <folder>', 'the work under judgment, and where the policy is looked for (default: .)')
    .option('--base <commit>', BASE)
    .option('--since <time>', 'test and coverage reports must be newer: an ISO 8601 time, or an age such as 20m')
    .option('--junit [file]', 'write JUnit XML to this file, or print it')
    .action(async (flags) => finish(await (await import('../judge.js')).judge(flags)));

  program
    .command('init')
    .description('write a starter policy that fits the current folder')
    .option('--tool <name>', 'the build tool, in place of the detected one (repeatable)', repeatable)
    .option('--force', 'replace the policy that is there')
    .action(async (flags) => finish(await (await import('../init.js')).init(flags)));

  withPolicyFlags(program.command('hook'), "the workspace's veridict.yaml")
    .description("gate a coding agent's stop: the Stop hook of Claude Code and Codex")
    .option('--base <commit>', BASE)
    .option('--workspace <folder>', "the work under judgment (default: the agent's project)")
    .option('--input <text>', "the goal (default: the user's requests in the transcript)")
    .option('--max-blocks <number>', 'how often in one turn the agent is sent back to work', '3')
    .exitOverride(letGoOnBadUsage)
    .action(async (flags) => finish(await (await import('../hook.js')).hook(flags)));

  program.exitOverride((error) => {
    const flagsPrecedeHook = program.args[0]?.startsWith('-') && program.args.includes('hook');
    if (flagsPrecedeHook) letGoOnBadUsage(error);
    throw error;
  });
}

// To an agent, the usual status 2 means "keep working", and it would hear that at every stop.
function letGoOnBadUsage(error: CommanderError): never {
  if (error.exitCode === 0) throw error;
  const problem = error.message.replace(/^error: /, '').replace(/\.$/, '');
  sendReply(notVerified(`The hook's command line is wrong: ${problem}. See "veridict hook --help".`));
  throw new CommanderError(0, error.code, error.message);
}
