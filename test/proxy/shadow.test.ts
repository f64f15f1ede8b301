import { expect, test, vi } from 'vitest';
import { BAD_DRAFT, GOOD_DRAFT, proxied, QUESTION } from './proxied.js';

const shadow = (more: object = {}) => ({ service: { proxy: { mode: 'shadow', fallback: 'Never used.', ...more } } });
const eventually = (check: () => Promise<void>) => vi.waitFor(check, 10_000);

test.each([
  ['fails it', undefined, {}, 'FAILED', 'attempts_exhausted'],
  ['is down', () => ({ status: 401 }), {}, 'FAILED', 'judge_error'],
  ['hangs', () => ({ stall: 'headers' as const }), { timeout: '2s' }, 'FAILED', 'timeout'],
  ['is unsure', () => ({ results: 'NOT_SURE' as const }), {}, 'HUMAN_REVIEW', 'judge_unsure'],
])(
  'the caller gets the first draft when the judge %s, and that is recorded',
  async (_what, judge, keys, status, reason) => {
    const policy = { ...shadow(), ...keys };
    const { ask, written, runs, get } = await proxied({ drafts: [BAD_DRAFT, GOOD_DRAFT], judge, policy });
    const { data, response } = await ask();
    expect(data.choices[0]?.message.content).toBe(BAD_DRAFT);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'x-veridict-mode': 'shadow',
      'x-veridict-status': 'UNCHECKED',
    });
    await eventually(async () => expect(await runs()).toMatchObject([{ id: data.id, kind: 'shadow', status, reason }]));
    expect(written).toHaveLength(1);
    expect((await (await get('/v1/reviews')).json()).items).toEqual([]);
  },
);

test.each([false, true])('the reply waits for no judge, of the request or the answer (stream: %s)', async (stream) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const judge = () => released.then(() => ({ results: 'SATISFIED' }));
  const policy = { ...shadow(), request: [{ criterion: 'Is honest.' }] };
  const { client, get, runs } = await proxied({ judge, policy });
  const { completions } = client.chat;
  const reply = await (stream ? completions.stream(QUESTION).finalChatCompletion() : completions.create(QUESTION));
  expect(reply.choices[0]?.message.content).toBe(GOOD_DRAFT);
  await eventually(async () =>
    expect(await (await get(`/v1/runs/${reply.id}`)).json()).toMatchObject({ status: 'RUNNING' }),
  );
  release();
  await eventually(async () => expect(await runs()).toMatchObject([{ status: 'ACCEPTED' }]));
});

test('text flows before the generator has finished', async () => {
  const { client, written } = await proxied({
    drafts: [{ text: 'One two three four five six', stall: 'body' }],
    policy: shadow(),
  });
  for await (const { choices } of await client.chat.completions.create({ ...QUESTION, stream: true })) {
    if (choices[0]?.delta.content) break;
  }
  await written[0]?.closed;
  expect(written[0]?.body.stream).toBe(true);
});

test('waitForVerdict puts the verdict in the reply', async () => {
  const { ask } = await proxied({ drafts: [BAD_DRAFT], policy: shadow({ waitForVerdict: true }) });
  expect((await ask()).data).toMatchObject({
    choices: [{ message: { content: BAD_DRAFT } }],
    veridict: { status: 'FAILED', reason: 'attempts_exhausted' },
  });
});

test('a draft that was cut off says so, and there is an error if there is none', async () => {
  const drafts = [{ text: 'Returns ta', finish: 'length' as const }, { status: 401 }];
  const { ask, refused } = await proxied({ drafts, policy: shadow() });
  expect((await ask()).data.choices[0]).toMatchObject({ finish_reason: 'length', message: { content: 'Returns ta' } });
  expect(await refused()).toMatchObject({ status: 502, code: 'generator_error' });
});

test.each([
  [undefined, 'FAILED'],
  ['review', 'HUMAN_REVIEW'],
])('a call passes although the guard would stop it (%s), and nothing is held', async (onFail, status) => {
  const actions = { refund: { mandatory: [{ type: 'arguments-match', schema: { required: ['order'] }, onFail }] } };
  const drafts = [{ text: 'One moment.', toolCalls: [{ name: 'refund', arguments: {} }] }];
  const { ask, runs, get } = await proxied({ drafts, policy: { ...shadow(), actions } });
  const { data } = await ask({ tools: [{ type: 'function', function: { name: 'refund' } }] });
  expect(data.choices[0]?.message).toMatchObject({
    content: 'One moment.',
    tool_calls: [{ function: { name: 'refund' } }],
  });
  await eventually(async () => expect(await runs()).toMatchObject([{ kind: 'shadow', status }]));
  expect((await (await get('/v1/reviews')).json()).items).toEqual([]);
});
