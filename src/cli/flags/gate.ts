import type { Command } from 'commander';
import { type Finish, repeatable, withPolicyFlags } from './shared.js';

export function addGateCommands(program: Command, finish: Finish): void {
  withPolicyFlags(program.command('judge'))
    .description('judge an answer, or the work in a folder, once')
    .option('--input <text>', "the question, or the agent's goal")
    .option('--output <text>', 'the text under judgment')
    .option('--evidence <text>', 'what the output may rely on (repeatable)', repeatable)
    .action(async (flags) => finish(await (await import('../judge.js')).judge(flags)));
}
