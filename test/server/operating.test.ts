import { once } from 'node:events';
import { copyFileSync, symlinkSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { onBothDatabases, opened, openedRaw } from '../store/databases.js';
import { newRun } from '../store/runs.js';
import { runCli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import { started } from './process.js';
import { receiver } from './receiver.js';
import { ASYNC, eventually, holdRefunds, running } from './running.js';

async function listening(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test('a second server on one SQLite file is refused by any of its paths, until the first is killed', async () => {
  const cwd = scratchFolder({ 'veridict.yaml': 'generator: openai:writer\nmandatory: [{ type: non-empty }]' });
  const options = { cwd, env: { OPENAI_API_KEY: 'unused' } };
  const first = await started('serve', ['--db', 'runs.db'], options);
  symlinkSync(join(cwd, 'runs.db'), join(cwd, 'link.db'));
  const second = await runCli(['serve', '--port', '0', '--db', 'link.db'], options);
  expect([second.status, second.stderr]).toEqual([2, expect.stringMatching(/Another server .*link.db/)]);
  await first.stop('SIGKILL');
  expect((await (await started('serve', ['--db', 'runs.db'], options)).get('/healthz')).status).toBe(200);
});

test('a second server in the same process is refused too', async () => {
  const { db, run } = await running();
  await expect(running({ db })).rejects.toThrow(/Another server is already using/);
  expect((await run('Hi')).status).toBe(200);
});

test('after a clean stop the file alone holds every run', async () => {
  const { run, server, db } = await running();
  const { id } = (await run('Hi')).body;
  await server.close();
  const copy = join(scratchFolder(), 'copy.db');
  copyFileSync(db, copy);
  expect(await (await opened(copy)).getRun(id)).toMatchObject({ status: 'ACCEPTED' });
});

onBothDatabases(({ at }) => {
  at('queued runs wait for a policy that has gone, and the log says for which', async (db) => {
    const store = await opened(db);
    const queue = await store.openJobs();
    for (const id of ['a', 'b']) await queue.enqueue(newRun({ id, policy: 'old' }));
    await queue.drain();
    const lines: string[] = [];
    const renamed = await running({ db, policies: { new: {} }, log: { write: (line) => lines.push(line) } });
    const { id } = (await renamed.run('Hi', ASYNC)).body;
    await eventually(async () => expect((await store.getRun(id))?.status).toBe('ACCEPTED'));
    expect(lines.join()).toContain('2 queued runs wait for the policy \\"old\\"');
    expect(await store.getRun('a')).toMatchObject({ status: 'QUEUED', tries: 0 });
    await renamed.server.close();
    await running({ db, policies: { old: {} } });
    await eventually(async () => expect((await store.getRun('b'))?.status).toBe('ACCEPTED'));
  });

  at('a store that takes no writes costs no model call, shows in health, and frees the key after', async (db) => {
    const database = await openedRaw(db);
    const rename = async (from: string, to: string) => {
      for (const table of ['tallies', 'probes']) {
        await sql.raw(`alter table ${from}_${table} rename to ${to}_${table}`).execute(database.sql);
      }
    };
    let calls = 0;
    const { run, get } = await running({
      db,
      async script(request) {
        if (++calls === 1) await rename('veridict', 'away');
        return holdRefunds(request);
      },
    });
    const keyed = { headers: { 'idempotency-key': 'k' } };
    expect((await run('Hi', keyed)).status).toBe(503);
    const paid = calls;
    const refused = [await run('Hi'), await run('Hi', { headers: { 'idempotency-key': 'j' } }), await get('/healthz')];
    expect([refused.map(({ status }) => status), calls]).toEqual([[503, 503, 503], paid]);

    await rename('away', 'veridict');
    expect((await get('/healthz')).status).toBe(200);
    // The lost run's deadline is minutes away, so this would not end in time if it waited for that.
    expect((await run('Hi', { ...keyed, signal: AbortSignal.timeout(20_000) })).body.response).toBe('Hello.');
  });
});

test("a receiver that hangs does not delay another policy's webhooks", async () => {
  let hanging = 0;
  const stuck = await listening((request) => request.socket.on('close', () => hanging--) && hanging++);
  const { webhook, env, received } = await receiver();
  const policies = { slow: { service: { webhook: { ...webhook, url: stuck.url } } }, quick: { service: { webhook } } };
  const { post } = await running({ policies, env });
  await post('/v1/runs', { policy: 'slow', input: 'Hi' }, ASYNC);
  await eventually(() => expect(hanging).toBe(1));
  await post('/v1/runs', { policy: 'quick', input: 'Hi' }, ASYNC);
  await eventually(() => expect(received).toHaveLength(1));
  expect(hanging).toBe(1);
  stuck.server.close().closeAllConnections();
});

test.each([
  ['seconds', () => '3600', 3600],
  ['a date', () => new Date(Date.now() + 7_200_000).toUTCString(), 7200],
  ['more than a day', () => '99999999999999999999', 86_400],
])("a receiver's Retry-After in %s sets the next try", async (_, header, seconds) => {
  const { url } = await listening((_request, response) => response.writeHead(429, { 'retry-after': header() }).end());
  const { webhook, env } = await receiver();
  const { run, db } = await running({ policy: { service: { webhook: { ...webhook, url } } }, env });
  const { id } = (await run('Hi', ASYNC)).body;
  const store = await opened(db);
  await eventually(async () => {
    const [delivery] = await store.deliveriesOf(id);
    expect((Date.parse(delivery?.dueAt ?? '') - Date.now()) / 1000).toBeCloseTo(seconds, -2);
  });
});
