import { expect, test } from 'vitest';
import { ASYNC, eventually, gated, KEYS, running } from './running.js';

const keyed = (key: string, as?: string) => ({ as, headers: { 'idempotency-key': key } });

test('a run is on record when its reply comes, with its draft, models and fingerprint', async () => {
  const { run, get } = await running();
  const { status, body } = await run('Hi');
  expect({ status, body }).toMatchObject({ status: 200, body: { status: 'ACCEPTED', response: 'Hello.' } });
  expect((await get(`/v1/runs/${body.id}`)).body).toEqual(body);
  const [{ fingerprint }] = (await get('/v1/policies')).body.items;
  expect(fingerprint).toMatch(/^[0-9a-f]{64}$/);
  expect((await get(`/v1/runs/${body.id}/record`)).body).toMatchObject({
    fingerprint,
    models: ['writer-001', 'judge-001'],
    usage: { inputTokens: 20, outputTokens: 10 },
    drafts: [{ attempt: 1, draft: 'Hello.' }],
  });
});

test('a request names its policy, and the first is the default', async () => {
  const strict = { mandatory: [{ type: 'max-length', max: 2 }] };
  const { post, get } = await running({ policies: { kind: {}, strict } });
  expect((await post('/v1/runs', { input: 'Hi', policy: null })).body).toMatchObject({
    policy: 'kind',
    status: 'ACCEPTED',
  });
  expect((await post('/v1/runs', { input: 'Hi', policy: 'strict' })).body).toMatchObject({ status: 'FAILED' });
  for (const policy of ['strict.json', 'constructor']) {
    const { status, body } = await post('/v1/runs', { input: 'Hi', policy });
    expect([status, body.message]).toEqual([400, expect.stringContaining('one of kind, strict')]);
  }
  expect((await get('/v1/runs?policy=strict')).body.items).toHaveLength(1);
});

test('a run takes the body of /support/evaluate too, and "default" names the first policy', async () => {
  const { post, get } = await running({ policies: { kind: {} } });
  const { body } = await post('/v1/runs', { policy: 'default', question: 'Hi', availableInformation: 'We are open.' });
  expect(body).toMatchObject({ policy: 'kind', status: 'ACCEPTED' });
  expect((await get(`/v1/runs/${body.id}/record`)).body.request).toEqual({ input: 'Hi', evidence: ['We are open.'] });
});

test('a caller sees and deletes only its own runs, and a reviewer all', async () => {
  const { run, get, call } = await running({ env: KEYS });
  const path = `/v1/runs/${(await run('Hi', { as: 'shop' })).body.id}`;
  expect((await get(path, { as: 'app' })).status).toBe(404);
  expect((await call('DELETE', path, undefined, { as: 'app' })).status).toBe(404);
  expect((await get('/v1/runs', { as: 'app' })).body).toEqual({ items: [] });
  expect((await get('/v1/runs', { as: 'ann' })).body.items).toMatchObject([{ owner: 'shop' }]);
  expect((await call('DELETE', path, undefined, { as: 'shop' })).status).toBe(204);
  expect((await get(path, { as: 'ann' })).status).toBe(404);
});

test("no route gives a caller a held or rejected draft, a quotation from it or a reviewer's note", async () => {
  const { run, get, post } = await running({ env: KEYS });
  const first = await run('A refund?', keyed('k', 'shop'));
  const { id } = first.body;
  expect(first.body.history[0].evaluationIssues).toEqual(['model-judge: failed on "Needs no decision of staff."']);
  const look = async () => [
    await run('A refund?', keyed('k', 'shop')),
    ...(await Promise.all(
      [`/v1/runs/${id}`, '/v1/runs', `/v1/runs/${id}/record`, `/v1/reviews/${id}`, '/v1/reviews', '/v1/labels'].map(
        (path) => get(path, { as: 'shop' }),
      ),
    )),
  ];
  const held = await look();
  await post(`/v1/reviews/${id}`, { decision: 'reject', note: 'No zebra.' }, { as: 'ann' });
  expect([first, ...held, ...(await look())].map(({ text }) => text).join()).not.toContain('zebra');
  expect((await get(`/v1/runs/${id}/record`, { as: 'ann' })).text).toContain('zebra');
});

