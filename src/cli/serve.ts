import { serve as startServer } from '../server/serve.js';
import type { ExitStatus } from './exit.js';
import { runUntilStopped, type ServiceFlags, wholeNumber } from './service-process.js';

export interface ServeFlags extends ServiceFlags {
  readonly port: string;
  readonly host: string;
  readonly rateLimit?: string;
  readonly maxQueued?: string;
}

export function serve(flags: ServeFlags): Promise<ExitStatus> {
  const own = {
    host: flags.host,
    port: wholeNumber('--port', flags.port, 0, 65_535),
    rateLimit: wholeNumber('--rate-limit', flags.rateLimit, 1),
    maxQueued: wholeNumber('--max-queued', flags.maxQueued, 1),
  };
  return runUntilStopped(flags, (options) => startServer({ ...options, ...own }));
}
