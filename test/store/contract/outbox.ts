import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import type { Delivery, Store } from '../../../src/store/index.js';
import { opened, type Tests } from '../databases.js';
import { ended, newRun } from '../runs.js';

const owe = async (store: Store) => store.save(newRun(), { ...(await ended('fine')), notify: ({ id }) => ({ id }) });
const claimOne = async (store: Store, lease?: number) => (await store.claimDeliveries({ lease }))[0] as Delivery;

export function outboxContract({ it }: Tests) {
  it('gives each webhook to one of many claimants', async (store, location) => {
    const other = await opened(location);
    for (let index = 0; index < 20; index++) await owe(store);
    const claims = Array.from({ length: 10 }, (_, index) => (index % 2 ? store : other).claimDeliveries({ limit: 3 }));
    const ids = (await Promise.all(claims)).flat().map(({ id }) => id);
    expect([ids.length, new Set(ids).size]).toEqual([20, 20]);
  });

  it('passes a webhook on when its claim runs out, and ignores the late claimant', async (store) => {
    const run = await owe(store);
    const first = await claimOne(store, 1);
    await sleep(5);
    const second = await claimOne(store);
    expect(second).toMatchObject({ id: first.id, body: JSON.stringify({ id: run.id }), tries: 2 });
    expect(await store.settleDelivery(first, { delivered: false, problem: 'late' })).toBe(false);
    expect(await store.settleDelivery(second, { delivered: true })).toBe(true);
    expect(await store.deliveriesOf(run.id)).toMatchObject([{ state: 'delivered' }]);
    expect(await store.claimDeliveries()).toEqual([]);
  });

  it('tries a webhook again at its time, and never after it is abandoned', async (store) => {
    const [soon] = [await owe(store), await owe(store)];
    for (const delivery of await store.claimDeliveries()) {
      const retryAt = new Date(Date.now() + (delivery.runId === soon.id ? 0 : 3_600_000));
      await store.settleDelivery(delivery, { delivered: false, problem: 'HTTP 500', retryAt });
    }
    const due = await store.claimDeliveries();
    expect(due).toMatchObject([{ runId: soon.id, tries: 2, problem: 'HTTP 500' }]);
    await store.settleDelivery(due[0] as Delivery, { delivered: false, problem: 'HTTP 410' });
    expect(await store.claimDeliveries()).toEqual([]);
    expect(await store.deliveriesOf(soon.id)).toMatchObject([{ state: 'abandoned', problem: 'HTTP 410' }]);
  });
}
