import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { defineJudge } from '../../src/core/judge.js';
import { loadPolicy } from '../../src/policy/index.js';
import { serve, work } from '../../src/server/index.js';
import { preparePolicies } from '../../src/server/policies.js';
import { rateLimit } from '../../src/server/rate-limit.js';
import { openStore } from '../../src/store/index.js';
import { ASYNC, eventually, gated, KEYS, running } from './running.js';

test('no key is 401 on every route that holds data, and a caller on a reviewer route is 403', async () => {
  const { get, call } = await running({ env: KEYS });
  const { paths } = (await get('/openapi.json')).body;
  const open: string[] = [];
  const forReviewers: string[] = [];
  for (const [path, methods] of Object.entries<object>(paths)) {
    for (const method of Object.keys(methods)) {
      const send = (as?: string) => call(method.toUpperCase(), path.replace('{id}', 'x'), undefined, { as });
      if ((await send()).status !== 401 || (await send('stranger')).status !== 401) open.push(path);
      if ((await send('shop')).status === 403) forReviewers.push(`${method} ${path}`);
      expect([401, 403]).not.toContain((await send('ann')).status);
    }
  }
  expect(open).toEqual(['/healthz']);
  expect(forReviewers.sort()).toEqual(
    expect.arrayContaining([
      'get /v1/audits',
      'get /v1/deletions',
      'get /v1/versions',
      'get /v1/labels',
      'get /v1/reviews',
      'get /v1/reviews/{id}',
      'get /v1/runs/{id}/record',
      'post /v1/reviews/{id}',
      'post /v1/reviews/{id}/claim',
      'post /v1/reviews/{id}/preview',
      'delete /v1/reviews/{id}/claim',
    ]),
  );
  expect(forReviewers.filter((route) => route.includes('/v1/runs'))).toEqual(['get /v1/runs/{id}/record']);
});

test("the web page's own routes need keys too, and are not described", async () => {
  const { get } = await running({ env: KEYS });
  expect((await get('/internal/me')).status).toBe(401);
  expect((await get('/internal/dashboard', { as: 'shop' })).status).toBe(403);
  expect((await get('/internal/dashboard', { as: 'ann' })).body).toMatchObject({ runs: 0, audits: [{ drawn: 0 }] });
  expect((await get('/openapi.json')).text).not.toContain('internal');
});

test('a repeated parameter and any spelling of the JSON type are read', async () => {
  const { get, call } = await running();
  for (const type of ['application/json;', 'Application/JSON ; charset=utf-8']) {
    const headers = { 'content-type': type };
    expect((await call('POST', '/v1/runs', { input: 'Hi', policy: null }, { headers })).status).toBe(200);
  }
  expect((await get('/v1/runs?limit=1&limit=2')).body.items).toHaveLength(1);
});

test("a caller does not see the runs of a reviewer who has the caller's name", async () => {
  const env = { VERIDICT_API_KEYS: 'kim:shop-key', VERIDICT_REVIEWER_KEYS: 'kim:ann-key' };
  const { run, get } = await running({ env });
  expect((await get('/internal/me', { as: 'ann' })).body).toEqual({ name: 'kim', role: 'reviewer', keys: true });
  expect((await run('Hi', { as: 'ann' })).status).toBe(200);
  expect((await get('/v1/runs', { as: 'shop' })).body.items).toEqual([]);
});

test.each([
  [{ env: { VERIDICT_API_KEYS: 'secret-alone' } }, /not a name:key pair/],
  [{ env: { VERIDICT_API_KEYS: 'a:secret,b:secret' } }, /shares a key/],
  [{ rateLimit: 0 }, /rate limit must be/],
  [{ port: '8080' as never }, /port must be a whole number/],
  [{ host: '' }, /host must be an address/],
  [{ log: console as never }, /write\(line\)/],
  [{ jobs: 0 }, /only this process/],
  [{ policies: { 'a b': {} } }, /cannot name a policy/],
  [{ policy: { service: { audit: { limit: 0.1 } } } }, /set "share" too/],
  [{ policy: { service: { audit: { shares: 0.1 } } } }, /did you mean "share"/],
  [{ policy: { service: { webhook: { url: 'ftp://127.0.0.1/', secretEnv: 'S' } } } }, /http or https/],
  [{ policy: { service: { webhook: { url: 'http://127.0.0.1/', secretEnv: 'whsec_abc' } } } }, /not hold the secret/],
  [{ policy: { service: { webhook: { url: 'http://127.0.0.1/', secretEnv: 'S' } } } }, /set S=/],
])('%j is refused at the start', async (setup, message) => {
  await expect(running(setup)).rejects.toThrow(message);
});

test('a worker refuses SQLite, and a server needs a policy', async () => {
  await expect(work({ policy: await loadPolicy(), env: {} })).rejects.toThrow('postgres://');
  await expect(work({ port: 1 } as never)).rejects.toThrow('no option "port"');
  await expect(serve({ env: {} })).rejects.toThrow('needs a policy');
});

