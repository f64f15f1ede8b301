import { once } from 'node:events';
import { ConfigError } from '../core/errors.js';
import { serve as startService } from '../server/serve.js';
import { EXIT, type ExitStatus } from './exit.js';
import { interruptSignal } from './interrupt.js';
import { type PolicyFlags, policyOf } from './policy-flags.js';
import { say } from './terminal.js';

export interface ServeFlags extends PolicyFlags {
  readonly port: string;
  readonly host: string;
}

export async function serve(flags: ServeFlags): Promise<ExitStatus> {
  const port = /^\d{1,5}$/.test(flags.port) ? Number(flags.port) : Number.NaN;
  if (!(port <= 65_535)) throw new ConfigError(`--port must be a number from 0 to 65535, not "${flags.port}".`);
  const signal = interruptSignal();
  const policy = await policyOf(flags, { signal });
  try {
    const service = await startService({ policy, port, host: flags.host });
    say(`Listening on ${service.url}`);
    if (!signal.aborted) await once(signal, 'abort');
    say('Finishing the requests under way.');
    await service.close();
    return EXIT.passed;
  } finally {
    await policy.close();
  }
}
