import type { Command } from 'commander';
import { type Finish, repeatable } from './shared.js';

function withServiceFlags(command: Command): Command {
  return command
    .option('--policy <[name=]file>', 'a policy, named by its file unless told; repeat it for more', repeatable)
    .option('--model <name>', 'the generator, and the judge unless one is named (default: local)')
    .option('--judge-model <name>', 'the judge, such as openai:NAME, anthropic:NAME, google:NAME or ollama:NAME')
    .option('--timeout <duration>', 'for one run, from when it is its turn, such as 30s or 2m')
    .option('--db <path or url>', 'a SQLite file or postgres://... (default: VERIDICT_DB, else .veridict/veridict.db)')
    .option('--jobs <number>', 'queued runs that this process works on at once (default: up to 32)')
    .option('--json', 'print a line of JSON when ready');
}

export function addServiceCommands(program: Command, finish: Finish): void {
  withServiceFlags(program.command('serve'))
    .description('serve checked answers, and their review, over HTTP')
    .option('--port <number>', 'the port', '8080')
    .option('--host <address>', 'the address; any but loopback needs VERIDICT_API_KEYS', '127.0.0.1')
    .option('--rate-limit <number>', 'requests a minute for each key (default: 60000)')
    .option('--max-queued <number>', 'asynchronous runs that may wait (default: 10000)')
    .action(async (flags) => finish(await (await import('../serve.js')).serve(flags)));

  withServiceFlags(program.command('worker'))
    .description('work on the runs that servers queue in PostgreSQL')
    .action(async (flags) => finish(await (await import('../worker.js')).worker(flags)));

  program
    .command('validate')
    .description('check policies, and call no model')
    .argument('[policy...]', 'the files (default: ./veridict.yaml)')
    .option('--json', 'print the result as JSON')
    .action(async (files, flags) => finish(await (await import('../validate.js')).validate(files, flags)));

  program
    .command('backup')
    .description('copy a SQLite store, even while it is in use')
    .argument('<file>', 'where the copy goes; it must not exist yet')
    .option('--db <path>', 'the store (default: VERIDICT_DB, else .veridict/veridict.db)')
    .option('--json', 'print the result as JSON')
    .action(async (file, flags) => finish(await (await import('../backup.js')).backup(file, flags)));
}
