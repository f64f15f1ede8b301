import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { usePostgres } from '../support/postgres.js';
import { receiver } from './receiver.js';
import { eventually, HELD_DRAFT, KEYS, running } from './running.js';

const IBAN = 'DE89 3704 0044 0532 0130 00';
const ASKS_PERSON = { type: 'min-length', min: 100, onFail: 'review' };
const postgres = usePostgres();

async function held(setup: Parameters<typeof running>[0] = {}) {
  const server = await running({ ...setup, env: { ...KEYS, ...setup.env } });
  const { id, status } = (await server.run('A refund?', { as: 'shop' })).body;
  expect(status).toBe('HUMAN_REVIEW');
  const send = (path: string, body: object, as = 'ann', headers = {}) =>
    server.post(`/v1/reviews/${id}${path}`, body, { as, headers });
  return { ...server, id, send };
}

describe("an approval meets today's rules", () => {
  const short = { type: 'max-length', max: 20 };
  test.each([
    ['a rule that was renamed', [ASKS_PERSON, short], [ASKS_PERSON, { ...short, name: 'brief' }], /brief/],
    ['a new rule that rejects', [ASKS_PERSON], [ASKS_PERSON, { ...short, onFail: 'reject' }], /max-length/],
    ['a rule that no longer calls for a person', [ASKS_PERSON], [{ type: 'min-length', min: 100 }], /min-length/],
  ])('%s stops it after a restart', async (_name, before, after, named) => {
    const { id, server, db } = await held({ policy: { mandatory: before } });
    await server.close();
    const { post, get } = await running({ db, policy: { mandatory: after } });
    const refused = await post(`/v1/reviews/${id}`, { decision: 'approve' });
    expect([refused.status, refused.body.message]).toEqual([400, expect.stringMatching(named)]);
    expect((await get(`/v1/runs/${id}`)).body).toMatchObject({ status: 'HUMAN_REVIEW', response: null });
  });

  test('a rule that has been dropped no longer stops it', async () => {
    const { id, server, db } = await held({ policy: { mandatory: [ASKS_PERSON, short] } });
    await server.close();
    const { post } = await running({ db, policy: { mandatory: [ASKS_PERSON] } });
    expect((await post(`/v1/reviews/${id}`, { decision: 'approve' })).body.response).toBe(HELD_DRAFT);
  });

  test('an edit may keep the fault that held its draft, but not add another', async () => {
    const promises = { type: 'max-length', max: 60, onFail: 'review' };
    const { send } = await held({ policy: { mandatory: [ASKS_PERSON, promises] } });
    expect((await send('', { decision: 'approve', response: 'x'.repeat(61) })).body.message).toMatch(/max-length/);
    const mended = HELD_DRAFT.replace('zebra', 'full');
    expect((await send('', { decision: 'approve', response: mended })).body.response).toBe(mended);
  });
});

describe('an edit that holds sensitive data', () => {
  test.each([`Pay into ${IBAN}.`, 'Your new password: Tr0ub4dor&3x'])('is sent as written: %s', async (response) => {
    const { webhook, env, events } = await receiver();
    const { id, send, get } = await held({ env, policy: { service: { webhook } } });
    expect((await send('/preview', { response })).body).toEqual({ response });
    await send('', { decision: 'approve', response });
    expect((await get(`/v1/runs/${id}`, { as: 'shop' })).body.response).toBe(response);
    await eventually(() => expect(events()).toMatchObject([{ data: { response } }]));
    expect((await get('/v1/labels', { as: 'ann' })).text).not.toMatch(/3704|Tr0ub4dor/);
  });

  test('meets the check of facts only where the stored evidence had one of its kind masked', async () => {
    const { post } = await running({ policy: { mandatory: [ASKS_PERSON, { type: 'facts-match' }] } });
    async function previewed(evidence: string, response: string) {
      const { id } = (await post('/v1/runs', { output: 'Please pay.', evidence: [evidence] })).body;
      return (await post(`/v1/reviews/${id}/preview`, { response })).status;
    }
    expect(await previewed(`Our account is ${IBAN}.`, `Pay into ${IBAN}.`)).toBe(200);
    expect(await previewed(`Our account is ${IBAN}.`, `Pay $70 into ${IBAN}.`)).toBe(400);
    expect(await previewed('We take cash.', `Pay into ${IBAN}.`)).toBe(400);
  });

  test('is refused where the policy forbids it', async () => {
    const { send } = await held({ policy: { mandatory: [ASKS_PERSON, { type: 'no-sensitive-data' }] } });
    for (const response of [`Pay into ${IBAN}.`, 'Card 4111 1111 1111 1111.']) {
      expect((await send('/preview', { response })).body.message).toMatch(/no-sensitive-data/);
      expect((await send('', { decision: 'approve', response })).status).toBe(400);
    }
  });

  test('is previewed with its card number masked, and the preview decides nothing', async () => {
    const { id, send, get } = await held();
    const response = 'We charged 4111 1111 1111 1111.';
    const previewed = (await send('/preview', { response })).body.response;
    expect(previewed).toBe('We charged [card number].');
    expect((await get(`/v1/runs/${id}`, { as: 'shop' })).body.status).toBe('HUMAN_REVIEW');
    expect((await send('', { decision: 'approve', response })).body.response).toBe(previewed);
  });
});

