import { ConfigError, requireWholeNumber } from '../core/errors.js';
import { requireKnownOptions } from '../core/options.js';
import type { Policy } from '../policy/load.js';
import { openStore } from '../store/open.js';
import type { Access } from './access.js';
import { expireActions } from './actions.js';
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
import type { RunQueue } from './run-queue.js';
import { findPolicy, type Service } from './service.js';

/** What a reload replaces. */
export type ServicePolicies = Pick<ServiceOptions, 'policy' | 'policies'>;

/** What a reload gives. */
export interface Reloaded {
  /** Resolves when no work is left under the policies from before, which can then be closed. */
  readonly drained: Promise<void>;
}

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
  /** `requests` gives what is still unanswered, and may have chosen a policy without having entered its queue. */
  reload(given: ServicePolicies, requests?: () => Promise<unknown>[]): Promise<Reloaded>;
  /** Lets the work in hand end, and closes the store. */
  close(): Promise<void>;
}

export const SERVICE_OPTIONS = ['policy', 'policies', 'db', 'jobs', 'env', 'log'];

const DEFAULT_JOBS = 32;

export function locationOf({ db, env = process.env }: ServiceOptions): string | undefined {
  return db ?? (env.VERIDICT_DB || undefined);
}

function byName({ policy, policies }: ServicePolicies): Readonly<Record<string, Policy>> {
  if (policy && policies) throw new ConfigError('Give "policy" or "policies", not both.');
  return policy ? { default: policy } : (policies ?? {});
}

/** Opens the store and loads the policies' models: what a server and a worker have in common. */
export async function openService(
  options: ServiceOptions & { readonly maxQueued?: number },
  access: Access,
): Promise<OpenService> {
  const { env = process.env, maxQueued } = options;
  if (options.log !== undefined && typeof options.log?.write !== 'function') {
    throw new ConfigError('"log" must have a write(line) method, as process.stdout has.');
  }
  if (options.jobs !== undefined) requireWholeNumber('jobs', options.jobs, 0);
  if (maxQueued !== undefined) requireWholeNumber('maxQueued', maxQueued, 1);
  const loadPolicies = preparePolicies(byName(options), env);
  const observer = createMonitor(env, options.log);

  // The store comes first, so that a wrong address does not wait for a download.
  const store = await openStore(locationOf(options), { asServer: true });
  try {
    if (options.jobs === 0 && store.kind === 'sqlite') {
      throw new ConfigError('With SQLite only this process can work on queued runs: set --jobs above 0.');
    }
    const queues = new Map<string, RunQueue>();
    const policies = await loadPolicies(queues);
    const onError = (error: Error): void => observer.failed('The queue of runs met a fault.', error);
    const jobs = await store.openJobs({ maxDepth: maxQueued, onError });
    const concurrency =
      options.jobs ?? Math.min(DEFAULT_JOBS, Math.max(...policies.map((policy) => policy.concurrency)));
    const openedAt = new Date().toISOString();
    const jobsInHand = new Set<Promise<unknown>>();
    let outbox: Repeating | undefined;
    let chores: Repeating[] = [];
    let recovering: Promise<void> | undefined;
    let reloading: Promise<unknown> = Promise.resolve();

    function warnOfUnservedLimits(): void {
      const count = access.named.filter((name) => !findPolicy(service, name)).length;
      // The names are left out, since one of them may be a key that was put there by mistake.
      if (count > 0)
        observer.warn(`${count} of the policies in VERIDICT_KEY_POLICIES are not served: check their names.`);
    }

    const service: OpenService & { policies: Service['policies'] } = {
      store,
      jobs,
      policies,
      observer,
      access,
      orphans: new Map(),
      underWay: new Set(),
      sendWebhooks: () => outbox?.wake(),
      start() {
        if (concurrency > 0) workOnJobs(service, concurrency, jobsInHand);
        outbox = emptyOutbox(service);
        chores = [pruneRuns, watchAudits, watchStrandedRuns, endOrphanedRuns, expireActions].map((chore) =>
          chore(service),
        );
        if (store.kind === 'sqlite') recovering = endInterruptedRuns(service, openedAt).catch(onError);
        warnOfUnservedLimits();
      },
      async reload(given, requests = () => []) {
        requireKnownOptions('reload()', given, ['policy', 'policies']);
        const load = preparePolicies(byName(given), env);
        const loading = reloading.then(() => load(queues));
        reloading = loading.catch(() => {});
        service.policies = await loading;
        const versions = Object.fromEntries(service.policies.map(({ name, version }) => [name, version.version]));
        observer.noted('reload', { versions });
        warnOfUnservedLimits();
        for (const chore of [outbox, ...chores]) chore?.wake();
        const answered = Promise.allSettled([...requests(), ...jobsInHand]);
        // A run goes on for a moment after its caller has hung up.
        return { drained: answered.then(async () => void (await Promise.allSettled(service.underWay))) };
      },
      async close() {
        await Promise.allSettled([jobs.drain(), recovering, outbox?.stop(), ...chores.map((chore) => chore.stop())]);
        await store.close();
      },
    };
    return service;
  } catch (thrown) {
    await store.close();
    throw thrown;
  }
}