test('runs are listed a page at a time, the newest first', async () => {
  const { run, get } = await running();
  for (const input of ['one', 'two', 'three']) await run(input);
  const first = (await get('/v1/runs?limit=2')).body;
  expect(first.items).toMatchObject([{ preview: 'three' }, { preview: 'two' }]);
  expect((await get(`/v1/runs?cursor=${first.next}`)).body).toEqual({
    items: [expect.objectContaining({ preview: 'one' })],
  });
  for (const query of ['limit=0', 'limit=many', 'cursor=x', 'status=DONE', 'owner=shop']) {
    expect((await get(`/v1/runs?${query}`)).status).toBe(400);
  }
});

test('card numbers are masked in the record but not in the reply, unless the policy says otherwise', async () => {
  const card = '4111 1111 1111 1111';
  const script = ({ keys }: { keys: readonly string[] }) =>
    keys.length ? { results: 'SATISFIED' as const } : `Yes, ${card}.`;
  const { post, get } = await running({ script, policies: { masked: {}, plain: { service: { mask: false } } } });
  for (const policy of ['masked', 'plain']) {
    const { body } = await post('/v1/runs', { policy, input: `Is my card ${card}?` });
    expect(body.response).toBe(`Yes, ${card}.`);
    expect((await get(`/v1/runs/${body.id}/record`)).text.includes(card)).toBe(policy === 'plain');
  }
});

test('what the policy retrieves is on record with the run', async () => {
  const files = { 'find.mjs': 'export default ({ input }) => ["Found for " + input];' };
  const { run, get } = await running({ files, policy: { retrieve: './find.mjs' } });
  const runs = await Promise.all([run('a'), run('b', keyed('k')), run('c', ASYNC)]);
  await eventually(async () => {
    const records = await Promise.all(runs.map(({ body }) => get(`/v1/runs/${body.id}/record`)));
    expect(records.map(({ body }) => body.request.evidence)).toEqual([
      ['Found for a'],
      ['Found for b'],
      ['Found for c'],
    ]);
  });
});

test.each([{}, keyed('k'), ASYNC])(
  'with %j, a reviewer sees the evidence and tool calls that a draft was judged with',
  async (options) => {
    const files = { 'find.mjs': 'export default () => ["Given.", "Found."];' };
    const { post, get } = await running({ files, policy: { retrieve: './find.mjs' } });
    const toolCalls = [{ name: 'find_order', arguments: { id: 7 }, result: 'Shipped.', ok: true }];
    await post('/v1/runs', { input: 'A refund?', evidence: ['Given.'], toolCalls }, options);
    const request = { evidence: ['Given.', 'Found.'], toolCalls };
    await eventually(async () => expect((await get('/v1/reviews')).body.items).toMatchObject([{ request }]));
  },
);

test('respond-async gives 202 before any model has answered, and the outcome later', async () => {
  const { open, script } = gated();
  const { run, get } = await running({ script });
  const { status, headers, body } = await run('Hi', { headers: { prefer: 'wait=1, Respond-Async' } });
  expect([status, headers.get('location')]).toEqual([202, `/v1/runs/${body.id}`]);
  await eventually(async () =>
    expect((await get(`/v1/runs/${body.id}`)).body).toMatchObject({ status: 'RUNNING', response: null }),
  );
  open();
  await eventually(async () =>
    expect((await get(`/v1/runs/${body.id}`)).body).toMatchObject({ id: body.id, response: 'Hello.' }),
  );
});

test('duplicates under one key, at once or later, share one run', async () => {
  const { run, mock, get } = await running({ script: [{ delayMs: 100, text: 'Hello.' }, { results: 'SATISFIED' }] });
  const replies = [
    ...(await Promise.all([1, 2, 3, 4, 5].map(() => run('Hi', keyed('k'))))),
    await run('Hi', keyed('k')),
  ];
  for (const { status, body } of replies) expect({ status, body }).toEqual({ status: 200, body: replies[0]?.body });
  expect(replies.filter(({ headers }) => headers.has('idempotent-replayed'))).toHaveLength(5);
  expect(mock.requests).toHaveLength(2);
  expect((await get('/v1/runs')).body.items).toMatchObject([{ id: replies[0]?.body.id }]);
});

test("a key with another body is 409, and another caller's key is another key", async () => {
  const { run } = await running({ env: KEYS });
  const first = await run('Hi', keyed('k', 'shop'));
  expect((await run('Bye', keyed('k', 'shop'))).status).toBe(409);
  expect((await run('Hi', keyed('k', 'app'))).body.id).not.toBe(first.body.id);
  expect((await run('Hi', keyed('k'.repeat(256), 'app'))).status).toBe(400);
});