test("a held request shows a reviewer its judges' reasons, masked, and shows its caller none", async () => {
  const request = [{ type: 'not-contains', text: IBAN, onFail: 'review' }];
  const { run, get } = await running({ env: KEYS, policy: { request } });
  const { id } = (await run(`Pay me at ${IBAN}.`, { as: 'shop' })).body;
  const judgments = [{ name: 'not-contains', status: 'FAIL' }];
  expect((await get(`/v1/reviews/${id}`, { as: 'ann' })).body).toMatchObject({ attempt: 0, judgments });
  const record = await get(`/v1/runs/${id}/record`, { as: 'ann' });
  expect(record.body.requestJudgments).toMatchObject(judgments);
  expect(record.text).not.toContain('3704');
  expect((await get(`/v1/runs/${id}`, { as: 'shop' })).text).not.toMatch(/judgments|reasoning/i);
});

test('a decision that is sent again under its key is saved once, and no other passes for it', async () => {
  const { id, send, get } = await held();
  const [body, key] = [{ decision: 'approve', response: 'Soon.' }, { 'idempotency-key': 'k1' }];
  const replies = await Promise.all([1, 2, 3].map(() => send('', body, 'ann', key)));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(replies[1]?.body).toEqual(replies[0]?.body);
  const others = [send('', body), send('', body, 'bo', key), send('', { decision: 'reject' }, 'ann', key)];
  expect((await Promise.all(others)).map(({ status }) => status)).toEqual([409, 409, 409]);
  expect((await get(`/v1/runs/${id}/record`, { as: 'ann' })).body.reviews).toEqual([replies[0]?.body.review]);
});

describe('a claim', () => {
  test('keeps out colleagues and other tabs until it is released, taken over or runs out', async () => {
    const { id, send, get, call } = await held();
    const claimed = async (as: string, body = {}) => (await send('/claim', body, as)).body.yours;
    expect([await claimed('ann'), await claimed('ann'), await claimed('ann', { session: 'b' })]).toEqual([
      true,
      true,
      false,
    ]);
    expect((await send('/claim', {}, 'bo')).body).toMatchObject({ yours: false, claim: { reviewer: 'ann' } });
    await call('DELETE', `/v1/reviews/${id}/claim`, undefined, { as: 'bo' });
    expect((await get('/v1/reviews', { as: 'bo' })).body.items).toMatchObject([{ claim: { reviewer: 'ann' } }]);
    await call('DELETE', `/v1/reviews/${id}/claim`, undefined, { as: 'ann' });
    expect([await claimed('bo'), await claimed('ann', { force: true }), await claimed('bo')]).toEqual([
      true,
      true,
      false,
    ]);

    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 121_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await get(`/v1/reviews/${id}`, { as: 'bo' })).body).not.toHaveProperty('claim');
    expect(await claimed('bo')).toBe(true);
  });

  test('does not stop a decision, and ends with it', async () => {
    const { send } = await held();
    await send('/claim', {});
    expect((await send('', { decision: 'reject' }, 'bo')).status).toBe(200);
    expect((await send('/claim', {})).body).toMatchObject({ yours: false, review: { reviewer: 'bo' } });
  });

  test('goes to exactly one of many who ask two servers at once', async (context) => {
    const db = await (await postgres(context)).newDatabase();
    const first = await held({ db });
    const servers = [first, await running({ db, env: KEYS })];
    const replies = await Promise.all(
      Array.from({ length: 12 }, (_, tab) =>
        servers[tab % 2]?.post(`/v1/reviews/${first.id}/claim`, { session: `${tab}` }, { as: 'ann' }),
      ),
    );
    expect(replies.map((reply) => reply?.body.yours).sort()).toEqual([...Array(11).fill(false), true]);
  }, 120_000);
});
