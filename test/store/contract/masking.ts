import { expect } from 'vitest';
import { openedRaw, type Tests } from '../databases.js';
import { collect, ended, newRun } from '../runs.js';

const CARD = '4111 1111 1111 1111';
const KEY = `sk-${'Ab1'.repeat(10)}`;

export function maskingContract({ it }: Tests) {
  it('keeps no card number or key in any table', async (store, location) => {
    const request = {
      input: `Charge ${CARD}.`,
      evidence: [KEY],
      toolCalls: [{ name: 'pay', ok: true, arguments: { card: 4111111111111111, password: 'hunter22!' } }],
      metadata: { [KEY]: [CARD] },
    };
    const { run } = await (await store.openJobs()).enqueue(newRun({ request, idempotencyKey: CARD }));
    expect(run).toMatchObject({ requestMasked: true, request: { input: 'Charge [card number].' } });
    await store.complete(run.id, await ended(`bad ${KEY}`, `hold ${CARD}`));
    const review = { reviewer: 'ann', decision: 'approve', response: `Use ${CARD}`, note: KEY } as const;
    const { outcome } = await store.decide(run.id, review, { notify: (decided) => decided });
    expect(outcome).toMatchObject({ response: 'Use [card number]', responseMasked: true });
    expect(await collect(store.exportLabels())).toMatchObject([
      { output: 'hold [card number]', metadata: { masked: true } },
    ]);
    const { sql } = await openedRaw(location);
    for (const table of ['runs', 'reviews', 'deliveries', 'tallies'] as const) {
      const rows = await sql.selectFrom(`veridict_${table}`).selectAll().execute();
      expect(rows).not.toEqual([]);
      expect(JSON.stringify(rows)).not.toMatch(/4111 ?1111|Ab1Ab1|hunter22/);
    }
  });

  it('marks a served or approved answer that masking changed, and no other', async (store) => {
    const served = await store.save(newRun(), await ended(`Paid with ${CARD}.`));
    expect(served).toMatchObject({
      outcome: { response: 'Paid with [card number].', responseMasked: true },
      drafts: [{ masked: true }],
    });
    const held = await store.save(newRun(), await ended(`hold ${CARD}`));
    const approved = await store.decide(held.id, { reviewer: 'ann', decision: 'approve' });
    expect(approved.outcome).toMatchObject({ response: 'hold [card number]', responseMasked: true });
    const clean = await store.save(newRun({ request: { input: CARD } }), await ended(`bad ${CARD}`, 'Paid.'));
    expect(clean.outcome).not.toHaveProperty('responseMasked');
  });

  it('keeps the evidence that was retrieved while a run was under way, masked too', async (store) => {
    const { run } = await store.begin(newRun());
    await store.complete(run.id, { ...(await ended('hold')), request: { input: 'Why?', evidence: [CARD] } });
    expect(await store.getRun(run.id)).toMatchObject({ request: { evidence: ['[card number]'] }, requestMasked: true });
  });

  it('keeps all text as it came when told not to mask', async (store) => {
    const { id } = await store.save(newRun({ mask: false, request: { input: CARD } }), await ended(`hold ${CARD}`));
    const run = await store.decide(id, { reviewer: 'ann', decision: 'approve', note: KEY });
    expect(run).toMatchObject({ request: { input: CARD }, requestMasked: false, reviews: [{ note: KEY }] });
    expect([run.outcome?.response, run.outcome?.responseMasked]).toEqual([`hold ${CARD}`, undefined]);
  });
}
