import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { receiver, SECRET } from './receiver.js';
import { ASYNC, eventually, HELD_DRAFT, KEYS, running } from './running.js';

const ann = { as: 'ann' };

async function withHeldRun(setup: Parameters<typeof running>[0] = {}) {
  const server = await running({ ...setup, env: { ...KEYS, ...setup.env } });
  const { id, status } = (await server.run('A refund?', { as: 'shop' })).body;
  expect(status).toBe('HUMAN_REVIEW');
  return {
    ...server,
    id,
    decide: (body: object, as = 'ann') => server.post(`/v1/reviews/${id}`, body, { as }),
    record: async () => (await server.get(`/v1/runs/${id}/record`, ann)).body,
  };
}

test('an approval serves the held draft, and is appended with who and when', async () => {
  const { id, get, decide, record } = await withHeldRun();
  expect((await get('/v1/reviews', ann)).body).toMatchObject({
    items: [{ id, draft: HELD_DRAFT, request: { input: 'A refund?' } }],
    waiting: { held: 1, drawn: 0 },
  });
  expect((await decide({ decision: 'approve', note: 'Agreed.' })).status).toBe(200);
  const accepted = { status: 'ACCEPTED', acceptedBy: 'reviewer', response: HELD_DRAFT };
  expect((await get(`/v1/runs/${id}`, { as: 'shop' })).body).toMatchObject(accepted);
  expect(await record()).toMatchObject({
    verdict: { status: 'HUMAN_REVIEW' },
    reviews: [{ reviewer: 'ann', label: 'pass', note: 'Agreed.', decidedAt: expect.stringMatching(/^\d{4}-/) }],
  });
  expect((await get('/v1/reviews', ann)).body.items).toEqual([]);
});

test('of decisions at once, exactly one wins, and the run is as that one says', async () => {
  const { decide, record } = await withHeldRun();
  const bodies = [{ decision: 'reject' }, { decision: 'approve' }, { decision: 'approve', response: 'Soon.' }];
  const replies = await Promise.all(
    [...bodies, ...bodies].map((body, index) => decide(body, index % 2 ? 'ann' : 'bo')),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409, 409, 409]);
  const { review, ...outcome } = replies.find(({ status }) => status === 200)?.body ?? {};
  expect(await record()).toMatchObject({ outcome, reviews: [review] });
  expect((await decide({ decision: 'approve', response: 'x'.repeat(300) })).status).toBe(409);
});

test('an edit must pass the free rules, asks no model, and labels the original draft fail', async () => {
  const { id, decide, get, mock } = await withHeldRun();
  const refused = await decide({ decision: 'approve', response: 'x'.repeat(201) });
  expect(refused).toMatchObject({ status: 400, body: { message: expect.stringContaining('max-length') } });
  expect((await decide({ decision: 'approve', response: 'We will look.' })).body).toMatchObject({
    status: 'ACCEPTED',
    response: 'We will look.',
  });
  expect(mock.requests).toHaveLength(2);
  expect(JSON.parse((await get('/v1/labels', ann)).text)).toMatchObject({
    id,
    output: HELD_DRAFT,
    label: 'fail',
    drawn: 'review',
  });
});

test('an approval overrules a rule that calls for a person, but no other rule', async () => {
  const calls = { type: 'min-length', min: 100, onFail: 'review' };
  const alone = await withHeldRun({ policy: { mandatory: [calls] } });
  expect((await alone.decide({ decision: 'approve' })).status).toBe(200);
  const both = await withHeldRun({ policy: { mandatory: [calls, { type: 'valid-json' }] } });
  expect((await both.decide({ decision: 'approve' })).body.message).toMatch(/^The draft breaks.*valid-json/);
  expect((await both.decide({ decision: 'reject' })).body).toMatchObject({ status: 'REJECTED', response: null });
});