test("a key past its rate gets 429, and costs another's nothing", async () => {
  const { get } = await running({ env: KEYS, rateLimit: 1 });
  expect((await get('/internal/me', { as: 'shop' })).status).toBe(200);
  const { status, headers } = await get('/internal/me', { as: 'shop' });
  expect([status, Number(headers.get('retry-after')) > 0]).toEqual([429, true]);
  expect((await get('/internal/me', { as: 'app' })).status).toBe(200);
});

test('the rate limit refills evenly, and saves up no more than a minute', () => {
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const take = rateLimit(2);
  expect([take('a'), take('a'), take('a')]).toEqual([0, 0, 30]);
  now.mockReturnValue(30_000);
  expect([take('a'), take('a')]).toEqual([0, 30]);
  now.mockReturnValue(3_600_000);
  expect([take('a'), take('a'), take('a')]).toEqual([0, 0, 30]);
});

test('a full queue is 429, and a caller that hangs up leaves it', async () => {
  const { open, script } = gated();
  const { run, get, mock } = await running({ script, policy: { service: { concurrency: 1, maxWaiting: 1 } } });
  const first = run('one');
  await eventually(() => expect(mock.requests).toHaveLength(1));
  const hangUp = new AbortController();
  const rivals = ['two', 'three'].map((input) => run(input, { signal: hangUp.signal }));
  const refused = await Promise.race(rivals);
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  hangUp.abort();
  await Promise.allSettled(rivals);
  await eventually(async () => expect((await get('/metrics')).text).toContain('runs_waiting{policy="default"} 0'));
  open();
  await first;
  expect((await run('four')).status).toBe(200);
  expect((await get('/v1/runs')).body.items).toMatchObject([{ preview: 'four' }, { preview: 'one' }]);
});

test('a full queue of asynchronous runs is 429', async () => {
  const { open, script } = gated();
  const { run, mock } = await running({ script, jobs: 1, maxQueued: 1 });
  await run('one', ASYNC);
  await eventually(() => expect(mock.requests).toHaveLength(1));
  expect((await run('two', ASYNC)).status).toBe(202);
  const { status, headers } = await run('three', ASYNC);
  expect([status, headers.has('retry-after')]).toEqual([429, true]);
  open();
});

test("a run's deadline starts with its turn", async () => {
  const policy = { timeout: '100ms', service: { concurrency: 1 } };
  const { run } = await running({ script: [{ stall: 'headers' }], policy });
  const replies = await Promise.all([run('one'), run('two'), run('three')]);
  const runs = replies.map(({ body }) => body).sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  expect(runs).toMatchObject(Array(3).fill({ reason: 'timeout', attempts: 1 }));
  expect(Date.parse(runs[2].startedAt) - Date.parse(runs[0].startedAt)).toBeGreaterThan(190);
});

test('policies that ask an embedded model share one queue, of one run at a time', async () => {
  const asking = async (model: string) => ({
    ...(await loadPolicy()),
    loop: async () => ({ generate: () => 'Hi', mandatory: [defineJudge('any', () => true, { models: [model] })] }),
  });
  const policies = { a: await asking('local'), b: await asking('local:checker'), c: await asking('openai:x') };
  const [a, b, c] = await preparePolicies(policies, {})(new Map());
  expect(a?.queue).toBe(b?.queue);
  expect([a?.queue.load.concurrency, c?.queue.load.concurrency]).toEqual([1, 1024]);
});

test('a drain answers and stores the runs under way and in the queue, and is not held by a stalled client', async () => {
  const { open, script } = gated();
  const { run, mock, server, url, db } = await running({
    script,
    policy: { service: { concurrency: 1, maxWaiting: 1 } },
  });
  const stalled = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  await once(stalled, 'connect');
  stalled.write(
    'POST /v1/runs HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{',
  );
  const replies = ['one', 'two', 'three'].map((input) => run(input));
  expect((await Promise.race(replies)).status).toBe(429);
  await eventually(() => expect(mock.requests).toHaveLength(1));
  const closed = server.close();
  open();
  const answered = (await Promise.all(replies)).filter(({ status }) => status === 200);
  expect(answered.map(({ headers }) => headers.get('connection'))).toEqual(['close', 'close']);
  await closed;
  const store = await openStore(db);
  onTestFinished(() => store.close());
  expect((await store.listRuns()).items).toMatchObject([{ status: 'ACCEPTED' }, { status: 'ACCEPTED' }]);
});

test('runs past their retention are deleted, but not one that waits for a person', async () => {
  const first = await running();
  await first.run('Hi');
  await first.run('A refund?');
  await first.server.close();
  await sleep(5);
  const { get } = await running({ db: first.db, policy: { service: { retentionDays: 1e-8 } } });
  await eventually(async () => expect((await get('/v1/runs')).body.items).toMatchObject([{ status: 'HUMAN_REVIEW' }]));
});

test.each([
  ['openai:writer', {}, 40],
  ['ollama:writer', { concurrency: 6 }, 6],
])('under %s with %j, %i runs are in their model call at once', async (generator, service, runs) => {
  const { open, script } = gated();
  const { run, mock } = await running({ script, policy: { generator, service } });
  const replies = Promise.all(Array.from({ length: runs }, () => run('Hi')));
  await eventually(() => expect(mock.requests).toHaveLength(runs)).finally(open);
  expect((await replies).map(({ body }) => body.status)).toEqual(Array(runs).fill('ACCEPTED'));
});
