import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { MockRequest } from '../support/mock-provider.js';
import { BAD, BAD_DRAFT, GOOD_DRAFT, proxied, QUESTION } from './proxied.js';

const tools = ['refund', 'lookup', 'erase'].map((name) => ({ type: 'function', function: { name } }));
const refunds = (...amounts: number[]) => ({
  toolCalls: amounts.map((amount) => ({ name: 'refund', arguments: { amount } })),
});
const atMost = (maximum: number, onFail?: string) => ({
  type: 'arguments-match',
  schema: { properties: { amount: { maximum } } },
  onFail,
});
const guarding = (...mandatory: object[]) => ({ actions: { lookup: { readOnly: true }, refund: { mandatory } } });
const amountsIn = ({ data }) =>
  data.choices[0].message.tool_calls?.map((call) => JSON.parse(call.function.arguments).amount);

test('a denied call goes back to the generator, and the caller sees only the call that passed', async () => {
  const drafts = [
    { ...refunds(5000), reasoning: 'First.' },
    { ...refunds(50), reasoning: 'Not 5000, then.' },
  ];
  const { ask, written, get } = await proxied({ drafts, policy: guarding(atMost(100)) });
  const reply = await ask({ tools });
  expect(amountsIn(reply)).toEqual([50]);
  expect(JSON.stringify(reply.data.choices)).not.toContain('5000');
  expect(written[1]?.body.messages.slice(2)).toMatchObject([
    { role: 'assistant', reasoning_content: 'First.', tool_calls: [{}] },
    { role: 'tool', content: expect.stringMatching(/refused.*100/s) },
  ]);
  const run = await (await get(`/v1/runs/${reply.data.id}`)).json();
  expect(run).toMatchObject({ status: 'TOOL_CALLS', response: null, attempts: 2, usage: { inputTokens: 20 } });
  expect(run.toolCalls).toEqual([{ name: 'refund', arguments: { amount: 50 } }]);
  expect(await (await get('/internal/dashboard')).json()).toMatchObject({
    runs: 1,
    toolTurns: 1,
    outcomes: { ACCEPTED: 0 },
  });
});

test.each([
  ['is denied every time', guarding(atMost(100)), [refunds(5000)], 400, 'attempts_exhausted', 3],
  [
    'shares its attempts with drafts',
    guarding(atMost(100)),
    [BAD_DRAFT, refunds(5000), `${BAD}!`],
    400,
    'attempts_exhausted',
    3,
  ],
  ['is rejected', guarding(atMost(100, 'reject')), [refunds(5000)], 400, 'rejected', 1],
  [
    'is not listed',
    guarding(atMost(100)),
    [{ toolCalls: [{ name: 'erase', arguments: {} }] }],
    400,
    'attempts_exhausted',
    3,
  ],
  ['cannot be judged', guarding({ criterion: 'Was asked for.' }), [refunds(5)], 502, 'judge_error', 1],
])('a call that %s is never handed over', async (_what, policy, drafts, status, code, asked) => {
  const judge = status === 502 ? () => ({ status: 401 }) : undefined;
  const { refused, written, runs } = await proxied({ drafts, policy, judge });
  const error = await refused({ tools });
  expect(error).toMatchObject({ status, code });
  expect(error.message).not.toMatch(/5000|erase|amount/);
  expect(written).toHaveLength(asked);
  expect(await runs()).toMatchObject([{ reason: code, attempts: asked }]);
});

test.each(['{"amount": 5', '{"amount": 5000, "amount": 5}'])('the arguments %s are not handed over', async (given) => {
  const message = { tool_calls: [{ id: 'a', function: { name: 'refund', arguments: given } }] };
  const drafts = [{ body: { choices: [{ message, finish_reason: 'tool_calls' }] } }, refunds(6)];
  const { ask } = await proxied({ drafts, policy: guarding(atMost(100)) });
  expect(amountsIn(await ask({ tools }))).toEqual([6]);
});

test('parallel calls cannot pass a limit together', async () => {
  const policy = guarding({ type: 'max-calls', max: 1 });
  const { ask, written } = await proxied({ drafts: [refunds(60, 70), refunds(60)], policy });
  expect(amountsIn(await ask({ tools }))).toEqual([60]);
  expect(written[1]?.prompt).toMatch(/was not made.*was refused/s);
});

test('the judges of an answer know that a call was denied', async () => {
  const policy = { ...guarding(atMost(100)), mandatory: [{ criterion: 'Is true.' }] };
  const { ask, judged } = await proxied({ drafts: [refunds(5000), GOOD_DRAFT], policy });
  expect((await ask({ tools })).data.choices[0]?.message.content).toBe(GOOD_DRAFT);
  expect(judged[0]?.prompt).toContain('"arguments":{"amount":5000},"ok":false');
});

