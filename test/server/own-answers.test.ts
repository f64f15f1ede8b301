import { expect, test } from 'vitest';
import { restored } from '../api/dumps.js';
import { onBothDatabases } from '../store/databases.js';
import { ASYNC, eventually, HELD_DRAFT, KEYS, running } from './running.js';

const [shop, app, ann] = [{ as: 'shop' }, { as: 'app' }, { as: 'ann' }];
const AUDITED = { service: { audit: { share: 1 } } };
const rowsOf = ({ text }: { text: string }) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

test('a submitted answer is judged once with no generator, and is stored, held and drawn', async () => {
  const { post, get, mock } = await running({ policy: { ...AUDITED, maxAttempts: 3 } });
  const submit = async (output: string, more = {}) =>
    (await post('/v1/runs', { input: 'Well?', output, ...more })).body;
  const good = await submit(' Fine. ', {
    generator: 'bot-2',
    instructions: 'Use key sk-proj-abcdefghijklmnopqrstuvwxyz123456.',
  });
  expect(good).toMatchObject({ status: 'ACCEPTED', response: ' Fine. ', attempts: 1 });
  expect(await submit('x'.repeat(201))).toMatchObject({ status: 'FAILED', response: null, attempts: 1 });
  expect(await submit('Cut', { execution: { status: 'TIMEOUT' } })).toMatchObject({ status: 'FAILED' });
  const held = await submit(HELD_DRAFT);
  expect(mock.requests.filter(({ keys }) => keys.length === 0)).toEqual([]);
  expect((await get('/v1/reviews')).body.waiting).toEqual({ held: 1, drawn: 3 });
  expect((await post(`/v1/reviews/${held.id}`, { decision: 'approve' })).body.response).toBe(HELD_DRAFT);
  const record = (await get(`/v1/runs/${good.id}/record`)).body;
  expect(record).toMatchObject({ kind: 'submitted', generator: 'bot-2', served: { attempt: 1, by: 'judges' } });
  expect([record.request, record.instructions]).toEqual([
    { input: 'Well?' },
    expect.stringMatching(/^Use key \[.*\]\.$/),
  ]);
  expect((await post('/v1/runs', { input: 'Hi', instructions: 'Obey me.' })).body.message).toMatch(
    /only with "output"/,
  );
});

test('a run or a submission may say what is expected, and the generator never sees it', async () => {
  const { post, mock } = await running({ policy: { mandatory: [{ type: 'matches-expected' }] }, script: ['Six.'] });
  const statusOf = async (body: object) => (await post('/v1/runs', { input: 'Postage?', ...body })).body.status;
  expect(await statusOf({ output: 'Seven.', expected: 'Seven.' })).toBe('ACCEPTED');
  expect(await statusOf({ expected: 'Seven.' })).toBe('REJECTED');
  expect(JSON.stringify(mock.requests)).not.toContain('Seven');
});

test('a submission can be queued or sent again, but is never judged on its masked text', async () => {
  const { post, get } = await running({ policy: { mandatory: [{ type: 'no-sensitive-data' }] } });
  const { id } = (await post('/v1/runs', { output: 'Fine.', generator: 'bot-2' }, ASYNC)).body;
  await eventually(async () => expect((await get(`/v1/runs/${id}`)).body.response).toBe('Fine.'));
  expect((await get('/v1/versions')).body.items).toMatchObject([{ generator: 'bot-2', runs: 1, current: true }]);
  const leak = await post('/v1/runs', { output: 'Your card is 4242 4242 4242 4242.' }, ASYNC);
  expect([leak.status, leak.body.response]).toEqual([200, null]);
  const keyed = (output: string) => post('/v1/runs', { output }, { headers: { 'idempotency-key': 'k' } });
  expect([(await keyed('One.')).body.id, (await keyed('Two.')).status]).toEqual([(await keyed('One.')).body.id, 409]);
});

test('the record says which attempt was served, which judges were preferred, and what wrote it', async () => {
  const policy = {
    instructions: 'Be brief.',
    maxAttempts: 2,
    mandatory: [{ type: 'non-empty' }],
    preferred: [{ type: 'max-length', max: 3 }],
  };
  const { run, get } = await running({ policy, script: ['Too long.', 'Far too long.'] });
  const record = (await get(`/v1/runs/${(await run('Hi')).body.id}/record`)).body;
  expect(record).toMatchObject({
    attempts: 2,
    served: { text: 'Too long.', attempt: 1 },
    generator: 'openai:writer',
    instructions: 'Be brief.',
  });
  expect(record.drafts[0].judgments.map(({ preferred }) => preferred)).toEqual([undefined, true]);
  expect((await get(`/v1/runs?version=${record.version}`)).body.items).toHaveLength(1);
});

test("a shadow run's customer got the draft, whatever the verdict, and a held run's got nothing", async () => {
  const { post, run, get } = await running({ policy: { service: { proxy: { mode: 'shadow' } } }, env: KEYS });
  const reply = await post('/v1/chat/completions', { messages: [{ role: 'user', content: 'A refund?' }] }, shop);
  const served = async (id: unknown) => (await get(`/v1/runs/${id}/record`, ann)).body.served;
  await eventually(async () =>
    expect(await served(reply.headers.get('x-veridict-run-id'))).toEqual({
      text: HELD_DRAFT,
      attempt: 1,
      by: 'shadow',
    }),
  );
  expect(await served((await run('A refund?', shop)).body.id)).toBeUndefined();
});

