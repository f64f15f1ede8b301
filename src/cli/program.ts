import { createRequire } from 'node:module';
import { Command } from 'commander';
import type { ExitStatus } from './exit.js';

const repeatable = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

function withPolicyFlags(command: Command): Command {
  return command
    .option('--policy <file>', 'the policy (default: ./veridict.yaml, else the support preset)')
    .option('--model <name>', 'the generator, and the judge unless one is named (default: local)')
    .option('--judge-model <name>', 'the judge, such as openai:NAME, anthropic:NAME, google:NAME or ollama:NAME')
    .option('--timeout <duration>', 'for the whole run, such as 30s or 2m')
    .option('--json', 'print the result as JSON');
}

/** The commands and their flags. A command's code is loaded only when it runs. */
export function createProgram(finish: (status: ExitStatus) => void): Command {
  const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
  const program = new Command('veridict')
    .description('Makes an LLM application check its own answers.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });

  withPolicyFlags(program.command('ask'))
    .description('draft an answer, judge it and revise it')
    .argument('<question>', 'the request, in quotes')
    .option('--info <text>', 'information that the answer may rely on (repeatable)', repeatable)
    .option('--info-file <file>', 'the same from a file, or - for standard input (repeatable)', repeatable)
    .option('--quiet', 'do not show the attempts')
    .action(async (question, flags) => finish(await (await import('./ask.js')).ask(question, flags)));

  withPolicyFlags(program.command('serve'))
    .description('serve checked answers over HTTP')
    .option('--port <number>', 'the port', '8080')
    .option('--host <address>', 'the address; any but loopback needs VERIDICT_API_KEYS', '127.0.0.1')
    .action(async (flags) => finish(await (await import('./serve.js')).serve(flags)));

  return program;
}