test('a waiting duplicate does not keep the queued run from its turn', async () => {
  const { run } = await running({ policy: { service: { concurrency: 1 } } });
  const queue = () => run('Hi', { headers: { ...ASYNC.headers, 'idempotency-key': 'k' } });
  const [first, second] = await Promise.all([queue(), queue()]);
  expect(second.body.id).toBe(first.body.id);
  expect((await run('Hi', keyed('k'))).body).toMatchObject({ id: first.body.id, status: 'ACCEPTED' });
});

test('a duplicate needs no place in a full line', async () => {
  const { open, script } = gated();
  const { run, mock, get } = await running({ script, policy: { service: { concurrency: 1, maxWaiting: 0 } } });
  const first = run('Hi', keyed('k'));
  await eventually(() => expect(mock.requests).toHaveLength(1));
  const retry = run('Hi', keyed('k'));
  await eventually(async () => expect((await get('/metrics')).text).toContain('requests_in_flight 3')).finally(open);
  expect((await retry).body).toEqual((await first).body);
});

test('after an outage or a hang-up, the same key runs afresh', async () => {
  const { run, mock } = await running({
    script: [{ status: 401 }, { stall: 'headers' }, 'Hello.', { results: 'SATISFIED' }],
  });
  expect((await run('Hi', keyed('k'))).status).toBe(502);
  const hangUp = new AbortController();
  const abandoned = run('Hi', { ...keyed('k'), signal: hangUp.signal });
  await eventually(() => expect(mock.requests).toHaveLength(2));
  hangUp.abort();
  await expect(abandoned).rejects.toThrow();
  await mock.requests[1]?.closed;
  expect((await run('Hi', keyed('k'))).body).toMatchObject({ status: 'ACCEPTED' });
});

test('a text that exists is judged, and a judge that cannot judge is 502', async () => {
  const { post, mock } = await running();
  const judge = async (output: string) => {
    const { status, body } = await post('/v1/judgments', { input: 'Hi', output });
    return [status, body.status];
  };
  expect(await judge('Hello.')).toEqual([200, 'PASS']);
  expect(await judge('A zebra.')).toEqual([200, 'FAIL']);
  mock.script([{ status: 401 }]);
  expect(await judge('Hello.')).toEqual([502, 'ERROR']);
});

const nested = (depth: number) => `{"input":"Hi","metadata":{"a":${'['.repeat(depth)}${']'.repeat(depth)}}}`;

test('a bad request is 400 with its remedy, and calls no model', async () => {
  const { post, mock } = await running();
  const cases: [string, unknown, RegExp][] = [
    ['/v1/judgments', { output: 'Hi', workspace: '.' }, /"workspace" cannot come from a request/],
    ['/v1/judgments', { output: 'Hi', criteria: ['Is short.'] }, /"criteria" cannot come from a request/],
    ['/v1/judgments', {}, /"output" is missing/],
    ['/v1/runs', { input: 'Hi', workspace: '.' }, /"workspace" cannot/],
    ['/v1/runs', { input: 'Hi', criteria: [] }, /"criteria" cannot/],
    ['/v1/runs', { input: 'Hi', policy: { mandatory: [] } }, /"policy" must be text/],
    ['/v1/runs', { input: ' ' }, /"input" is missing or blank/],
    ['/v1/runs', { inptu: 'Hi' }, /did you mean "input"/],
    ['/v1/runs', { messages: [{ role: 'user' }] }, /"messages.0.content" is missing/],
    ['/v1/runs', { context: { input: 'Hi' } }, /move the fields of "context" to the top/],
    ['/v1/runs', { input: 'Hi', question: 'Hi' }, /send only one/],
    ['/v1/runs', { question: ' ' }, /missing or blank/],
    ['/v1/runs', { input: 'Hi', evidence: Array(50_000).fill('') }, /more than 50000 values/],
    ['/v1/runs', nested(100), /nests more than 64/],
    ['/v1/runs', nested(200_000), /nests more than 64/],
  ];
  for (const [path, body, message] of cases) {
    expect(await post(path, body)).toMatchObject({ status: 400, body: { message: expect.stringMatching(message) } });
  }
  expect(mock.requests).toEqual([]);
  expect((await post('/v1/runs', nested(60))).status).toBe(200);
});

test('odd characters survive the store, and odd ids are not found', async () => {
  const { run, get } = await running();
  const input = "a\u0000b \ud800 '); -- {{x}}";
  expect((await get(`/v1/runs/${(await run(input)).body.id}/record`)).body.request.input).toBe(input);
  for (const id of ['%00', '%E0%A4%A', "'"]) expect((await get(`/v1/runs/${id}`)).status).toBe(404);
});