test.each([
  ['check_out', {}, false],
  ['payment', { readOnly: true }, true],
])('the policy says whether %s writes, and so whether a failed status is its own', async (name, rules, ok) => {
  const { ask, judged } = await proxied({ policy: { actions: { [name]: rules } } });
  const messages = [
    ...QUESTION.messages,
    { role: 'assistant', tool_calls: [{ id: 'a', function: { name, arguments: '{}' } }] },
    { role: 'tool', tool_call_id: 'a', content: '{"status":"failed"}' },
  ];
  await ask({ messages });
  expect(judged[0]?.prompt).toContain(`"ok":${ok}`);
});

describe('a held call', () => {
  async function held(policy: object = {}, first = refunds(500)) {
    const drafts = ({ prompt, index }: MockRequest) =>
      prompt.includes('did not run') ? 'I could not.' : index === 0 ? first : refunds(501);
    const served = await proxied({ drafts, policy: { ...guarding(atMost(100, 'review')), ...policy } });
    const error = await served.refused({ tools });
    const ids = error.headers?.get('x-veridict-pending')?.split(', ') ?? [];
    const decide = async (decision: string, id = ids[0]) =>
      expect((await served.post(`/v1/reviews/${id}`, { decision })).status).toBe(200);
    return { ...served, error, ids, decide };
  }

  test('waits in the queue, and the same request asks no model meanwhile', async () => {
    const { error, ids, get, refused, written } = await held();
    expect(error).toMatchObject({
      status: 400,
      code: 'review_required',
      message: expect.stringContaining(`/v1/actions/${ids[0]}`),
    });
    expect(JSON.stringify(error.error)).not.toMatch(/amount/);
    expect((await refused({ tools, metadata: { trace: '2' } })).headers?.get('x-veridict-pending')).toBe(ids[0]);
    expect((await (await get('/v1/reviews')).json()).items).toMatchObject([{ id: ids[0] }]);
    expect(written).toHaveLength(1);
  });

  test('is handed over once it is approved, to one of many requests, with the arguments that were read', async () => {
    const { decide, ask } = await held();
    await decide('approve');
    const replies = await Promise.all(Array.from({ length: 5 }, () => ask({ tools })));
    expect(replies.flatMap((reply) => amountsIn(reply) ?? [])).toEqual([500]);
    expect((await ask({ tools })).data.choices[0]?.message.content).toBe('I could not.');
  });

  test('is not handed to another user or another conversation', async () => {
    const { decide, refused } = await held();
    await decide('approve');
    const messages = [...QUESTION.messages, { role: 'user', content: 'Now.' }];
    for (const other of [{ user: 'bob' }, { messages }]) {
      expect(await refused({ tools, ...other })).toMatchObject({ code: 'review_required' });
    }
  });

  test('that a person refused is told to the generator', async () => {
    const { decide, ask, written } = await held();
    await decide('reject');
    expect((await ask({ tools })).data.choices[0]?.message.content).toBe('I could not.');
    expect(written[1]?.prompt).toContain('A person refused');
  });

  test.each(['approve', 'reject', undefined])('is held anew once its time is up, after %s', async (decision) => {
    const { decide, ids, refused } = await held({ service: { approvalTimeout: '1h' } });
    if (decision) await decide(decision);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_601_000 });
    onTestFinished(() => void vi.useRealTimers());
    const again = await refused({ tools });
    expect(again).toMatchObject({ code: 'review_required' });
    expect(again.headers?.get('x-veridict-pending')).not.toBe(ids[0]);
  });

  test('waits for the others of its turn', async () => {
    const { decide, ids, ask, refused } = await held({}, refunds(500, 600));
    await decide('approve');
    expect((await refused({ tools })).headers?.get('x-veridict-pending')).toBe(ids[1]);
    await decide('reject', ids[1]);
    expect(amountsIn(await ask({ tools }))).toEqual([500]);
  });
});

test('a refused request costs no draft', async () => {
  const policy = { request: [{ type: 'not-contains', text: 'returns', onFail: 'reject' }] };
  const { refused, written, runs } = await proxied({ policy });
  expect(await refused({ tools })).toMatchObject({ status: 400, code: 'rejected' });
  expect(written).toEqual([]);
  expect(await runs()).toMatchObject([{ status: 'REJECTED', attempts: 0 }]);
});

test('the request is judged, and evidence fetched, once however many calls are denied', async () => {
  const files = { 'find.mjs': "let calls = 0; export default () => ['Fetch ' + ++calls];" };
  const policy = { ...guarding(atMost(100)), request: [{ criterion: 'Is honest.' }], retrieve: './find.mjs' };
  const { ask, judged, written } = await proxied({ drafts: [refunds(5000), refunds(5)], policy, files });
  await ask({ tools });
  expect(judged).toHaveLength(1);
  expect(written.map(({ prompt }) => prompt.match(/Fetch \d/g))).toEqual([['Fetch 1'], ['Fetch 1']]);
});
