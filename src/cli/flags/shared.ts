import type { Command } from 'commander';
import type { ExitStatus } from '../exit.js';

/** Takes a command's exit status. */
export type Finish = (status: ExitStatus) => void;

export const repeatable = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export function withPolicyFlags(command: Command, defaultPolicy = './veridict.yaml, else the support preset'): Command {
  return command
    .option('--policy <file>', `the policy (default: ${defaultPolicy})`)
    .option('--model <name>', 'the generator, and the judge unless one is named (default: local)')
    .option('--judge-model <name>', 'the judge, such as openai:NAME, anthropic:NAME, google:NAME or ollama:NAME')
    .option('--timeout <duration>', 'for the whole run, such as 30s or 2m')
    .option('--json', 'print the result as JSON');
}
