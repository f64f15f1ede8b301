import { expect, onTestFinished, vi } from 'vitest';
import type { NewAction } from '../../../src/store/actions.js';
import type { Store } from '../../../src/store/index.js';
import { opened, openedRaw, type Tests } from '../databases.js';
import { collect, ended, newRun } from '../runs.js';

const REFUND = { name: 'refund', arguments: { order: 'A1', amount: 500 } };
const APPROVE = { reviewer: 'ann', decision: 'approve' } as const;
const HOUR = 3_600_000;

function held(more: Partial<NewAction> = {}): NewAction {
  const expiresAt = new Date(Date.now() + HOUR);
  return { action: REFUND, decision: 'HUMAN_REVIEW', feedback: 'Above the limit.', expiresAt, ...more };
}

async function saved(store: Store, actions: NewAction[], run = {}) {
  const { id } = await store.save(newRun(run), { ...(await ended('hold on')), actions });
  return { id, calls: (await store.actionsOf(id)).map((action) => action.id) };
}

function later(ms: number) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms });
  onTestFinished(() => void vi.useRealTimers());
}

export function actionsContract({ it }: Tests) {
  it('spends an approval once, for exactly its arguments and its owner', async (store, location) => {
    const { id } = await saved(store, [held()], { kind: 'action' });
    const spend = async (action: typeof REFUND | { name: string }, owner = 'shop') =>
      (await store.spendAction(id, action, { owner }))?.decision;
    expect(await spend(REFUND)).toBe('HUMAN_REVIEW');
    await store.decide(id, APPROVE);
    for (const changed of [{ amount: 5000 }, { amount: '500' }, { extra: null }])
      expect(await spend({ ...REFUND, arguments: { ...REFUND.arguments, ...changed } as never })).toBe('DENY');
    expect([await spend({ ...REFUND, name: 'pay' }), await spend({ name: 'refund' })]).toEqual(['DENY', 'DENY']);
    expect(await spend(REFUND, 'other')).toBeUndefined();

    const stores = [store, await opened(location)];
    const reordered = { arguments: { amount: 500, order: 'A1' }, name: 'refund' };
    const spent = await Promise.all(Array.from({ length: 10 }, (_, n) => stores[n % 2]?.spendAction(id, reordered)));
    expect(spent.map((one) => one?.decision).sort()).toEqual(['ALLOW', ...Array(9).fill('DENY')]);
    expect(await store.getAction(id)).toMatchObject({ state: 'spent', decision: 'DENY' });
  });

  it('stores no secret of a call, and still tells two calls apart by it', async (store, location) => {
    const pay = (to: string) => ({ name: 'pay', arguments: { to } });
    const [ours, theirs] = [pay('DE89370400440532013000'), pay('GB82WEST12345698765432')];
    const [call = ''] = (await saved(store, [held({ action: ours, feedback: `To ${ours.arguments.to}?` })])).calls;
    await store.decide(call, APPROVE);
    const rows = await (await openedRaw(location)).sql.selectFrom('veridict_actions').selectAll().execute();
    expect(JSON.stringify(rows)).not.toContain('0532013000');
    const masked = (await store.getAction(call))?.action ?? ours;
    for (const other of [theirs, masked]) expect((await store.spendAction(call, other))?.decision).toBe('DENY');
    expect((await store.spendAction(call, ours))?.decision).toBe('ALLOW');
  });

  it("queues a run's held calls in place of its draft, and approving them serves no answer", async (store) => {
    const { id, calls } = await saved(store, [
      held({ decision: 'ALLOW' }),
      held({ key: 'turn' }),
      held({ key: 'turn' }),
    ]);
    const [, first = '', second = ''] = calls;
    expect((await store.reviewQueue()).items).toMatchObject([
      { id: first, runId: id, action: { action: REFUND, heldFor: 'Above the limit.' } },
      { id: second },
    ]);
    await expect(store.decide(first, { ...APPROVE, response: 'refund({})' })).rejects.toThrow(/cannot be edited/);
    await store.decide(first, APPROVE);
    await store.decide(second, { reviewer: 'bo', decision: 'reject' });
    expect(await store.getRun(id)).toMatchObject({ status: 'HUMAN_REVIEW', outcome: { response: null } });
    const found = await store.findActions({ owner: 'shop', policy: 'support', key: 'turn' });
    expect(found.map(({ decision }) => decision)).toEqual(['ALLOW', 'DENY']);
    expect(await store.findActions({ owner: 'other', policy: 'support', key: 'turn' })).toEqual([]);
    expect(await collect(store.exportLabels())).toEqual([]);
  });

  it('queues no call of a shadow run', async (store) => {
    await saved(store, [held()], { kind: 'shadow' });
    expect(await store.waiting()).toEqual({ held: 0, drawn: 0 });
  });

  it('lets neither a held call nor an approval outlast its time, and tells of each once', async (store) => {
    const [waiting, approved] = [
      (await saved(store, [held()], { kind: 'action' })).id,
      (await saved(store, [held()], { kind: 'action' })).id,
    ];
    await store.decide(approved, APPROVE);
    expect(await store.expireActions()).toBe(0);
    later(HOUR);
    await expect(store.decide(waiting, APPROVE)).rejects.toThrow(/time to approve/);
    expect(await store.spendAction(approved, REFUND)).toMatchObject({ state: 'expired', decision: 'DENY' });
    const notify = ({ state }: { state: string }) => state;
    await Promise.all([store.expireActions({ notify }), store.expireActions({ notify })]);
    expect(await store.waiting()).toEqual({ held: 0, drawn: 0 });
    expect((await store.getRun(waiting))?.status).toBe('REJECTED');
    expect((await store.claimDeliveries()).map(({ body }) => body)).toEqual(['"expired"', '"expired"']);
  });

  it('keeps a run past its retention only while a call waits or an approval is unspent', async (store) => {
    const [call = ''] = (await saved(store, [held()])).calls;
    const prune = () => store.prune({ before: new Date(Date.now() + HOUR) });
    expect(await prune()).toBe(0);
    await store.decide(call, APPROVE);
    expect(await prune()).toBe(0);
    await store.spendAction(call, REFUND);
    expect([await prune(), await store.getAction(call)]).toEqual([1, undefined]);
  });
}