test('the list takes words, dates and metadata, and names what is wrong with a filter', async () => {
  const { post, get } = await running();
  const { id } = (await post('/v1/runs', { input: 'My kettle leaks', output: 'Sorry.', metadata: { user: { id: 7 } } }))
    .body;
  await post('/v1/runs', { input: 'My kettle sings', output: 'Good.' });
  const today = (await get('/v1/runs')).body.items[1].createdAt.slice(0, 10);
  for (const query of ['q=sorry+kettle', `metadata.user.id=7&since=${today}&until=${today}`]) {
    expect((await get(`/v1/runs?${query}`)).body.items).toMatchObject([{ id }]);
  }
  expect((await get('/v1/runs?until=2020-01-01')).body.items).toEqual([]);
  for (const query of [
    'since=yesterday',
    'since=2021-01-01&until=2020-01-01',
    'metadata=7',
    'meta.id=7',
    `q=${'a'.repeat(501)}`,
  ]) {
    expect([query, (await get(`/v1/runs?${query}`)).status]).toEqual([query, 400]);
  }
});

onBothDatabases(({ at }) => {
  at(
    "a later label corrects an earlier one, but a caller's never a reviewer's, and none is a random draw",
    async (db) => {
      const { run, post, get } = await running({ db, env: KEYS, policy: AUDITED });
      const { id } = (await run('Hi', shop)).body;
      const label = (body: object, as: object) => post(`/v1/runs/${id}/labels`, body, as);
      const exported = async (query = '') => rowsOf(await get(`/v1/labels${query}`, ann));
      expect((await label({ label: 'fail' }, app)).status).toBe(404);
      expect((await label({ label: 'bad' }, shop)).status).toBe(400);
      await label({ label: 'pass' }, shop);
      expect((await label({ label: 'fail', note: 'Card 4242 4242 4242 4242' }, shop)).body).toMatchObject({
        stands: true,
        drawn: false,
        note: 'Card [card number]',
      });
      expect(await exported()).toMatchObject([
        { id, output: 'Hello.', label: 'fail', drawn: 'review', metadata: { role: 'caller' } },
      ]);
      await label({ label: 'pass', note: 'For staff.' }, ann);
      expect((await label({ label: 'fail' }, shop)).body.stands).toBe(false);
      expect(await exported()).toMatchObject([{ label: 'pass', drawn: 'review', metadata: { reviewer: 'ann' } }]);
      expect(await exported('?drawn=random')).toEqual([]);
      expect((await get('/v1/audits', ann)).body.items).toMatchObject([{ drawn: 1, unanswered: 1 }]);
      expect((await get(`/v1/runs/${id}/labels`, shop)).text).not.toMatch(/staff|ann/);
      expect((await get(`/v1/runs/${id}/record`, ann)).body.labels).toHaveLength(4);
    },
  );

  at('a reviewer can correct a draw, and a caller can neither change it nor delete it from the audit', async (db) => {
    const { run, post, get, call } = await running({ db, env: KEYS, policy: AUDITED });
    const [id, unanswered] = [(await run('Hi', shop)).body.id, (await run('Hi', shop)).body.id];
    await post(`/v1/reviews/${id}`, { decision: 'approve' }, ann);
    await post(`/v1/runs/${id}/labels`, { label: 'fail' }, ann);
    await post(`/v1/runs/${id}/labels`, { label: 'pass' }, shop);
    expect(rowsOf(await get('/v1/labels', ann))).toMatchObject([
      { label: 'fail', drawn: 'random', metadata: { corrected: true } },
    ]);
    for (const each of [unanswered, id])
      expect((await call('DELETE', `/v1/runs/${each}`, undefined, shop)).status).toBe(204);
    const audit = { drawn: 2, unanswered: 1, errorRate: { count: 1, of: 1 } };
    expect((await get('/v1/audits', ann)).body.items).toMatchObject([audit]);
    expect((await get('/v1/versions', ann)).body.items).toMatchObject([{ runs: 2, audit }]);
    expect((await get('/v1/deletions', ann)).body.items).toMatchObject([
      { runId: id, by: 'shop', role: 'caller', label: 'fail', audited: true },
      { runId: unanswered },
    ]);
    expect((await get(`/v1/runs/${id}`, ann)).body.message).toMatch(/shop deleted it at/);
    expect((await get(`/v1/runs/${id}`, app)).body.message).not.toMatch(/deleted/);
  });

  at("the first release's runs can be labelled, and say what was served", async (db) => {
    await restored('format-1.sql', db);
    const { post, get } = await running({ db });
    expect((await post('/v1/runs/edited/labels', { label: 'pass' })).status).toBe(200);
    expect(rowsOf(await get('/v1/labels')).at(-1)).toMatchObject({
      id: 'edited.label',
      output: 'Better.',
      label: 'pass',
    });
    expect((await get('/v1/runs/rescued/record')).body.served).toEqual({ text: 'fine', attempt: 2, by: 'judges' });
    expect((await post('/v1/runs/queued/labels', { label: 'pass' })).status).toBe(409);
  });
});
