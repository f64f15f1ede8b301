#!/usr/bin/env node
import { CommanderError } from 'commander';
import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { EXIT, type ExitStatus } from './exit.js';
import { createProgram } from './program.js';
import { say } from './terminal.js';

function reportFailure(thrown: unknown): ExitStatus {
  if (thrown instanceof CommanderError) {
    if (thrown.exitCode === 0) return EXIT.passed;
    const remedy = thrown.code === 'commander.excessArguments' ? 'Put text in quotes.' : 'See --help.';
    if (thrown.code !== 'commander.help')
      say(`veridict: ${thrown.message.replace(/^error: /, '').replace(/\.$/, '')}. ${remedy}`);
    return EXIT.badInput;
  }
  say(`veridict: ${messageOf(thrown)}`);
  if (process.env.VERIDICT_DEBUG) console.error(thrown);
  if (thrown instanceof VeridictError && thrown.code === 'cancelled') return EXIT.interrupted;
  return thrown instanceof ConfigError ? EXIT.badInput : EXIT.couldNotJudge;
}

process.removeAllListeners('warning');
process.on('warning', (warning) => warning.name === 'ExperimentalWarning' || say(`Warning: ${warning.message}`));
// A reader that has had enough, such as `head`, is no fault.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' || process.exit(EXIT.couldNotJudge));
}
// Node's own status for these is 1, which would read as a verdict.
process.on('uncaughtException', (error) => process.exit(reportFailure(error)));

let status: ExitStatus = EXIT.couldNotJudge;
try {
  await createProgram((finished) => {
    status = finished;
  }).parseAsync();
} catch (thrown) {
  status = reportFailure(thrown);
}
// A user's module may hold timers or sockets open, so the process is ended once its output has drained.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
);
process.exit(status);
