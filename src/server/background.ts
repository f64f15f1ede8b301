import { interruption } from '../store/ending.js';
import type { Delivery } from '../store/outbox.js';
import { auditOf, DAY_MS } from './audit.js';
import { type Repeating, repeat } from './repeat.js';
import { runLoop } from './run.js';
import { findPolicy, policyNamed, type Service } from './service.js';
import { failedTry } from './webhook.js';

type Parts = Pick<Service, 'store' | 'jobs' | 'policies' | 'observer'>;

const OUTBOX = { pauseMs: 1000, batch: 20, lease: '30s' };
const PRUNE_PAUSE_MS = 3_600_000;
const AUDIT_PAUSE_MS = 60_000;
const ORPHAN_PAUSE_MS = 200;
const STRANDED_PAUSE_MS = 60_000;

/** Works on queued runs, `concurrency` at a time. */
export function workOnJobs(service: Parts, concurrency: number, inHand: Set<Promise<unknown>>): void {
  service.jobs.work(
    async ({ id, policy: name, request, generator }, { signal }) => {
      const policy = policyNamed(service, name);
      // These runs were admitted when they were queued, so they are never refused here.
      const place = { signal, maxWaiting: Number.POSITIVE_INFINITY };
      const working = policy.queue.through(place, () => runLoop({ policy, request, generator, signal }, id));
      inHand.add(working);
      return working.finally(() => inHand.delete(working));
    },
    {
      concurrency,
      policies: () => service.policies.map(({ name }) => name),
      notify: (run) => findPolicy(service, run.policy)?.webhook?.event('run.completed', run),
      onEnded: (run) => service.observer.ran(run),
    },
  );
}

/**
 * A SQLite store has one process, so a run that a caller was waiting for when it last stopped has nobody working on
 * it. Ending it now frees its idempotency key for the caller's retry. On PostgreSQL the run's deadline does that.
 */
export async function endInterruptedRuns({ store, observer }: Parts, before: string): Promise<void> {
  let cursor: string | undefined;
  do {
    const page = await store.listRuns({ status: 'RUNNING', limit: 200, cursor });
    for (const { id, createdAt } of page.items) {
      // A run that a worker has tried is a queued one, and will be picked up again.
      if (createdAt >= before || (await store.getRun(id))?.tries !== 0) continue;
      const run = await store.complete(id, interruption(id, Date.parse(createdAt), 'The server stopped'));
      if (run) observer.ran(run);
    }
    cursor = page.next;
  } while (cursor !== undefined);
}

/**
 * Ends the runs that lost the store halfway, as soon as it is back. Until then each holds its idempotency key, and the
 * caller's retry waits for it.
 */
export function endOrphanedRuns({ store, observer, orphans }: Service): Repeating {
  async function end(): Promise<void> {
    for (const [id, createdAt] of orphans) {
      const run = await store.complete(id, interruption(id, createdAt, 'The store failed'));
      orphans.delete(id);
      if (run) observer.ran(run);
    }
  }
  // The request that met the fault has logged it.
  return repeat(end, ORPHAN_PAUSE_MS, () => {});
}

/** Warns when queued runs start to wait for a policy that this process lacks. */
export function watchStrandedRuns(service: Parts): Repeating {
  let told: readonly string[] = [];
  async function look(): Promise<void> {
    const stranded = [...(await service.jobs.depths())].filter(([name]) => !findPolicy(service, name));
    for (const [name, count] of stranded.filter(([policy]) => !told.includes(policy))) {
      const runs = count === 1 ? '1 queued run waits' : `${count} queued runs wait`;
      service.observer.warn(`${runs} for the policy "${name}", which is not served here: add --policy ${name}=FILE.`);
    }
    told = stranded.map(([name]) => name);
  }
  return repeat(look, STRANDED_PAUSE_MS, (error) => service.observer.failed('Cannot read the queue.', error));
}

/** Sends the webhooks that are due. Each policy has a sender of its own, so a receiver that hangs delays no other. */
export function emptyOutbox(service: Parts): Repeating {
  const { store, observer } = service;
  const senders = new Map<string, Repeating>();
  const onError = (error: unknown): void => observer.failed('Cannot send webhooks.', error);

  async function deliver(delivery: Delivery): Promise<void> {
    const webhook = findPolicy(service, delivery.policy)?.webhook;
    const result = webhook ? await webhook.send(delivery) : failedTry(delivery, 'The policy has no webhook here.');
    if ((await store.settleDelivery(delivery, result)) && !result.delivered && !result.retryAt) {
      observer.warn(`Gave up on the webhook of run ${delivery.runId} at try ${delivery.tries}. ${result.problem}`);
    }
  }

  async function sendBatch(policy: string): Promise<boolean> {
    // The webhooks of a policy that is not served wait for it, as its runs do.
    if (!findPolicy(service, policy)) return false;
    const due = await store.claimDeliveries({ limit: OUTBOX.batch, lease: OUTBOX.lease, policy });
    const failed = (await Promise.allSettled(due.map(deliver))).find((sent) => sent.status === 'rejected');
    if (failed) throw failed.reason;
    return due.length > 0;
  }

  let stopped = false;
  function wake(): void {
    if (stopped || !service.policies.some(({ webhook }) => webhook)) return;
    for (const { name } of service.policies) {
      if (senders.has(name)) senders.get(name)?.wake();
      else
        senders.set(
          name,
          repeat(() => sendBatch(name), OUTBOX.pauseMs, onError),
        );
    }
  }
  wake();
  return {
    wake,
    async stop() {
      stopped = true;
      await Promise.all([...senders.values()].map((sender) => sender.stop()));
    },
  };
}

/** Deletes the runs that are past their policy's retention, at the start and then every hour. */
export function pruneRuns(service: Parts): Repeating {
  const { store, observer } = service;
  async function prune(): Promise<void> {
    for (const { name, settings } of service.policies) {
      if (settings.retentionDays === undefined) continue;
      await store.prune({ policy: name, before: new Date(Date.now() - settings.retentionDays * DAY_MS) });
    }
  }
  return repeat(prune, PRUNE_PAUSE_MS, (error) => observer.failed('Cannot delete old runs.', error));
}

/** Warns each time that a policy's audited error rate goes above its limit. */
export function watchAudits(service: Parts): Repeating {
  const { store, observer } = service;
  const above = new Set<string>();
  async function look(): Promise<void> {
    for (const policy of service.policies.filter(({ settings }) => settings.audit?.limit !== undefined)) {
      const { warning } = await auditOf(store, policy);
      if (warning === undefined) above.delete(policy.name);
      else if (!above.has(policy.name)) {
        above.add(policy.name);
        observer.warn(warning);
      }
    }
  }
  return repeat(look, AUDIT_PAUSE_MS, (error) => observer.failed('Cannot read the audit.', error));
}
