import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import type { RunQuery } from '../../../src/store/index.js';
import { opened, type Tests } from '../databases.js';
import { collect, ended, newRun } from '../runs.js';

export function runsContract({ it }: Tests) {
  it('keeps a run with every draft, verdict, model, token and its latency', async (store, location) => {
    const { outcome } = await ended('bad one', 'good one');
    const request = { input: 'Why?', evidence: [{ id: 'a', text: 'Because.' }], metadata: { order: 7 } };
    const saved = await store.save(newRun({ kind: 'proxy', request }), { outcome, models: ['writer-2'] });
    expect(await (await opened(location)).getRun(outcome.id)).toEqual(saved);
    expect(saved).toMatchObject({
      ...{ owner: 'shop', policy: 'support', fingerprint: 'f1', kind: 'proxy', request, requestMasked: false },
      ...{ status: 'ACCEPTED', acceptedBy: 'judges', attempts: 2, durationMs: outcome.durationMs },
      ...{ models: ['writer-2', 'judge-1'], usage: { inputTokens: 20, outputTokens: 4 } },
    });
    expect(saved.outcome).toEqual(outcome.toJSON());
    expect(saved.drafts.map(({ draft, judgments, evaluation }) => [draft, judgments, evaluation])).toEqual(
      outcome.history.map(({ draft, judgments, evaluation }) => [draft, judgments, evaluation]),
    );
  });

  it("hides a run from other owners, and a refused draft from the run's outcome", async (store) => {
    const { id, outcome } = await store.save(newRun(), await ended('hold the secret plan for now please'));
    expect(JSON.stringify(outcome)).not.toContain('secret plan');
    expect(await store.getRun(id, { owner: 'rival' })).toBeUndefined();
    expect(await store.deleteRun(id, { owner: 'rival' })).toBe(false);
    expect(await store.getRun(id, { owner: 'shop' })).toBeDefined();
  });

  it('gives NUL, lone surrogates and SQL back as they came', async (store) => {
    const odd = `a\0b\ud800c\udfff"\\u0000'; drop table veridict_runs; -- $1 ? 😀`;
    const run = newRun({ owner: odd, policy: odd, fingerprint: odd, request: { input: odd }, idempotencyKey: odd });
    const { id } = (await store.begin(run)).run;
    await store.complete(id, await ended(`hold ${odd}`));
    await store.decide(id, { reviewer: odd, decision: 'approve', response: odd, note: odd }, { notify: () => odd });
    expect(await store.getRun(id, { owner: odd })).toMatchObject({
      ...{ owner: odd, policy: odd, fingerprint: odd, preview: odd, request: { input: odd } },
      ...{ outcome: { response: odd }, drafts: [{ draft: `hold ${odd}` }], reviews: [{ reviewer: odd, note: odd }] },
    });
    expect((await store.listRuns({ owner: odd, policy: odd })).items).toHaveLength(1);
    expect((await store.listRuns({ owner: 'a' })).items).toEqual([]);
    expect(await store.claimDeliveries()).toMatchObject([{ policy: odd, body: JSON.stringify(odd) }]);
    expect(await store.dashboard({ policy: odd })).toMatchObject({ runs: 1 });
    expect([await store.getRun(odd), await store.getReviewItem(odd)]).toEqual([undefined, undefined]);
  });

  it('stores the runs that come at once, each once, though one among them cannot be stored', async (store, location) => {
    const [first, ...others] = await Promise.all(['a', 'b', 'c', 'd'].map((draft) => ended(draft)));
    const ids = [first, ...others].map(({ outcome }) => outcome.id);
    await store.save(newRun(), first);
    const saves = [others[0], first, others[1], others[2]].map((completion) => store.save(newRun(), completion));
    const results = await Promise.allSettled(saves);
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled', 'fulfilled']);
    const again = await opened(location);
    expect((await again.listRuns()).items.map(({ id }) => id).sort()).toEqual(ids.sort());
    expect(await again.dashboard()).toMatchObject({ runs: 4 });
  });

  it('completes a run once, however many try', async (store, location) => {
    const stores = [store, await opened(location)];
    const { run } = await store.begin(newRun({ drawShare: 1 }));
    expect(run).toMatchObject({ status: 'RUNNING', drafts: [] });
    const completions = await Promise.all(Array.from({ length: 12 }, (_, index) => ended(`answer ${index}`)));
    const results = await Promise.all(
      completions.map((completion, index) =>
        stores[index % 2]?.complete(run.id, { ...completion, notify: () => index }),
      ),
    );
    expect(results.filter(Boolean)).toEqual([await store.getRun(run.id)]);
    expect(results.find(Boolean)?.outcome?.id).toBe(run.id);
    expect(await store.deliveriesOf(run.id)).toHaveLength(1);
    expect([(await store.dashboard()).runs, (await store.audit()).drawn]).toEqual([1, 1]);
  });

  it('stores nothing of a completion that fails half way', async (store) => {
    const { run } = await store.begin(newRun());
    const notify = () => {
      throw new Error('no body');
    };
    await expect(store.complete(run.id, { ...(await ended('hold')), notify })).rejects.toThrow('no body');
    expect(await store.getRun(run.id)).toEqual(run);
    expect([(await store.dashboard()).runs, (await store.waiting()).held]).toEqual([0, 0]);
  });

  it('gives one run to racing requests with one idempotency key', async (store, location) => {
    const stores = [store, await opened(location)];
    const racing = Array.from({ length: 12 }, (_, index) => stores[index % 2]?.begin(newRun({ idempotencyKey: 'k' })));
    const begun = await Promise.all(racing);
    expect(begun.filter((each) => !each?.replayed)).toHaveLength(1);
    expect(new Set(begun.map((each) => each?.run.id)).size).toBe(1);
    await store.complete(begun[0]?.run.id ?? '', await ended('fine'));
    expect(await store.begin(newRun({ idempotencyKey: 'k' }))).toMatchObject({
      replayed: true,
      run: { outcome: { response: 'fine' } },
    });
    expect(await store.begin(newRun({ idempotencyKey: 'k', owner: 'rival' }))).toMatchObject({ replayed: false });
  });

  it('refuses a key that comes with another request, even one that masks to the same text', async (store) => {
    const paying = (card: string, more = {}) =>
      store.begin(newRun({ idempotencyKey: 'k', request: { input: card }, ...more }));
    await paying('4111 1111 1111 1111');
    await expect(paying('5555 5555 5555 4444')).rejects.toMatchObject({ code: 'key_reused' });
    await expect(paying('4111 1111 1111 1111', { policy: 'other' })).rejects.toMatchObject({ code: 'key_reused' });
  });

  it('fails a begun run whose process never came back, and frees its key', async (store) => {
    const swept = await store.begin(newRun(), { timeout: 1 });
    const retried = await store.begin(newRun({ idempotencyKey: 'k' }), { timeout: 1 });
    await sleep(5);
    expect(await store.earlier(newRun({ idempotencyKey: 'k' }))).toBeUndefined();
    const again = await store.begin(newRun({ idempotencyKey: 'k' }));
    expect((await store.earlier(newRun({ idempotencyKey: 'k' })))?.id).toBe(again.run.id);
    await store.tidy();
    for (const { run } of [swept, retried]) {
      expect((await store.getRun(run.id))?.outcome).toMatchObject({ status: 'FAILED', code: 'interrupted' });
    }
    expect([again.replayed, (await store.getRun(again.run.id))?.status]).toEqual([false, 'RUNNING']);
  });

  it('lists the newest first by owner, status and policy, with no repeat while runs arrive', async (store) => {
    const ids: string[] = [];
    for (let index = 0; index < 12; index++) {
      const run = newRun({ owner: `o${index % 2}`, policy: `p${index % 3}` });
      ids.push((await store.save(run, await ended(index < 4 ? 'refuse' : 'fine'))).id);
    }
    async function listed(query: RunQuery): Promise<number[]> {
      const { items, next } = await store.listRuns({ limit: 2, ...query });
      await store.save(newRun(), await ended('fine'));
      return [...items.map(({ id }) => ids.indexOf(id)), ...(next ? await listed({ ...query, cursor: next }) : [])];
    }
    expect(await listed({})).toEqual([11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]);
    expect(await listed({ owner: 'o1', status: 'ACCEPTED' })).toEqual([11, 9, 7, 5]);
    expect(await listed({ policy: 'p0' })).toEqual([9, 6, 3, 0]);
    for (const bad of [{ cursor: 'x' }, { cursor: '' }, { limit: 0 }, { limit: 201 }, { status: 'DONE' as never }]) {
      await expect(store.listRuns(bad)).rejects.toMatchObject({ name: 'ConfigError' });
    }
  });

  it('deletes a run with its reviews, webhooks and key, and keeps the sums', async (store) => {
    const { id } = (await store.begin(newRun({ idempotencyKey: 'k' }))).run;
    await store.complete(id, await ended('hold'));
    await store.decide(id, { reviewer: 'ann', decision: 'approve' }, { notify: (run) => run.outcome });
    expect([await store.deleteRun(id), await store.deleteRun(id)]).toEqual([true, false]);
    expect([await store.getRun(id), await store.getReviewItem(id)]).toEqual([undefined, undefined]);
    expect([await store.claimDeliveries(), await collect(store.exportLabels())]).toEqual([[], []]);
    expect((await store.begin(newRun({ idempotencyKey: 'k' }))).replayed).toBe(false);
    expect((await store.dashboard()).runs).toBe(1);
  });

  it('prunes old runs, but none that is unfinished, held, owed a webhook or of another policy', async (store) => {
    const fine = await ended('fine');
    for (let index = 0; index < 205; index++) await store.save(newRun({ id: `old-${index}` }), fine);
    await store.save(newRun({ kind: 'shadow' }), await ended('hold'));
    await store.begin(newRun({ id: 'running' }));
    await store.save(newRun({ id: 'held' }), await ended('hold'));
    await store.save(newRun({ id: 'owed' }), { ...fine, notify: () => 'done' });
    await store.save(newRun({ id: 'other', policy: 'other' }), fine);
    expect(await store.prune({ before: new Date(Date.now() - 3_600_000) })).toBe(0);
    expect(await store.prune({ before: new Date(Date.now() + 1), policy: 'support' })).toBe(206);
    expect((await store.listRuns()).items.map(({ id }) => id)).toEqual(['other', 'owed', 'held', 'running']);
  });

  it('refuses calls once it is closed', async (store) => {
    await store.close();
    await expect(store.ping()).rejects.toMatchObject({ code: 'store_unavailable' });
  });
}
