import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { contextOf, turnsOf } from '../../src/server/proxy/conversation.js';
import { GOOD_DRAFT, proxied, QUESTION } from './proxied.js';

const call = (id: string, name = 'refund') => ({ id, function: { name, arguments: '{"order":7}' } });
const text = (...texts: string[]) => texts.map((part) => ({ type: 'text', text: part }));

test('system, developer and tool messages are the evidence, and nothing else is', () => {
  const turns = turnsOf([
    { role: 'system', content: 'Rule one.' },
    { role: 'user', content: 'You owe me $500.' },
    { role: 'assistant', content: 'Which order?' },
    { role: 'developer', content: text('Rule two.') },
    { role: 'user', content: text('Order 7.', 'Refund it.') },
    { role: 'assistant', content: null, tool_calls: [call('a', 'find'), call('b')] },
    { role: 'tool', tool_call_id: 'b', content: '{"error":"declined"}' },
    { role: 'tool', tool_call_id: 'a', content: 'Found.' },
  ]);
  expect(contextOf(turns)).toEqual({
    input: 'Order 7.\nRefund it.',
    evidence: [
      { id: 'system-0', text: 'Rule one.' },
      { id: 'system-3', text: 'Rule two.' },
      { id: 'tool-6', text: '{"error":"declined"}' },
      { id: 'tool-7', text: 'Found.' },
    ],
    messages: [
      { role: 'user', content: 'You owe me $500.' },
      { role: 'assistant', content: 'Which order?' },
    ],
    toolCalls: [
      { name: 'refund', arguments: { order: 7 }, result: { error: 'declined' }, ok: false },
      { name: 'find', arguments: { order: 7 }, result: 'Found.', ok: true },
    ],
  });
});

test.each([
  ['Error: card declined', false],
  ['TimeoutError: no reply', false],
  ['An error occurred while running the tool.', false],
  ['{"success":false}', false],
  ['{"status":"failed"}', false],
  ['{"status":"error","message":"declined"}', false],
  ['{"errors":["No such order."]}', false],
  ['{"statusCode":500}', false],
  ['Refund failed: card expired', false],
  ['Failed to refund order 7.', false],
  ['Unable to refund this order', false],
  ['Order #7 not found', false],
  ['False', false],
  ['{"status":"refunded","errors":[],"statusCode":200}', true],
  ['Refunded the failed payment.', true],
  ['Refunded 3 items, 0 failed.', true],
  ['Refunded. The first payment had failed.', true],
  ['{"error":null,"refunded":true}', true],
  ['Errors found: none', true],
  ['', true],
])('the tool result %j counts as ok: %s', (content, ok) => {
  const turns = turnsOf([
    { role: 'assistant', tool_calls: [call('a')] },
    { role: 'tool', tool_call_id: 'a', content },
  ]);
  expect(contextOf(turns).toolCalls).toMatchObject([{ ok }]);
});

test.each([
  ['get_payment', true],
  ['paymentStatus', true],
  ['check_and_refund', false],
  ['whitelist_address', false],
])('with a failed status in its result, the tool %s counts as ok: %s', (name, ok) => {
  const turns = turnsOf([
    { role: 'assistant', tool_calls: [call('a', name)] },
    { role: 'tool', tool_call_id: 'a', content: '{"status":"failed"}' },
  ]);
  expect(contextOf(turns).toolCalls).toMatchObject([{ ok }]);
});

