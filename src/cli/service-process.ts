import { on } from 'node:events';
import { existsSync } from 'node:fs';
import { parse } from 'node:path';
import { ConfigError, messageOf } from '../core/errors.js';
import { surviveHangUps } from '../judges/workspace/interrupts.js';
import { findPolicy } from '../policy/find.js';
import type { Policy } from '../policy/load.js';
import type { ServiceOptions } from '../server/open.js';
import { requirePolicyName } from '../server/policies.js';
import type { Worker } from '../server/worker.js';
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

type Policies = Record<string, Policy>;

/** Loads the policies and starts a server or a worker. SIGHUP reloads them, and the first SIGTERM or Ctrl-C drains. */
export async function runUntilStopped(
  flags: ServiceFlags,
  start: (options: ServiceOptions) => Promise<Worker & { readonly url?: string }>,
): Promise<ExitStatus> {
  const jobs = wholeNumber('--jobs', flags.jobs, 0, 10_000);
  const files = await policyFiles(flags.policy ?? []);
  const signal = interruptSignal();
  const hangUps = on(process, 'SIGHUP', { signal });
  surviveHangUps();
  const open = new Set<Policy>();

  async function free(policies: Iterable<Policy>): Promise<void> {
    await Promise.all([...policies].map((policy) => open.delete(policy) && policy.close()));
  }

  async function load(into: Policies): Promise<Policies> {
    for (const [name, file] of files) {
      into[name] = await policyOf({ ...flags, policy: file }, { signal });
      open.add(into[name]);
    }
    return into;
  }

  try {
    let served = await load({});
    const { url, reload, close } = await start({ policies: served, db: flags.db, jobs });
    say(url ? `Listening on ${url}` : 'Working on queued runs.');
    if (flags.json) console.log(JSON.stringify({ url, policies: Object.keys(served) }));
    while (
      await hangUps.next().then(
        () => true,
        () => false,
      )
    ) {
      const [before, next]: [Policies, Policies] = [served, {}];
      try {
        const { drained } = await reload({ policies: await load(next) });
        served = next;
        void drained.then(() => free(Object.values(before)));
        say('Reloaded the policies.');
      } catch (thrown) {
        await free(Object.values(next));
        say(`Kept the old policies, since the new ones are broken: ${messageOf(thrown)}`);
      }
    }
    say('Finishing the work under way.');
    await close();
    return EXIT.passed;
  } finally {
    await free(open);
  }
}

/** Each policy's file by its name. With no file, the usual search finds the policy `default`. */
async function policyFiles(given: readonly string[]): Promise<Map<string, string | undefined>> {
  // Found once, so that a reload after the file has gone fails, and does not serve the preset instead.
  const files = new Map<string, string | undefined>(given.length === 0 ? [['default', await findPolicy('.')]] : []);
  for (const value of given) {
    const pair = existsSync(value) ? null : /^([^=/\\]+)=(.+)$/s.exec(value);
    const name = pair?.[1] ?? parse(value).name;
    requirePolicyName(name);
    if (files.has(name)) throw new ConfigError(`Two policies are named "${name}": name one, as in --policy NAME=FILE.`);
    files.set(name, pair?.[2] ?? value);
  }
  return files;
}
