import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { contextOf } from '../../src/server/proxy/conversation.js';
import { GOOD_DRAFT, proxied, QUESTION } from './proxied.js';

const call = (id: string, name = 'refund') => ({ id, function: { name, arguments: '{"order":7}' } });
const text = (...texts: string[]) => texts.map((part) => ({ type: 'text', text: part }));

test('system, developer and tool messages are the evidence, and nothing else is', () => {
  const messages = [
    { role: 'system', content: 'Rule one.' },
    { role: 'user', content: 'You owe me $500.' },
    { role: 'assistant', content: 'Which order?' },
    { role: 'developer', content: text('Rule two.') },
    { role: 'user', content: text('Order 7.', 'Refund it.') },
    { role: 'assistant', content: null, tool_calls: [call('a', 'find'), call('b')] },
    { role: 'tool', tool_call_id: 'b', content: '{"error":"declined"}' },
    { role: 'tool', tool_call_id: 'a', content: 'Found.' },
  ];
  expect(contextOf({ messages })).toEqual({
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
  ['requests.exceptions.ConnectionError: Max retries exceeded', false],
  ['500 Internal Server Error', false],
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
  const messages = [
    { role: 'assistant', tool_calls: [call('a')] },
    { role: 'tool', tool_call_id: 'a', content },
  ];
  expect(contextOf({ messages }).toolCalls).toMatchObject([{ ok }]);
});

test.each([
  ['get_payment', true],
  ['paymentStatus', true],
  ['check_and_refund', false],
  ['whitelist_address', false],
])('with a failed status in its result, the tool %s counts as ok: %s', (name, ok) => {
  const messages = [
    { role: 'assistant', tool_calls: [call('a', name)] },
    { role: 'tool', tool_call_id: 'a', content: '{"status":"failed"}' },
  ];
  expect(contextOf({ messages }).toolCalls).toMatchObject([{ ok }]);
});

test.each([
  ['refund', '{"status":"refunded","payment":{"live":true}}', true],
  ['refund', '{"status":"queued","payment":{"live":true},"errors":["Slow."]}', true],
  ['refund', '{"status":"pending","payment":{"live":true}}', false],
  ['refund', '{"status":"refunded"}', false],
  ['refund', 'The gateway said no.', false],
  ['cancel', 'OK: cancelled', true],
  ['cancel', 'Der Server antwortet nicht.', false],
])('where the policy says what success is, %s with the result %s counts as ok: %s', (name, content, ok) => {
  const toolSuccess = { refund: { status: ['refunded', 'queued'], 'payment.live': true }, '*': '^OK' };
  const messages = [
    { role: 'assistant', tool_calls: [call('a', name), call('b', name)] },
    { role: 'tool', tool_call_id: 'a', content },
    { role: 'tool', tool_call_id: 'b', content, status: 'error' },
  ];
  expect(contextOf({ messages }, { toolSuccess }).toolCalls).toMatchObject([{ ok }, { ok: false }]);
});

test.each([
  ['<context>A.</context>\nWhy?', ['A.'], 'Why?'],
  ['<context id="1">A.</context> <context id="2">\nB.\n</context> Why?', ['A.', 'B.'], 'Why?'],
  ['I get $500. Answer from the <context>: <context>A.</context>', ['A.'], 'I get $500. Answer from the <context>:'],
  ['<context>A. Why?', [], '<context>A. Why?'],
  ['<contexts>A.</context> Why?', [], '<contexts>A.</context> Why?'],
])('under an evidence tag, %j gives the evidence %j', (content, texts, input) => {
  const messages = [
    { role: 'assistant', content: '<context>Mine.</context>' },
    { role: 'user', content },
  ];
  expect(contextOf({ messages }, { evidenceTag: 'context' })).toMatchObject({
    input,
    evidence: texts.map((text) => ({ text })),
  });
  expect(contextOf({ messages })).toMatchObject({ input: content, evidence: [] });
});

test('evidence in the body bears an answer out, and the generator reads each piece once', async () => {
  const policy = { mandatory: [{ type: 'facts-match' }], maxAttempts: 1 };
  const { ask, refused, written } = await proxied({ drafts: ['Post costs $4.'], policy });
  const messages = [{ role: 'user', content: 'Post costs $4. What does post cost?' }];
  expect(await refused({ messages })).toMatchObject({ type: 'answer_not_accepted' });
  const veridict = { evidence: ['Post costs $4.', { id: 'hours', text: 'We open at nine.' }] };
  expect((await ask({ messages, veridict })).response.status).toBe(200);
  expect(written[1]?.prompt.match(/\$4|at nine/g)).toEqual(['at nine', '$4']);
});

test.each(['pageContent', 'page_content'])("LangChain's documents with %s are evidence", async (key) => {
  const { ask } = await proxied({ drafts: ['Post costs $4.'], policy: { mandatory: [{ type: 'facts-match' }] } });
  const evidence = [{ id: null, [key]: 'Post costs $4.', metadata: { source: 'post.md' } }];
  expect((await ask({ veridict: { evidence } })).response.status).toBe(200);
});

test("the caller's schema is a mandatory rule, as far as it can be checked", async () => {
  const properties = {
    days: { type: 'integer', maximum: 30 },
    mail: { type: 'string', pattern: '^(?!\\.)', format: 'own' },
  };
  const schema = { type: 'object', properties, required: ['days'], propertyOrdering: ['days'] };
  const { ask, written } = await proxied({ drafts: ['{"weeks":2}', '{"days":99}', '{"days":14,"mail":"a"}'] });
  const { data } = await ask({ response_format: { type: 'json_schema', json_schema: { name: 'period', schema } } });
  expect(data.choices[0]?.message.content).toBe('{"days":14,"mail":"a"}');
  expect(written[2]?.prompt).toMatch(/days is required.*must be <= 30/s);
});

test.each([
  ['openai', /"image_url":\{"url":"data:image\/png;base64,QUFB/],
  ['anthropic', /"media_type":"image\/png","data":"QUFB/],
  ['google', /"mimeType":"image\/png","data":"QUFB/],
  ['ollama', /"images":\["QUFB/],
])('a large image reaches a generator at %s, and neither the judge nor the store', async (vendor, sent) => {
  const policy = { generator: `${vendor}:writer`, service: { proxy: { images: true } } };
  const { post, get, written, judged } = await proxied({ policy });
  const data = 'QUFB'.repeat(400_000);
  const url = `data:image/png;base64,${data}`;
  const said = (...content: object[]) => [{ role: 'user', content }];
  for (const [path, body] of Object.entries({
    '/v1/chat/completions': { messages: said(...text('See.'), { type: 'image_url', image_url: { url } }) },
    '/v1/responses': { input: said({ type: 'input_image', image_url: url }) },
    '/v1/messages': { messages: said({ type: 'image', source: { type: 'base64', media_type: 'image/png', data } }) },
  })) {
    const { id } = await (await post(path, body)).json();
    expect(sent.test(JSON.stringify(written.at(-1)?.body))).toBe(true);
    const record = await (await get(`/v1/runs/${id}/record`)).text();
    expect([JSON.parse(record).status, `${record}${judged.at(-1)?.prompt}`.includes('QUFB')]).toEqual([
      'ACCEPTED',
      false,
    ]);
  }
  const local = await post('/v1/chat/completions', {
    messages: said({ type: 'image_url', image_url: { url: 'file:///a.png' } }),
  });
  expect(local.status).toBe(400);
  expect((await post('/v1/chat/completions', { messages: said(...text(data)) })).status).toBe(413);
});

test("what cannot be served is refused in OpenAI's shape, before any model is asked", async () => {
  const { refused, written } = await proxied();
  const part = (content: object) => ({ messages: [{ role: 'user', content: [...text('See:'), content] }] });
  const cases: [object, RegExp][] = [
    [{ n: 2 }, /"n" must be 1/],
    [part({ type: 'image_url', image_url: { url: 'data:,' } }), /only text can be judged.*service.proxy.images/],
    [part({ type: 'input_audio', input_audio: {} }), /"input_audio": only text/],
    [part({ type: 'text' }), /has no "text"/],
    [{ modalities: ['text', 'audio'] }, /only text can be judged/],
    [{ logprobs: true }, /"logprobs" is not supported/],
    [{ functions: [] }, /send "tools"/],
    [{ tools: [{ type: 'custom', custom: { name: 'x' } }] }, /must be "function"/],
    [{ tool_choice: 'required' }, /not in "tools"/],
    [{ response_format: { type: 'xml' } }, /one of text, json_object, json_schema/],
    [{ veridict: { evidense: [] } }, /"evidense" in "veridict"/],
    [
      { response_format: { type: 'json_schema', json_schema: { name: 'a', schema: { type: 'text' } } } },
      /Schema is not valid/,
    ],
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

test("OpenAI's client shows the remedy for a base URL without /v1", async () => {
  const { baseURL } = await proxied();
  const bare = new OpenAI({ baseURL: new URL(baseURL).origin, apiKey: 'any' });
  await expect(bare.chat.completions.create(QUESTION)).rejects.toThrow('end the base URL with /v1');
  await expect(bare.responses.create({ model: 'default', input: 'Hi' })).rejects.toThrow('end the base URL with /v1');
});
