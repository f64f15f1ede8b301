import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addAskCommand } from './flags/ask.js';
import { addGateCommands } from './flags/gate.js';
import { addMeasureCommands } from './flags/measure.js';
import { addServiceCommands } from './flags/service.js';
import type { Finish } from './flags/shared.js';

/** The commands and their flags. A command's code is loaded only when it runs. */
export function createProgram(finish: Finish): Command {
  const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
  const program = new Command('veridict')
    .description('Makes an LLM application check its own answers.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });

  for (const add of [addAskCommand, addGateCommands, addMeasureCommands, addServiceCommands]) add(program, finish);
  return program;
}
