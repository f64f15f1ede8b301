import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { actionGuard, ConfigError, maxTotal, nonEmpty, selfEvaluating, serviceApprover } from '../../src/index.js';
import { receiver } from './receiver.js';
import { ASYNC, eventually, KEYS, running } from './running.js';

const ACTIONS = {
  lookup: { readOnly: true },
  refund: {
    mandatory: [
      { type: 'called-before', tool: 'lookup' },
      { type: 'arguments-grounded' },
      { type: 'arguments-match', schema: { properties: { amount: { maximum: 100 } } }, onFail: 'review' },
    ],
  },
  note: { mandatory: [{ criterion: 'Is polite.' }] },
};
const LOOKUP = { name: 'lookup', arguments: { order: 'A-1' }, result: { total: 450, shipping: 20 }, ok: true };
const refund = (amount: number, order = 'A-1') => ({ name: 'refund', arguments: { order, amount } });
const asking = (action: object) => ({ action, input: 'Refund A-1.', toolCalls: [LOOKUP] });
const [SHOP, ANN] = [{ as: 'shop' }, { as: 'ann' }];

async function guarded(service: object = {}, more: object = {}) {
  const { webhook, env, events } = await receiver();
  const policy = { actions: ACTIONS, service: { webhook, ...service }, ...more };
  const server = await running({ policy, env: { ...KEYS, ...env } });
  return {
    ...server,
    events,
    check: (body: object, headers = {}) => server.post('/v1/actions', body, { ...SHOP, headers }),
  };
}

describe('POST /v1/actions', () => {
  test('allows and denies, and keeps each decision for its caller', async () => {
    const { check, get } = await guarded();
    for (const [body, decision, words] of [
      [asking(refund(20)), 'ALLOW', /^$/],
      [asking({ name: 'refund', arguments: '{"order":"A-1","amount":20}' }), 'ALLOW', /^$/],
      [asking(refund(20, 'A-2')), 'DENY', /A-2/],
      [{ action: refund(20), input: 'Refund $20 of A-1.' }, 'DENY', /Call "lookup" first/],
      [{ action: { name: 'wipe' } }, 'DENY', /not allowed/],
      [{ ...asking(refund(20)), toolCalls: [LOOKUP, { ...refund(20), ok: true }] }, 'DENY', /already succeeded/],
    ] as const) {
      const reply = await check(body);
      expect([reply.status, reply.body]).toMatchObject([200, { decision, feedback: expect.stringMatching(words) }]);
      expect((await get(`/v1/actions/${reply.body.id}`, SHOP)).body).toEqual(reply.body);
      expect((await get(`/v1/actions/${reply.body.id}`, { as: 'app' })).status).toBe(404);
    }
    expect((await get('/v1/reviews', ANN)).body.items).toEqual([]);
  });

  test("reads messages that end in the model's turn with the call", async () => {
    const { check } = await guarded();
    const turn = (id: string, { name, arguments: args }: { name: string; arguments: object }) => ({
      role: 'assistant',
      content: null,
      tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
    });
    const messages = [
      { role: 'user', content: 'Refund A-1.' },
      turn('1', LOOKUP),
      { role: 'tool', tool_call_id: '1', content: JSON.stringify(LOOKUP.result) },
      turn('2', refund(20)),
    ];
    expect((await check({ action: refund(20), messages })).body.decision).toBe('ALLOW');
  });

  test.each([
    ['approve', 'ALLOW'],
    ['reject', 'DENY'],
  ])('a held call waits in the queue, and a webhook tells that a person chose to %s', async (choice, decision) => {
    const { check, get, post, events } = await guarded();
    const { id, ...held } = (await check(asking(refund(450)))).body;
    expect(held).toMatchObject({ decision: 'HUMAN_REVIEW', feedback: expect.stringContaining('100') });
    expect((await get('/v1/reviews', ANN)).body.items).toMatchObject([
      { id, action: { action: refund(450), heldFor: held.feedback }, request: { input: 'Refund A-1.' } },
    ]);
    expect((await post(`/v1/reviews/${id}`, { decision: choice }, SHOP)).status).toBe(403);
    await post(`/v1/reviews/${id}`, { decision: choice }, ANN);
    expect((await get(`/v1/actions/${id}`, SHOP)).body.decision).toBe(decision);
    await eventually(() => expect(events()).toMatchObject([{ type: 'action.reviewed', data: { id, decision } }]));

    const spend = async (amount: number) =>
      (await post(`/v1/actions/${id}/spend`, { action: refund(amount) }, SHOP)).body.decision;
    expect([await spend(451), await spend(450), await spend(450)]).toEqual(['DENY', decision, 'DENY']);
  });

  test('a held call expires, whether or not it was approved', async () => {
    const { check, get, post, events } = await guarded({ approvalTimeout: '2s' });
    const approved = (await check(asking(refund(450)))).body.id;
    expect((await post(`/v1/reviews/${approved}`, { decision: 'approve' }, ANN)).status).toBe(200);
    const late = (await check({ ...asking(refund(450)), timeout: '1ms' })).body.id;
    await eventually(() => expect(events().filter(({ type }) => type === 'action.expired')).toHaveLength(2));
    expect((await post(`/v1/reviews/${late}`, { decision: 'approve' }, ANN)).status).toBe(409);
    const { body } = await post(`/v1/actions/${approved}/spend`, { action: refund(450) }, SHOP);
    expect([body.decision, body.state, (await get('/v1/reviews', ANN)).body.items]).toEqual(['DENY', 'expired', []]);
  }, 30_000);

  test("a key holds a call once, and is not used up by a judge's error", async () => {
    const { check, get, mock } = await guarded();
    const key = { 'idempotency-key': 'k' };
    const replies = await Promise.all([1, 2, 3].map(() => check(asking(refund(450)), key)));
    expect(new Set(replies.map(({ body }) => body.id)).size).toBe(1);
    expect((await get('/v1/reviews', ANN)).body.items).toHaveLength(1);

    mock.script([{ status: 401 }, { results: 'SATISFIED' }]);
    const note = async () => (await check({ action: { name: 'note' } }, key)).body;
    expect([await note(), await note()]).toMatchObject([
      { decision: 'DENY', reason: 'judge_error' },
      { decision: 'ALLOW' },
    ]);
  });

  test('a malformed request gets its cause, and nothing is stored', async () => {
    const { check, get } = await guarded();
    for (const [body, words] of [
      [{ input: 'Hi' }, /"action" is missing/],
      [{ action: 'refund' }, /action/],
      [{ action: { arguments: {} } }, /action\.name/],
      [{ action: { name: ' ' } }, /name that is not blank/],
      [{ action: { name: 'refund', args: {} } }, /args/],
      [{ action: { name: 'refund', arguments: [1] } }, /one JSON object/],
      [{ action: { name: 'refund', arguments: '{"amount":1,"amount":900}' } }, /each key once/],
      [{ action: refund(1), tool_calls: [] }, /tool_calls/],
      [{ action: refund(1), policy: 'other' }, /no policy "other"/],
    ] as const) {
      const { status, body: reply } = await check(body);
      expect([status, reply.message]).toEqual([400, expect.stringMatching(words)]);
    }
    expect((await get('/v1/runs', SHOP)).body.items).toEqual([]);
    const unguarded = await (await running()).post('/v1/actions', { action: refund(1) });
    expect([unguarded.status, unguarded.body.message]).toEqual([400, expect.stringContaining('has no "actions"')]);
  });
});

