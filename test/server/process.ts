import { expect } from 'vitest';
import { startCli } from '../support/cli.js';
import { clientOf, eventually } from './running.js';

/** Starts `serve` on a free port, or `worker`, as a process, and waits until it is ready. */
export async function started(command: 'serve' | 'worker', flags: string[], options: Parameters<typeof startCli>[1]) {
  const cli = startCli([command, ...(command === 'serve' ? ['--port', '0'] : []), '--json', ...flags], options);
  await eventually(() => expect(cli.seen.stdout.includes('"policies"') || cli.child.exitCode !== null).toBe(true));
  const ready = cli.seen.stdout.split('\n').find((line) => line.includes('"policies"'));
  if (!ready) throw new Error(`${command} did not start: ${cli.seen.stderr}`);
  const { url = '', policies } = JSON.parse(ready);
  async function stop(signal: NodeJS.Signals) {
    cli.child.kill(signal);
    return (await cli.finished).status;
  }
  return { ...clientOf(url), policies, seen: cli.seen, stop, signal: (name: NodeJS.Signals) => cli.child.kill(name) };
}
