import { expect, test } from 'vitest';
import { KEYS, running } from './running.js';

const AUDITED = { service: { audit: { share: 1 } } };
const policies = { payroll: AUDITED, billing: AUDITED, sales: {} };
const env = { ...KEYS, VERIDICT_KEY_POLICIES: ' shop : billing + sales, ann:billing,' };

test('a limited key uses only its policies, and the first of them by default', async () => {
  const { post, get } = await running({ policies, env });
  const as = { as: 'shop' };
  expect((await post('/v1/runs', { input: 'Hi' }, as)).body.policy).toBe('billing');
  expect((await post('/support/evaluate', { question: 'Hi' }, as)).body.policy).toBe('billing');
  expect((await post('/v1/runs', { input: 'Hi', policy: 'sales' }, as)).status).toBe(200);
  const refused = await Promise.all([
    post('/v1/runs', { input: 'Hi', policy: 'payroll' }, as),
    post('/v1/runs', { output: 'Hi', policy: 'payroll' }, as),
    post('/v1/judgments', { output: 'Hi', policy: 'payroll' }, as),
    post('/v1/chat/completions', { model: 'payroll', messages: [{ role: 'user', content: 'Hi' }] }, as),
    get('/v1/runs?policy=payroll', as),
    get('/metrics', as),
  ]);
  expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 403));
  expect((await post('/v1/runs', { input: 'Hi', policy: 'payroll' }, { as: 'app' })).status).toBe(200);
});

test("no route shows or changes another policy's runs for a limited reviewer", async () => {
  const { post, get, call } = await running({ policies, env });
  const send = async (policy: string, input: string) =>
    (await post('/v1/runs', { policy, input }, { as: 'app' })).body.id;
  const [held, labelled, deleted] = [
    await send('payroll', 'A refund, Zed?'),
    await send('payroll', 'Zed?'),
    await send('payroll', 'Zed?'),
  ];
  await post(`/v1/runs/${labelled}/labels`, { label: 'fail', note: 'Zed' }, { as: 'bo' });
  await call('DELETE', `/v1/runs/${deleted}`, undefined, { as: 'bo' });
  await send('billing', 'A refund?');

  const { paths } = (await get('/openapi.json')).body;
  for (const [path, methods] of Object.entries<object>({
    ...paths,
    '/internal/dashboard': { get: {} },
    '/v1/runs?q=zed': { get: {} },
  })) {
    for (const method of Object.keys(methods)) {
      const reply = await call(method.toUpperCase(), path.replace('{id}', held), method === 'post' ? {} : undefined, {
        as: 'ann',
      });
      expect([path, reply.text]).toEqual([path, expect.not.stringMatching(new RegExp(`payroll|Zed|${deleted}`))]);
      if (path.includes('{id}')) expect([method, path, reply.status]).toEqual([method, path, 404]);
    }
  }
  expect((await get('/internal/dashboard', { as: 'ann' })).body).toMatchObject({
    runs: 1,
    waiting: { held: 1, drawn: 0 },
  });
  expect((await get(`/v1/runs/${held}`, { as: 'bo' })).body.status).toBe('HUMAN_REVIEW');
});

test('a limit that names no key stops the server, and a key without a served policy can do nothing', async () => {
  for (const limit of ['shpo:billing', 'shop', 'shop:', 'shop:billing sales', 'shop:billing,sales']) {
    await expect(running({ policies, env: { ...KEYS, VERIDICT_KEY_POLICIES: limit } })).rejects.toThrow(
      /Item \d of VERIDICT_KEY_POLICIES/,
    );
  }
  const { run, get } = await running({ policies, env: { ...KEYS, VERIDICT_KEY_POLICIES: 'shop:gone' } });
  expect([(await run('Hi', { as: 'shop' })).status, (await get('/v1/runs', { as: 'shop' })).body.items]).toEqual([
    403,
    [],
  ]);
});