describe("a policy's own bot", () => {
  const bot = `import { appendFileSync } from 'node:fs';
    export default async ({ guard, resumed, metadata }) => {
      const tools = guard.wrap({
        lookup: () => ({ total: 450 }),
        refund: ({ amount }) => appendFileSync(new URL('paid.txt', import.meta.url), amount + ';') ?? 'Paid.',
      });
      if (!resumed) await tools.lookup({ order: 'A-1' });
      const args = resumed?.[0].arguments ?? { order: 'A-1', amount: 450, ...metadata };
      return JSON.stringify((await Promise.all([tools.refund(args), tools.refund(args)]))[0]);
    };`;
  async function served() {
    const policy = { generator: { module: './bot.mjs' }, mandatory: [{ type: 'non-empty' }], actions: ACTIONS };
    const server = await running({ policy, env: KEYS, files: { 'bot.mjs': bot, 'paid.txt': '' } });
    const resume = (id: string, who = SHOP) => server.post(`/v1/runs/${id}/resume`, undefined, who);
    return { ...server, resume, paid: () => readFileSync(join(dirname(server.db), 'paid.txt'), 'utf8') };
  }

  test.each([
    ['approve', 'Paid.', '450;'],
    ['reject', 'turned this call down', ''],
  ])('pauses at a held call, and goes on once when a person chose to %s', async (decision, said, sums) => {
    const { run, get, post, resume, paid } = await served();
    const { id, status, pending } = (await run('Refund A-1.', SHOP)).body;
    expect([status, pending]).toMatchObject(['HUMAN_REVIEW', [refund(450)]]);
    expect((await get('/v1/reviews', ANN)).body.items).toMatchObject([
      { id: pending[0].id, action: { action: refund(450) }, request: { toolCalls: [{ name: 'lookup' }, {}, {}] } },
    ]);
    expect([(await resume(id)).status, (await resume(id, { as: 'app' })).status, paid()]).toEqual([409, 404, '']);
    await post(`/v1/reviews/${pending[0].id}`, { decision }, ANN);
    const [first, second] = await Promise.all([resume(id), resume(id)]);
    expect([first.body.response, second.body.id, paid()]).toEqual([expect.stringContaining(said), first.body.id, sums]);
    expect((await resume(first.body.id)).status).toBe(409);
  });

  test('a queued run holds its call too', async () => {
    const { run, get } = await served();
    const { id } = (await run('Refund A-1.', { ...SHOP, ...ASYNC })).body;
    await eventually(async () =>
      expect((await get('/v1/reviews', ANN)).body.items).toMatchObject([{ id: `${id}.a1` }]),
    );
  });

  test('a call whose secret the store masked is not made with the mask in its place', async () => {
    const { post, resume, paid } = await served();
    const card = '4111 1111 1111 1111';
    const { id, pending } = (await post('/v1/runs', { input: `Refund A-1 to ${card}.`, metadata: { card } }, SHOP))
      .body;
    await post(`/v1/reviews/${pending[0].id}`, { decision: 'approve' }, ANN);
    expect([(await resume(id)).body.message, paid()]).toEqual([expect.stringContaining('was masked'), '']);
  });
});

