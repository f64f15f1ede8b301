import { sql } from 'kysely';
import { expect } from 'vitest';
import type { RunQuery, Store } from '../../../src/store/index.js';
import { restored } from '../../api/dumps.js';
import { opened, openedRaw, type Tests } from '../databases.js';
import { ended, newRun } from '../runs.js';

const found = async (store: Store, query: RunQuery) => (await store.listRuns(query)).items.map(({ id }) => id);

async function saved(store: Store, id: string, request: object, drafts = ['fine'], more = {}) {
  return store.save(newRun({ id, request, ...more }), await ended(...drafts));
}

export function searchContract({ it, at }: Tests) {
  it('finds runs by words of the question and the answer, however they are typed', async (store) => {
    await saved(store, 'a', { input: 'My KETTLES leak, order #A-1042' }, ['We refunded €4,150 at the café.']);
    await saved(store, 'b', { messages: [{ role: 'user', content: 'Die Straße: 退款需要多久 Чайник\0\ud800' }] });
    await saved(store, 'c', { input: 'A kettle, order 10420', evidence: ['Toasters are extra.'] });
    const searches = {
      kettle: ['c', 'a'],
      'leaking kettle': ['a'],
      'refund CAFE 4150': ['a'],
      'a-1042': ['a'],
      'ket\u200btle “leak”': ['a'],
      退款: ['b'],
      款退: [],
      'чайник straße': ['b'],
      toaster: [],
      'kettle toaster': [],
      'kettle OR "x" NEAR(*) \' & | ! :* \\': [],
      '%_?': [],
      ' ': ['c', 'b', 'a'],
    };
    for (const [q, ids] of Object.entries(searches)) expect([q, await found(store, { q })]).toEqual([q, ids]);
  });

  it('finds runs by metadata, by time and by the other filters together, a page at a time', async (store, location) => {
    for (let index = 0; index < 9; index++) {
      const metadata = { customer: { id: index % 3 }, tags: ['vip', `t${index}`], 'a b': true };
      await saved(store, `r${index}`, { input: 'kettle', metadata }, [index === 4 ? 'hold' : 'fine'], {
        policy: `p${index % 2}`,
      });
    }
    const database = await openedRaw(location);
    // Out of the order of storing, as when a long run ends after a short one.
    await sql`update veridict_runs set created_at = 1000 * (seq % 4)`.execute(database.sql);
    expect(await found(store, { metadata: { 'customer.id': '1', 'a b': 'true' } })).toEqual(['r7', 'r4', 'r1']);
    expect(await found(store, { metadata: { tags: 't2' }, q: 'kettle' })).toEqual(['r2']);
    expect(await found(store, { metadata: { customer: '1' } })).toEqual([]);
    expect(await found(store, { q: 'kettle', status: 'HUMAN_REVIEW', policy: 'p0', owner: 'shop' })).toEqual(['r4']);
    expect(await found(store, { q: 'kettle', owner: 'rival' })).toEqual([]);
    for (const q of [undefined, 'kettle']) {
      expect(await found(store, { q, since: new Date(3000), limit: 2 })).toEqual(['r6', 'r2']);
      expect(await found(store, { q, since: new Date(4000), limit: 2 })).toEqual([]);
      const query = { q, since: new Date(1000), until: new Date(2000), limit: 2 };
      const pages = [await store.listRuns(query)];
      while (pages.at(-1)?.next) pages.push(await store.listRuns({ ...query, cursor: pages.at(-1)?.next }));
      expect(pages.map(({ items }) => items.map(({ id }) => id))).toEqual([['r8', 'r5'], ['r4', 'r1'], ['r0']]);
    }
  });

  it('finds runs whose numbers lie far apart, the newest first', async (store, location) => {
    const database = await openedRaw(location);
    const skip = (to: number) =>
      database.kind === 'sqlite'
        ? `update sqlite_sequence set seq = ${to} where name = 'veridict_runs'`
        : `alter table veridict_runs alter column seq restart with ${to}`;
    for (const number of [8191, 8192, 50_000, 900_000]) {
      await saved(store, `r${number}`, { input: 'kettle' });
      await sql.raw(skip(number + 1)).execute(database.sql);
    }
    expect(await found(store, { q: 'kettle', limit: 3 })).toEqual(['r900000', 'r50000', 'r8192']);
  });

  it("hides a refused draft's words from its caller, and follows a decision", async (store) => {
    await saved(store, 'a', { input: 'Why?' }, ['hold zebra']);
    await saved(store, 'b', { input: 'Why?' }, ['bad giraffe', 'fine']);
    const own = (q: string) => found(store, { q, owner: 'shop' });
    expect([await found(store, { q: 'zebra' }), await own('zebra'), await own('giraffe')]).toEqual([['a'], [], []]);
    await store.decide('a', { reviewer: 'ann', decision: 'approve', response: 'Pay okapi to DE89370400440532013000' });
    expect([await own('okapi'), await own('zebra'), await own('DE89370400440532013000')]).toEqual([['a'], [], []]);
    expect(await found(store, { q: 'zebra', status: 'ACCEPTED' })).toEqual(['a']);
  });

  it('finds a queued run, but neither masked text nor a deleted run', async (store, location) => {
    await store.begin(newRun({ id: 'begun', request: { input: 'kettle' } }));
    const request = { input: 'kettle 4242424242424242', metadata: { password: 'hunter2hunter2' } };
    await saved(store, 'a', request, ['fine 4111 1111 1111 1111']);
    expect(await found(store, { q: 'kettle', status: 'RUNNING' })).toEqual(['begun']);
    for (const query of [{ q: '4242424242424242' }, { q: '4111' }, { metadata: request.metadata }]) {
      expect(await found(store, query)).toEqual([]);
    }
    await store.deleteRun('begun');
    expect(await found(store, { q: 'kettle' })).toEqual(['a']);
    await store.prune({ before: new Date(Date.now() + 1000) });
    expect(await (await openedRaw(location)).sql.selectFrom('veridict_search').selectAll().execute()).toEqual([]);
  });

  it('stores a run of more words than it indexes', async (store) => {
    const input = Array.from({ length: 9000 }, (_, index) => `${'𐐨'.repeat(36)}${index}`).join(' ');
    await saved(store, 'a', { input }, [`hold ${input.replaceAll('𐐨', '𐐩')}`], { mask: false });
    expect(await found(store, { q: input.split(' ')[7] })).toEqual(['a']);
  });

  at('makes the runs of format 1 searchable', async (location) => {
    await restored('format-1.sql', location);
    const store = await opened(location);
    expect(await found(store, { q: 'fine', owner: 'shop' })).toEqual(['rescued']);
    expect(await found(store, { q: 'better', owner: 'shop' })).toEqual(['edited']);
    expect(await found(store, { q: 'hello' })).toEqual(['begun']);
  });
}
