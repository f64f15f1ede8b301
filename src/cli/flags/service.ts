import type { Command } from 'commander';
import { type Finish, withPolicyFlags } from './shared.js';

export function addServiceCommands(program: Command, finish: Finish): void {
  withPolicyFlags(program.command('serve'))
    .description('serve checked answers over HTTP')
    .option('--port <number>', 'the port', '8080')
    .option('--host <address>', 'the address; any but loopback needs VERIDICT_API_KEYS', '127.0.0.1')
    .action(async (flags) => finish(await (await import('../serve.js')).serve(flags)));
}
