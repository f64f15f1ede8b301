import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import type { JobHandler } from '../../../src/store/index.js';
import { opened, type Tests } from '../databases.js';
import { ended, finished, newRun } from '../runs.js';

export function jobsContract({ it }: Tests) {
  it('runs what was queued, no more at once than it may', async (store) => {
    const queue = await store.openJobs();
    const inputs = Array.from({ length: 30 }, (_, index) => `question ${index}`);
    const begun = await Promise.all(inputs.map((input) => queue.enqueue(newRun({ request: { input } }))));
    expect([begun[0]?.run.status, await queue.depth()]).toEqual(['QUEUED', 30]);
    const seen = { now: 0, most: 0, statuses: new Set() };
    const handler: JobHandler = async ({ id, request }) => {
      seen.most = Math.max(seen.most, ++seen.now);
      seen.statuses.add((await store.getRun(id))?.status);
      await sleep(20);
      seen.now--;
      return ended(`On ${request.input}`);
    };
    const onEnded = vi.fn();
    queue.work(handler, { concurrency: 4, notify: ({ status }) => status, onEnded });
    const runs = await finished(
      store,
      begun.map(({ run }) => run.id),
    );
    expect(runs.map(({ outcome, tries }) => [outcome?.response, tries])).toEqual(
      inputs.map((input) => [`On ${input}`, 1]),
    );
    expect(seen).toEqual({ now: 0, most: 4, statuses: new Set(['RUNNING']) });
    expect(await store.claimDeliveries({ limit: 99 })).toHaveLength(30);
    await queue.drain();
    expect(onEnded).toHaveBeenCalledTimes(30);
  });

  it('refuses runs past its depth, in a race too, but still answers a repeated key', async (store, location) => {
    const queues = await Promise.all([store, await opened(location)].map((each) => each.openJobs({ maxDepth: 3 })));
    await queues[0]?.enqueue(newRun({ idempotencyKey: 'k' }));
    const results = await Promise.allSettled(
      Array.from({ length: 20 }, (_, index) => queues[index % 2]?.enqueue(newRun())),
    );
    expect(
      results.filter((result) => result.status === 'rejected' && result.reason.code === 'queue_full'),
    ).toHaveLength(18);
    expect((await store.listRuns()).items).toHaveLength(3);
    expect(await queues[1]?.enqueue(newRun({ idempotencyKey: 'k' }))).toMatchObject({ replayed: true });
  });

  it('fails a run whose handler throws or gives no outcome, even if its webhook cannot be made', async (store) => {
    const queue = await store.openJobs();
    const handler: JobHandler = async ({ id }) =>
      id === 'throws' ? Promise.reject(new Error('No such policy.')) : ({} as never);
    queue.work(handler, { notify: () => 1n });
    for (const id of ['throws', 'empty']) await queue.enqueue(newRun({ id }));
    const failed = { status: 'FAILED', code: 'worker_error', response: null };
    expect(await finished(store, ['throws', 'empty'])).toMatchObject([
      { outcome: { ...failed, message: expect.stringContaining('No such policy.') } },
      { outcome: failed },
    ]);
  });

  it('drains by finishing what it can and handing back the rest, which another worker then runs', async (store) => {
    const queue = await store.openJobs();
    const signals: AbortSignal[] = [];
    let release = () => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    for (const id of ['quick', 'stuck', 'waiting']) await queue.enqueue(newRun({ id }));
    const handler: JobHandler = async ({ id }, { signal }) => {
      signals.push(signal);
      await (id === 'quick' ? released : new Promise(() => {}));
      return ended('first worker');
    };
    queue.work(handler, { concurrency: 2 });
    await vi.waitUntil(() => signals.length === 2, 30_000);
    const drained = queue.drain({ timeout: '1s' });
    release();
    await drained;
    expect(signals.filter(({ aborted }) => aborted)).toHaveLength(1);
    expect(await store.getRun('stuck')).toMatchObject({ status: 'QUEUED', tries: 0 });
    await expect(queue.enqueue(newRun())).rejects.toMatchObject({ code: 'store_unavailable' });
    (await store.openJobs()).work(() => ended('second worker'));
    const runs = await finished(store, ['quick', 'stuck', 'waiting']);
    expect(runs.map(({ outcome }) => outcome?.response)).toEqual(['first worker', 'second worker', 'second worker']);
  });

  it('leaves alone a run that was deleted while queued, or begun outside the queue', async (store) => {
    const queue = await store.openJobs();
    await store.begin(newRun({ id: 'direct' }));
    for (const id of ['deleted', 'kept']) await queue.enqueue(newRun({ id }));
    await store.deleteRun('deleted');
    const handler = vi.fn<JobHandler>(() => ended('fine'));
    queue.work(handler);
    await finished(store, ['kept']);
    await queue.drain();
    expect(handler.mock.calls.map(([run]) => run.id)).toEqual(['kept']);
  });
}
