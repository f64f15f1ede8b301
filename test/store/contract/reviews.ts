import { expect } from 'vitest';
import type { QueueQuery } from '../../../src/store/index.js';
import { opened, type Tests } from '../databases.js';
import { collect, ended, newRun } from '../runs.js';

const APPROVE = { reviewer: 'ann', decision: 'approve' } as const;
const REJECT = { reviewer: 'bob', decision: 'reject' } as const;

export function reviewsContract({ it }: Tests) {
  it('queues held runs before draws, the oldest first, and no shadow run as held', async (store) => {
    for (const id of ['d1', 'h1', 'd2', 'h2', 'h3']) {
      const held = id.startsWith('h');
      await store.save(
        newRun({ id, drawShare: held ? 0 : 1, policy: id.at(-1) }),
        await ended(held ? 'hold' : 'refuse'),
      );
    }
    await store.save(newRun({ kind: 'shadow' }), await ended('hold'));
    await store.save(newRun(), await ended('fine'));
    async function queued(query: QueueQuery): Promise<string[]> {
      const { items, next } = await store.reviewQueue(query);
      return [...items.map(({ id }) => id), ...(next ? await queued({ ...query, cursor: next }) : [])];
    }
    for (const limit of [1, 2, 3, 4, 5]) expect(await queued({ limit })).toEqual(['h1', 'h2', 'h3', 'd1', 'd2']);
    expect(await queued({ only: 'drawn', limit: 1 })).toEqual(['d1', 'd2']);
    expect(await queued({ only: 'held', limit: 1 })).toEqual(['h1', 'h2', 'h3']);
    expect(await queued({ policy: '2' })).toEqual(['h2', 'd2']);
    await store.decide('h2', REJECT);
    expect([await store.waiting(), await store.waiting({ policy: '2' })]).toEqual([
      { held: 2, drawn: 2 },
      { held: 0, drawn: 1 },
    ]);
    expect(await store.getReviewItem('h2')).toMatchObject({ draft: 'hold', reason: 'review_required', review: REJECT });
  });

  it('settles a held run by appending the decision, and leaves every verdict as it was', async (store) => {
    const cases = [
      [APPROVE, 'pass', { status: 'ACCEPTED', acceptedBy: 'reviewer', response: 'hold on' }],
      [{ ...APPROVE, response: 'hold on' }, 'pass', { status: 'ACCEPTED', response: 'hold on' }],
      [
        { ...APPROVE, response: 'Better.' },
        'fail',
        { status: 'ACCEPTED', acceptedBy: 'reviewer', response: 'Better.' },
      ],
      [{ ...REJECT, note: 'Wrong.' }, 'fail', { status: 'REJECTED', reason: 'rejected', response: null }],
    ] as const;
    for (const [review, label, outcome] of cases) {
      const before = await store.save(newRun(), await ended('bad', 'hold on'));
      const after = await store.decide(before.id, review);
      expect(after).toEqual(await store.getRun(before.id));
      expect(after).toMatchObject({ status: outcome.status, outcome, verdict: { status: 'HUMAN_REVIEW' } });
      expect(after.drafts).toEqual(before.drafts);
      expect(after.reviews).toMatchObject([
        { reviewer: review.reviewer, label, attempt: 2, decidedAt: expect.any(String) },
      ]);
    }
    expect((await store.listRuns({ status: 'ACCEPTED' })).items).toHaveLength(3);
    expect((await store.dashboard()).reviews).toEqual({ approved: 2, edited: 1, rejected: 1 });
  });

  it('lets the first of racing decisions win, with one webhook', async (store, location) => {
    const other = await opened(location);
    const { id } = await store.save(newRun(), await ended('hold'));
    const results = await Promise.allSettled(
      Array.from({ length: 12 }, (_, index) =>
        (index % 2 ? store : other).decide(id, index % 3 ? APPROVE : REJECT, { notify: (run) => run.status }),
      ),
    );
    const run = await store.getRun(id);
    expect(results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []))).toEqual([run]);
    expect(
      results.filter((result) => result.status === 'rejected' && result.reason.code === 'already_decided'),
    ).toHaveLength(11);
    expect(await store.deliveriesOf(id)).toMatchObject([{ body: `"${run?.status}"` }]);
  });

  it('refuses a decision that is malformed, or on a run that waits for nobody, and loses nothing', async (store) => {
    const { id } = await store.save(newRun(), await ended('hold'));
    for (const bad of [
      { ...APPROVE, response: ' ' },
      { ...REJECT, response: 'x' },
      { ...APPROVE, decision: 'maybe' as never },
    ]) {
      await expect(store.decide(id, bad)).rejects.toMatchObject({ name: 'ConfigError' });
    }
    await expect(store.decide(id, APPROVE, { notify: () => 1n })).rejects.toThrow('BigInt');
    expect(await store.getRun(id)).toMatchObject({ status: 'HUMAN_REVIEW', reviews: [] });
    const failed = await store.save(newRun(), await ended('bad'));
    await expect(store.decide(failed.id, APPROVE)).rejects.toMatchObject({ code: 'not_found' });
  });

  it("labels a draw without touching the run's outcome or notifying anyone", async (store) => {
    for (const [draft, review] of [
      ['fine', REJECT],
      ['refuse', APPROVE],
    ] as const) {
      const before = await store.save(newRun({ drawShare: 1 }), await ended(draft));
      const after = await store.decide(before.id, review, { notify: () => 'sent' });
      expect({ ...after, reviews: [] }).toEqual(before);
    }
    expect(await store.claimDeliveries()).toEqual([]);
  });

  it('asks once about a held draft that is drawn, and apart about an earlier draft of a held run', async (store) => {
    const completion = await ended('bad', 'hold');
    const byDraw = new Map<number | undefined, string>();
    for (let index = 0; byDraw.size < 2; index++) {
      const { id, drawnAttempt } = await store.save(newRun({ id: `r${index}`, drawShare: 0.5 }), completion);
      if (byDraw.has(drawnAttempt)) await store.deleteRun(id);
      else byDraw.set(drawnAttempt, id);
    }
    const [apart = '', once = ''] = [byDraw.get(1), byDraw.get(2)];
    expect(await store.waiting()).toEqual({ held: 2, drawn: 1 });
    expect((await store.decide(`${apart}.1`, APPROVE)).status).toBe('HUMAN_REVIEW');
    for (const id of [apart, once]) expect((await store.decide(id, APPROVE)).outcome?.response).toBe('hold');
    const rows = Object.fromEntries(
      (await collect(store.exportLabels())).map((row) => [row.id, [row.output, row.drawn, row.group]]),
    );
    expect(rows).toEqual({
      [once]: ['hold', 'random', once],
      [apart]: ['hold', 'review', apart],
      [`${apart}.1`]: ['bad', 'random', apart],
    });
  });

  it('audits only the drafts that the judges accepted, and counts those without an answer', async (store) => {
    const decisions = [
      ['fine', APPROVE],
      ['fine', REJECT],
      ['fine', { ...APPROVE, response: 'Better.' }],
      ['fine'],
      ['hold', REJECT],
      ['bad', REJECT],
    ] as const;
    for (const [draft, review] of decisions) {
      const { id } = await store.save(newRun({ drawShare: 1 }), await ended(draft));
      if (review) await store.decide(id, review);
    }
    await store.save(newRun({ drawShare: 1 }), { ...(await ended('bad', 'fine')), fingerprint: 'f2' });
    expect(await store.audit()).toEqual({ drawn: 5, answered: 3, bad: 2 });
    expect(await store.audit({ policy: 'support', fingerprint: 'f2' })).toEqual({ drawn: 1, answered: 0, bad: 0 });
    expect(await store.audit({ since: new Date(Date.now() + 1000) })).toEqual({ drawn: 0, answered: 0, bad: 0 });
  });

  it('exports every decision, past one batch, with how it was drawn', async (store) => {
    const hold = await ended('hold');
    for (let index = 0; index < 103; index++) {
      await store.save(
        newRun({ id: `r${index}`, drawShare: index % 2, request: { input: 'Why?', evidence: ['So.'] } }),
        hold,
      );
      if (index > 0) await store.decide(`r${index}`, { ...APPROVE, response: 'Better.', note: 'Terse.' });
    }
    const rows = await collect(store.exportLabels());
    expect(rows.map(({ id }) => id)).toEqual(Array.from({ length: 102 }, (_, index) => `r${index + 1}`));
    expect(rows[0]).toMatchObject({
      ...{ input: 'Why?', evidence: ['So.'], output: 'hold', label: 'fail', drawn: 'random' },
      metadata: { reviewer: 'ann', note: 'Terse.', editedResponse: 'Better.', served: false, masked: false },
    });
    expect(await collect(store.exportLabels({ drawn: 'review' }))).toHaveLength(51);
    expect(await collect(store.exportLabels({ policy: 'other' }))).toEqual([]);
  });
}