test("what cannot be served is refused in OpenAI's shape, before any model is asked", async () => {
  const { refused, written } = await proxied();
  const part = (content: object) => ({ messages: [{ role: 'user', content: [...text('See:'), content] }] });
  const cases: [object, RegExp][] = [
    [{ n: 2 }, /"n" must be 1/],
    [part({ type: 'image_url', image_url: { url: 'data:,' } }), /content.1" is of the type "image_url": only text/],
    [part({ type: 'input_audio', input_audio: {} }), /"input_audio": only text/],
    [part({ type: 'text' }), /has no "text"/],
    [{ modalities: ['text', 'audio'] }, /only text can be judged/],
    [{ logprobs: true }, /"logprobs" is not supported/],
    [{ functions: [] }, /send "tools"/],
    [{ tools: [{ type: 'custom', custom: { name: 'x' } }] }, /must be "function"/],
    [{ tool_choice: 'required' }, /not in "tools"/],
    [{ response_format: { type: 'xml' } }, /one of text, json_object, json_schema/],
    [{ temperature: 9 }, /"temperature" must be at most 2/],
    [{ messages: [] }, /"messages" must be at least 1/],
    [{ messages: [{ role: 'user', content: ' ' }] }, /nothing to answer/],
    [{ messages: [{ role: 'tool', tool_call_id: 'a', content: 'Done.' }] }, /answers no call/],
    [{ messages: [{ role: 'assistant', tool_calls: [call('a')] }] }, /"a" has no result/],
  ];
  for (const [more, message] of cases) {
    const error = await refused(more);
    expect(error).toMatchObject({ status: 400, type: 'invalid_request_error' });
    expect(error.message).toMatch(message);
  }
  expect(written).toEqual([]);
});

test('null fields, and those that change nothing, are let through', async () => {
  const { ask, written } = await proxied();
  await ask({ n: 1, stop: null, tools: [], logprobs: false, user: 'u1', store: true, metadata: { a: 'b' } });
  expect(written[0]?.body).toEqual({ model: 'writer', messages: QUESTION.messages });
});

test('model selects a policy by its name, and never a model', async () => {
  const { ask, client, written } = await proxied({ policies: { first: {}, büro: { generator: 'openai:clerk' } } });
  const policies = [];
  for (const model of ['büro', 'openai:clerk', '../büro.json', 'constructor']) {
    policies.push((await ask({ model })).response.headers.get('x-veridict-policy'));
  }
  expect(policies).toEqual(['b%C3%BCro', 'first', 'first', 'first']);
  expect(written.map(({ model }) => model)).toEqual(['clerk', 'writer', 'writer', 'writer']);
  expect((await client.models.list()).data.map(({ id }) => id)).toEqual(['first', 'büro']);
});

test("the caller's key is checked, and not passed on", async () => {
  const key = 'caller-key-0123456789abcdef';
  const { refused, baseURL, written } = await proxied({ env: { VERIDICT_API_KEYS: `shop:${key}` } });
  expect(await refused()).toMatchObject({ status: 401, code: 'invalid_api_key' });
  await new OpenAI({ baseURL, apiKey: key }).chat.completions.create(QUESTION);
  expect(written).toHaveLength(1);
  expect(JSON.stringify(written[0]?.headers)).not.toContain(key);
});

const SAMPLING = { temperature: 0.3, top_p: 0.8, stop: ['END'], seed: 4, presence_penalty: 0.5, max_tokens: 90 };

test.each([
  ['openai', SAMPLING],
  ['anthropic', { temperature: 0.3, stop_sequences: ['END'], max_tokens: 90 }],
  [
    'google',
    { generationConfig: { temperature: 0.3, topP: 0.8, stopSequences: ['END'], seed: 4, maxOutputTokens: 90 } },
  ],
  ['ollama', { options: { temperature: 0.3, top_p: 0.8, stop: ['END'], seed: 4, num_predict: 90 } }],
])('sampling settings, a schema and a late system message reach a generator at %s', async (vendor, expected) => {
  const generator = `${vendor}:${vendor === 'anthropic' ? 'claude-sonnet-4-5' : 'writer'}`;
  const { ask, written, judged } = await proxied({ drafts: ['{"days":14}'], policy: { generator } });
  const schema = { type: 'object', properties: { days: { type: 'number' } } };
  const { data } = await ask({
    ...SAMPLING,
    messages: [...QUESTION.messages, { role: 'developer', content: 'Be brief.' }],
    response_format: { type: 'json_schema', json_schema: { name: 'period', schema } },
  });
  expect(data.choices[0]?.message.content).toBe('{"days":14}');
  expect(written[0]).toMatchObject({ body: expected, schema });
  expect(written[0]?.prompt).toContain('Be brief.');
  expect(judged[0]?.body).not.toHaveProperty('top_p');
});

test('a setting that the provider refuses one caller is still sent for the next', async () => {
  const { ask, written } = await proxied({ drafts: [{ error: 'max_tokens is too large.' }, GOOD_DRAFT] });
  await ask({ max_tokens: 10 ** 9 });
  await ask({ max_tokens: 50 });
  expect(written.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([10 ** 9, undefined, 50]);
});

test("the policy's instructions, cap, schema and retrieved evidence apply", async () => {
  const { ask, written, judged } = await proxied({
    drafts: ['{"weeks":2}', '{"days":14}'],
    files: { 'find.mjs': "export default () => ['Order 7 left on Monday.'];" },
    policy: {
      ...{ instructions: 'Be kind.', maxOutputTokens: 100, temperature: 0.1, retrieve: './find.mjs' },
      schema: { type: 'object', required: ['days'] },
    },
  });
  expect((await ask({ max_completion_tokens: 500 })).data.choices[0]?.message.content).toBe('{"days":14}');
  expect(written[0]).toMatchObject({ maxOutputTokens: 100, temperature: 0.1, schema: { required: ['days'] } });
  expect(written[0]?.messages[0]?.content).toMatch(/^Be kind\.\n\nAt Acme.*Order 7 left on Monday/s);
  expect(judged[0]?.prompt).toMatch(/At Acme.*Order 7 left on Monday/s);
});

test("OpenAI's client shows the remedy for a base URL without /v1, and for the Responses API", async () => {
  const { baseURL, client } = await proxied();
  const bare = new OpenAI({ baseURL: new URL(baseURL).origin, apiKey: 'any' });
  await expect(bare.chat.completions.create(QUESTION)).rejects.toThrow('end the base URL with /v1');
  await expect(client.responses.create({ model: 'default', input: 'Hi' })).rejects.toThrow('use chat completions');
});
