import { ConfigError, requireWholeNumber } from '../core/errors.js';
import type { Policy } from '../policy/load.js';
import { openStore } from '../store/open.js';
import type { Access } from './access.js';
import {
  emptyOutbox,
  endInterruptedRuns,
  endOrphanedRuns,
  pruneRuns,
  watchAudits,
  watchStrandedRuns,
  workOnJobs,
} from './background.js';
import { createMonitor, type Monitor } from './observe/monitor.js';
import { preparePolicies } from './policies.js';
import type { Repeating } from './repeat.js';
import type { Service } from './service.js';

export interface ServiceOptions {
  /** One policy, under the name `default`. */
  readonly policy?: Policy;
  /** Several, by name. The first serves the requests that name none. */
  readonly policies?: Readonly<Record<string, Policy>>;
  /** A SQLite file or a `postgres://` URL. Default: `VERIDICT_DB`, else `.veridict/veridict.db`. */
  readonly db?: string;
  /** Queued runs that this process works on at once. Default: 32, or fewer if the policies allow fewer. */
  readonly jobs?: number;
  /** Where keys and secrets are read. Default: `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
  /** Takes the log, a line of JSON at a time. Default: standard error. */
  readonly log?: { write(line: string): void };
}

export interface OpenService extends Service {
  readonly observer: Monitor;
  /** Starts on queued runs, webhooks and retention. */
  start(): void;
  /** Lets the work in hand end, and closes the store. */
  close(): Promise<void>;
}

export const SERVICE_OPTIONS = ['policy', 'policies', 'db', 'jobs', 'env', 'log'];

const DEFAULT_JOBS = 32;

export function locationOf({ db, env = process.env }: ServiceOptions): string | undefined {
  return db ?? (env.VERIDICT_DB || undefined);
}

/** Opens the store and loads the policies' models: what a server and a worker have in common. */
export async function openService(
  options: ServiceOptions & { readonly maxQueued?: number },
  access: Access,
): Promise<OpenService> {
  const { policy, policies: named, env = process.env, maxQueued } = options;
  if (policy && named) throw new ConfigError('Give "policy" or "policies", not both.');
  if (options.log !== undefined && typeof options.log?.write !== 'function') {
    throw new ConfigError('"log" must have a write(line) method, as process.stdout has.');
  }
  if (options.jobs !== undefined) requireWholeNumber('jobs', options.jobs, 0);
  if (maxQueued !== undefined) requireWholeNumber('maxQueued', maxQueued, 1);
  const loadPolicies = preparePolicies(policy ? { default: policy } : (named ?? {}), env);
  const observer = createMonitor(env, options.log);

  // The store comes first, so that a wrong address does not wait for a download.
  const store = await openStore(locationOf(options), { asServer: true });
  try {
    if (options.jobs === 0 && store.kind === 'sqlite') {
      throw new ConfigError('With SQLite only this process can work on queued runs: set --jobs above 0.');
    }
    const policies = await loadPolicies();
    const onError = (error: Error): void => observer.failed('The queue of runs met a fault.', error);
    const jobs = await store.openJobs({ maxDepth: maxQueued, onError });
    const parts = { store, jobs, policies, observer };
    const concurrency =
      options.jobs ?? Math.min(DEFAULT_JOBS, Math.max(...policies.map(({ line }) => line.concurrency)));
    const openedAt = new Date().toISOString();
    const orphans = new Map<string, number>();
    let outbox: Repeating | undefined;
    let chores: Repeating[] = [];
    let recovering: Promise<void> | undefined;
    return {
      ...parts,
      access,
      orphans,
      underWay: new Set(),
      sendWebhooks: () => outbox?.wake(),
      start() {
        if (concurrency > 0) workOnJobs(parts, concurrency);
        outbox = emptyOutbox(parts);
        chores = [pruneRuns(parts), watchAudits(parts), watchStrandedRuns(parts), endOrphanedRuns(parts, orphans)];
        if (store.kind === 'sqlite') recovering = endInterruptedRuns(parts, openedAt).catch(onError);
      },
      async close() {
        await Promise.allSettled([jobs.drain(), recovering, outbox?.stop(), ...chores.map((chore) => chore.stop())]);
        await store.close();
      },
    };
  } catch (thrown) {
    await store.close();
    throw thrown;
  }
}
