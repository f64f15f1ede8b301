import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, type TestContext, test } from 'vitest';
import { mockProvider } from '../support/mock-provider.js';
import { usePostgres } from '../support/postgres.js';
import { scratchFolder } from '../support/scratch.js';
import { started } from './process.js';
import { receiver } from './receiver.js';
import { eventually, POLICY } from './running.js';

const APP = fileURLToPath(new URL('fixtures/refunding-app.mjs', import.meta.url));
const postgres = usePostgres();

describe.each(['SQLite', 'PostgreSQL'])('kill -9 on %s', (store) => {
  async function project(context: TestContext) {
    const flags = store === 'SQLite' ? [] : ['--db', await (await postgres(context)).newDatabase()];
    const { webhook, env, events } = await receiver([503, 204]);
    const actions = { refund: { mandatory: [{ type: 'max-calls', max: 0, onFail: 'review' }] } };
    const cwd = scratchFolder({ 'veridict.yaml': JSON.stringify({ ...POLICY, actions, service: { webhook } }) });
    const options = { cwd, env: { ...(await mockProvider([])).env, ...env } };
    return { cwd, events, serve: () => started('serve', flags, options) };
  }

  test('of the service and the application after each step pays one refund, once', async (context) => {
    const { cwd, events, serve } = await project(context);
    let server = await serve();
    const restart = async () => {
      await server.stop('SIGKILL');
      server = await serve();
    };
    const app = (step: string) =>
      new Promise((resolve) =>
        execFile(process.execPath, [APP, step, server.url], { cwd }, (error, out) =>
          resolve(error?.signal ?? out.trim()),
        ),
      );
    expect(await app('start')).toBe('SIGKILL');
    await restart();
    const [{ id, action }] = (await server.get('/v1/reviews')).body.items;
    expect(action).toMatchObject({ state: 'held', action: { name: 'refund', arguments: { amount: 450 } } });
    expect((await server.post(`/v1/reviews/${id}`, { decision: 'approve' })).status).toBe(200);
    await eventually(async () => {
      const { webhooks } = (await server.get(`/v1/runs/${id}/record`)).body;
      expect(webhooks).toMatchObject([{ problem: expect.stringContaining('503') }]);
    });
    await restart();
    // The receiver refused the first try, so the second comes from the store.
    await eventually(() =>
      expect(events()[1]).toMatchObject({ type: 'action.reviewed', data: { id, decision: 'ALLOW' } }),
    );
    expect((await Promise.all([app('resume'), app('resume')])).sort()).toEqual(['SIGKILL', 'approval_spent']);
    await restart();
    expect([await app('resume'), readFileSync(join(cwd, 'paid.txt'), 'utf8')]).toEqual(['approval_spent', '450\n']);
  }, 180_000);

  test('amid holding, approving and spending loses no step, and spends nothing twice', async (context) => {
    const { serve } = await project(context);
    const first = await serve();
    const calls: { id: string; action: object; isApproved?: boolean; spends: number }[] = [];
    let amount = 0;
    async function work(steps: number) {
      for (;;) {
        const action = { name: 'refund', arguments: { amount: ++amount } };
        const call = {
          id: (await first.post('/v1/actions', { action })).body.id,
          action,
          isApproved: false,
          spends: 0,
        };
        calls.push(call);
        if (steps === 1) continue;
        call.isApproved = (await first.post(`/v1/reviews/${call.id}`, { decision: 'approve' })).status === 200;
        if (steps === 2) continue;
        const spend = async () => {
          const { decision } = (await first.post(`/v1/actions/${call.id}/spend`, { action })).body;
          call.spends += Number(decision === 'ALLOW');
        };
        await Promise.all([spend(), spend()]);
      }
    }
    const working = Promise.allSettled([1, 2, 3, 3, 3].map(work));
    await eventually(() => expect(calls.filter(({ spends }) => spends > 0).length).toBeGreaterThan(8));
    await first.stop('SIGKILL');
    await working;

    const { get, post } = await serve();
    const states = new Set<string>();
    for (const { id, action, isApproved, spends } of calls) {
      const { state } = (await get(`/v1/actions/${id}`)).body;
      states.add(state);
      // A step whose reply the kill cut off may have been stored all the same.
      expect(spends > 0 ? ['spent'] : isApproved ? ['approved', 'spent'] : ['held', 'approved']).toContain(state);
      if (state === 'held') expect((await post(`/v1/reviews/${id}`, { decision: 'approve' })).status).toBe(200);
      const { decision } = (await post(`/v1/actions/${id}/spend`, { action })).body;
      expect([decision, spends <= 1]).toEqual([state === 'spent' ? 'DENY' : 'ALLOW', true]);
    }
    expect([...states].sort()).toEqual(['approved', 'held', 'spent']);
  }, 180_000);
});