describe('serviceApprover', () => {
  function application(options: Parameters<typeof serviceApprover>[0]) {
    const paid: number[] = [];
    const guard = actionGuard({ refund: { mandatory: [{ judge: maxTotal('amount', 100), onFail: 'review' }] } });
    const tools = guard.wrap({ refund: async ({ amount }: { amount: number }) => `Receipt ${paid.push(amount)}.` });
    const assistant = selfEvaluating({
      approver: serviceApprover(options),
      generate: async () => JSON.stringify(await tools.refund({ amount: 450 })),
      mandatory: [nonEmpty()],
    });
    return { paid, ...assistant };
  }

  test.each([
    ['approve', 'Receipt 1', [450]],
    ['reject', 'turned this call down', []],
  ])('puts a held call in the queue, and the run goes on once a person chose to %s', async (decision, said, sums) => {
    const { url, get, post } = await guarded();
    const { paid, run, resume } = application({ url: `${url}/v1/`, key: 'shop-key' });
    const { pending, checkpoint } = await run({ input: 'Refund it.', toolCalls: [LOOKUP], metadata: { user: 7 } });
    const [item] = (await get('/v1/reviews', ANN)).body.items;
    expect(item).toMatchObject({
      id: pending?.[0]?.id,
      action: { action: { arguments: { amount: 450 } }, expiresAt: pending?.[0]?.expiresAt },
      judgments: [{ name: 'max-total', status: 'FAIL' }],
      request: { input: 'Refund it.', toolCalls: [LOOKUP], metadata: { user: 7 } },
    });
    expect(await resume(checkpoint)).toMatchObject({ status: 'HUMAN_REVIEW', pending: [{ id: item.id }] });
    await post(`/v1/reviews/${item.id}`, { decision }, ANN);
    expect((await resume(checkpoint)).response).toContain(said);
    await resume(checkpoint);
    expect(paid).toEqual(sums);
  });

  test('an approval that has expired reaches the agent as a denial', async () => {
    const { url } = await guarded();
    const { paid, run, resume } = application({ url, key: 'shop-key', expiresIn: 1 });
    const { checkpoint } = await run({ input: 'Refund it.' });
    await eventually(async () => expect((await resume(checkpoint)).response).toContain('has run out'));
    expect(paid).toEqual([]);
  });

  test('a wrong key or a service that has stopped fails the run with its cause', async () => {
    const { url, server } = await guarded();
    const { paid, run } = application({ url, key: 'wrong' });
    expect(await run({ input: 'Go.' })).toMatchObject({ status: 'FAILED', message: expect.stringContaining('401') });
    await server.close();
    expect([(await run({ input: 'Go.' })).message, paid]).toEqual([expect.stringContaining('cannot be reached'), []]);
  });

  test.each([
    {},
    { url: 'localhost:8080' },
    { url: 'http://a:b@localhost' },
    { url: 'http://localhost', key: '' },
    { uri: '' },
  ])('%j is refused', (options) => expect(() => serviceApprover(options as never)).toThrow(ConfigError));
});