test('a malformed decision changes nothing, and a run that was not held cannot be decided', async () => {
  const { decide, record, run, post } = await withHeldRun();
  const bodies = [
    {},
    { decision: 'edit' },
    { decision: 'approve', response: ' ' },
    { decision: 'reject', response: 'No.' },
  ];
  for (const body of [...bodies, { decision: 'approve', reviewer: 'bo' }])
    expect((await decide(body)).status).toBe(400);
  expect(await record()).toMatchObject({ status: 'HUMAN_REVIEW', reviews: [] });
  const { id } = (await run('Hi', ann)).body;
  expect((await post(`/v1/reviews/${id}`, { decision: 'reject' }, ann)).status).toBe(404);
});

test('a run of a policy that is no longer served can be rejected, but not approved unchecked', async () => {
  const { id, server, db } = await withHeldRun();
  await server.close();
  const { post } = await running({ db, policies: { other: {} } });
  expect((await post(`/v1/reviews/${id}`, { decision: 'approve', response: 'Hi.' })).status).toBe(409);
  expect((await post(`/v1/reviews/${id}`, { decision: 'reject' })).status).toBe(200);
});

test('a label on a served answer changes nothing for its caller, and an unanswered draw is told', async () => {
  const { run, get, post } = await running({ policy: { service: { audit: { share: 1, limit: 0.5 } } } });
  const [good, bad] = await Promise.all([run('one'), run('two'), run('three'), run('A refund?')]);
  await post(`/v1/reviews/${good.body.id}`, { decision: 'approve' });
  await post(`/v1/reviews/${bad.body.id}`, { decision: 'reject' });
  expect((await get(`/v1/runs/${bad.body.id}`)).body).toEqual(bad.body);
  const [audit] = (await get('/v1/audits')).body.items;
  expect(audit).toMatchObject({ drawn: 3, unanswered: 1, errorRate: { count: 1, of: 2, rate: 0.5 } });
  expect([audit.errorRate.high, audit.worstCase]).toEqual([expect.closeTo(0.9874, 4), expect.closeTo(0.9916, 4)]);
  expect(audit.warning).toBeUndefined();
});

test('a decision is announced by a signed webhook, which is tried again under the same id', async () => {
  const { webhook, env, received, events } = await receiver([500, 204]);
  const { id, decide, record } = await withHeldRun({ env, policy: { service: { webhook } } });
  await decide({ decision: 'reject', note: 'No zebra.' });
  await eventually(async () => expect((await record()).webhooks).toMatchObject([{ status: 'delivered', tries: 2 }]));
  expect(events()[1]).toMatchObject({ type: 'run.reviewed', data: { id, owner: 'shop', status: 'REJECTED' } });
  for (const { headers, body } of received) {
    const signed = `${received[0]?.headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
    expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', SECRET).update(signed).digest('base64')}`);
    expect(body).not.toContain('zebra');
  }
});

test.each([
  [307, 2],
  [410, 1],
])('a receiver that answers %i is given up after %i tries, and no redirect is followed', async (status, tries) => {
  const { webhook, env, received } = await receiver([status]);
  const { decide, record } = await withHeldRun({ env, policy: { service: { webhook: { ...webhook, maxTries: 2 } } } });
  await decide({ decision: 'approve' });
  await eventually(async () => expect((await record()).webhooks).toMatchObject([{ status: 'abandoned', tries }]));
  expect(received.map(({ path }) => path)).toEqual(Array(tries).fill('/hook'));
});

test('a webhook that is owed outlives its server', async () => {
  const { webhook, env, received } = await receiver([503, 200]);
  const policy = { service: { webhook } };
  const { decide, server, db } = await withHeldRun({ env, policy });
  await decide({ decision: 'approve' });
  await eventually(() => expect(received).not.toEqual([]));
  await server.close();
  await running({ db, env, policy });
  await eventually(() => expect(received).toHaveLength(2));
});

test('the end of a queued run is announced, unless the policy lists other events', async () => {
  const { webhook, env, events } = await receiver();
  const quiet = { service: { webhook: { ...webhook, events: ['run.reviewed'] } } };
  const { post } = await running({ env, jobs: 1, policies: { quiet, told: { service: { webhook } } } });
  for (const policy of ['quiet', 'told']) await post('/v1/runs', { input: 'Hi', policy }, ASYNC);
  await eventually(() =>
    expect(events()).toMatchObject([{ type: 'run.completed', data: { policy: 'told', response: 'Hello.' } }]),
  );
});
