import { faultOutcome } from '../store/ending.js';
import type { Delivery } from '../store/outbox.js';
import { auditOf, DAY_MS } from './audit.js';
import { type Repeating, repeat } from './repeat.js';
import { runLoop } from './run.js';
import { findPolicy, type Service } from './service.js';
import { failedTry } from './webhook.js';

type Parts = Pick<Service, 'store' | 'jobs' | 'policies' | 'observer'>;

const OUTBOX = { pauseMs: 1000, batch: 20, lease: '30s' };
const PRUNE_PAUSE_MS = 3_600_000;
const AUDIT_PAUSE_MS = 60_000;

/** Works on queued runs, `concurrency` at a time. */
export function workOnJobs(service: Parts, concurrency: number): void {
  service.jobs.work(
    async ({ id, policy: name, request }, { signal }) => {
      const policy = findPolicy(service, name);
      if (!policy) throw new Error(`This worker has no policy "${name}": start all processes with the same policies.`);
      // These runs were admitted when they were queued, so the line never refuses them.
      const place = { signal, maxWaiting: Number.POSITIVE_INFINITY };
      return policy.line.through(place, () => runLoop({ policy, request, signal }, id));
    },
    {
      concurrency,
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
      const message = 'The server stopped before the run ended: send it again.';
      const run = await store.complete(id, {
        outcome: faultOutcome(id, Date.parse(createdAt), 'interrupted', message),
        freeKey: true,
      });
      if (run) observer.ran(run);
    }
    cursor = page.next;
  } while (cursor !== undefined);
}

/** Sends the webhooks that are due. */
export function emptyOutbox(service: Parts): Repeating | undefined {
  const { store, observer, policies } = service;
  if (!policies.some(({ webhook }) => webhook)) return undefined;

  async function deliver(delivery: Delivery): Promise<void> {
    const webhook = findPolicy(service, delivery.policy)?.webhook;
    const result = webhook ? await webhook.send(delivery) : failedTry(delivery, 'The policy has no webhook here.');
    if ((await store.settleDelivery(delivery, result)) && !result.delivered && !result.retryAt) {
      observer.warn(`Gave up on the webhook of run ${delivery.runId} at try ${delivery.tries}. ${result.problem}`);
    }
  }

  async function sendBatch(): Promise<boolean> {
    const due = await store.claimDeliveries({ limit: OUTBOX.batch, lease: OUTBOX.lease });
    const failed = (await Promise.allSettled(due.map(deliver))).find((sent) => sent.status === 'rejected');
    if (failed) throw failed.reason;
    return due.length > 0;
  }

  return repeat(sendBatch, OUTBOX.pauseMs, (error) => observer.failed('Cannot send webhooks.', error));
}

/** Deletes the runs that are past their policy's retention, at the start and then every hour. */
export function pruneRuns({ store, policies, observer }: Parts): Repeating {
  async function prune(): Promise<void> {
    for (const { name, settings } of policies) {
      if (settings.retentionDays === undefined) continue;
      await store.prune({ policy: name, before: new Date(Date.now() - settings.retentionDays * DAY_MS) });
    }
  }
  return repeat(prune, PRUNE_PAUSE_MS, (error) => observer.failed('Cannot delete old runs.', error));
}

/** Warns each time that a policy's audited error rate goes above its limit. */
export function watchAudits({ store, policies, observer }: Parts): Repeating {
  const above = new Set<string>();
  async function look(): Promise<void> {
    for (const policy of policies.filter(({ settings }) => settings.audit?.limit !== undefined)) {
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
