import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { parse } from 'node:path';
import { ConfigError } from '../core/errors.js';
import type { Policy } from '../policy/load.js';
import type { ServiceOptions } from '../server/open.js';
import { requirePolicyName } from '../server/policies.js';
import { EXIT, type ExitStatus } from './exit.js';
import { interruptSignal } from './interrupt.js';
import { type PolicyFlags, policyOf } from './policy-flags.js';
import { say } from './terminal.js';

/** The flags that `serve` and `worker` share. */
export interface ServiceFlags extends Omit<PolicyFlags, 'policy'> {
  readonly policy?: readonly string[];
  readonly db?: string;
  readonly jobs?: string;
}

export function wholeNumber(flag: string, text: string | undefined, min: number, max = 1e9): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new ConfigError(`${flag} must be a number from ${min} to ${max}, not "${text}".`);
}

/** Loads the policies, starts a server or a worker, and drains it at the first SIGTERM or Ctrl-C. */
export async function runUntilStopped(
  flags: ServiceFlags,
  start: (options: ServiceOptions) => Promise<{ readonly url?: string; close(): Promise<void> }>,
): Promise<ExitStatus> {
  const jobs = wholeNumber('--jobs', flags.jobs, 0, 10_000);
  const files = policyFiles(flags.policy ?? []);
  const signal = interruptSignal();
  const loaded = new Map<string, Policy>();
  try {
    for (const [name, policy] of files) loaded.set(name, await policyOf({ ...flags, policy }, { signal }));
    const { url, close } = await start({ policies: Object.fromEntries(loaded), db: flags.db, jobs });
    say(url ? `Listening on ${url}` : 'Working on queued runs.');
    if (flags.json) console.log(JSON.stringify({ url, policies: [...loaded.keys()] }));
    if (!signal.aborted) await once(signal, 'abort');
    say('Finishing the work under way.');
    await close();
    return EXIT.passed;
  } finally {
    await Promise.all([...loaded.values()].map((policy) => policy.close()));
  }
}

/** Each policy's file by its name. With no file, the usual search finds the policy `default`. */
function policyFiles(given: readonly string[]): Map<string, string | undefined> {
  const files = new Map<string, string | undefined>(given.length === 0 ? [['default', undefined]] : []);
  for (const value of given) {
    const pair = existsSync(value) ? null : /^([^=/\\]+)=(.+)$/s.exec(value);
    const name = pair?.[1] ?? parse(value).name;
    requirePolicyName(name);
    if (files.has(name)) throw new ConfigError(`Two policies are named "${name}": name one, as in --policy NAME=FILE.`);
    files.set(name, pair?.[2] ?? value);
  }
  return files;
}
