import type { Command } from 'commander';
import { type Finish, repeatable, withPolicyFlags } from './shared.js';

export function addAskCommand(program: Command, finish: Finish): void {
  withPolicyFlags(program.command('ask'))
    .description('draft an answer, judge it and revise it')
    .argument('<question>', 'the request, in quotes')
    .option('--info <text>', 'information that the answer may rely on (repeatable)', repeatable)
    .option('--info-file <file>', 'the same from a file, or - for standard input (repeatable)', repeatable)
    .option('--expected <text>', 'the right answer, for a policy with matches-expected')
    .option('--workspace <folder>', "where the policy's file and command judges work, and the policy is looked for")
    .option('--stream', 'print each sentence once it has passed; with --json, one event a line')
    .option('--quiet', 'do not show the attempts')
    .action(async (question, flags) => finish(await (await import('../ask.js')).ask(question, flags)));
}
