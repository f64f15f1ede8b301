import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import { generateText, jsonSchema, stepCountIs, streamText, tool } from 'ai';
import { describe, expect, test } from 'vitest';
import { BAD, BAD_DRAFT, GOOD_DRAFT, proxied } from './proxied.js';

const FACT = 'At Acme, returns take 14 days.';
const ASKED = 'How long do returns take?';
const parameters = { type: 'object', properties: { order: { type: 'number' } } } as const;
const CALLS = { text: BAD_DRAFT, toolCalls: [{ name: 'refund', arguments: { order: 7 } }] };
const SAW_THE_CALL = '{"name":"refund","arguments":{"order":7},"ok":true,"result":"Paid 7."}';
const FALLBACK = { maxAttempts: 1, service: { proxy: { fallback: 'Please write to support.' } } };

describe.each([false, true])("OpenAI's client on the Responses API (stream: %s)", (stream) => {
  const tools = [{ type: 'function', name: 'refund', parameters, strict: false }] as const;
  async function setUp(setup?: Parameters<typeof proxied>[0]) {
    const served = await proxied(setup);
    const { responses } = served.client;
    const respond = (more: object = {}) => {
      const body = { model: 'gpt-4o', instructions: FACT, input: ASKED, ...more };
      return stream ? responses.stream(body).finalResponse() : responses.create(body);
    };
    return { ...served, respond };
  }

  test('gets the revised answer, with the instructions as evidence', async () => {
    const { respond, judged, get } = await setUp({ drafts: [BAD_DRAFT, GOOD_DRAFT] });
    const response = await respond({ metadata: { ticket: '7' }, user: 'ann' });
    expect(response).toMatchObject({ output_text: GOOD_DRAFT, status: 'completed', usage: { total_tokens: 60 } });
    expect(JSON.stringify(response)).not.toContain(BAD);
    expect(judged[0]?.prompt).toContain(FACT);
    const { request } = await (await get(`/v1/runs/${response.id}/record`)).json();
    expect(request).toMatchObject({ input: ASKED, metadata: { ticket: '7', user: 'ann' } });
  });

  test.each(['sends the items again', 'names the response before'])('runs a tool, and %s', async (how) => {
    const { respond, judged, written } = await setUp({ drafts: [{ ...CALLS, reasoning: 'Hm.' }, GOOD_DRAFT] });
    const first = await respond({ tools });
    const call = first.output.find(({ type }) => type === 'function_call');
    expect(call).toMatchObject({ name: 'refund', arguments: '{"order":7}' });
    expect(JSON.stringify(first)).not.toContain(BAD);
    const result = { type: 'function_call_output', call_id: call.call_id, output: 'Paid 7.' };
    const next = how.startsWith('sends')
      ? { input: [{ role: 'user', content: ASKED }, ...first.output, result] }
      : { input: [result], previous_response_id: first.id };
    expect((await respond({ tools, ...next })).output_text).toBe(GOOD_DRAFT);
    expect(judged[0]?.prompt).toContain(SAW_THE_CALL);
    expect(written[1]?.body.messages).toMatchObject([
      {},
      { content: ASKED },
      { reasoning_content: 'Hm.' },
      { role: 'tool' },
    ]);
  });

  test('gets an error for an unaccepted answer, or the fallback', async () => {
    const { respond } = await setUp({ drafts: [BAD_DRAFT], policies: { strict: { maxAttempts: 1 }, kind: FALLBACK } });
    await expect(respond()).rejects.toMatchObject({ status: 400, type: 'answer_not_accepted' });
    expect((await respond({ model: 'kind' })).output_text).toBe('Please write to support.');
    const { output } = await respond({ model: 'kind', text: { format: { type: 'json_object' } } });
    expect(output).toMatchObject([{ content: [{ type: 'refusal', refusal: 'Please write to support.' }] }]);
  });
});

test('a response is recalled only for its own caller, and not if it said store: false', async () => {
  const [shop, other] = ['shop-key-0123456789abcdef', 'other-key-0123456789abcdef'];
  const { post } = await proxied({ env: { VERIDICT_API_KEYS: `shop:${shop},other:${other}` } });
  const respond = (key: string, body: object) =>
    post('/v1/responses', { input: ASKED, ...body }, { authorization: `Bearer ${key}` });
  const [kept, forgotten] = [
    await (await respond(shop, {})).json(),
    await (await respond(shop, { store: false })).json(),
  ];
  expect((await respond(shop, { previous_response_id: kept.id })).status).toBe(200);
  for (const [key, id] of [
    [other, kept.id],
    [shop, forgotten.id],
  ]) {
    const { error } = await (await respond(key, { previous_response_id: id })).json();
    expect(error.message).toMatch(/send the whole conversation/);
  }
});

describe.each([false, true])("Anthropic's client (stream: %s)", (stream) => {
  const tools = [{ name: 'refund', input_schema: parameters }];
  async function setUp(setup?: Parameters<typeof proxied>[0], apiKey = 'any') {
    const served = await proxied(setup);
    const { messages } = new Anthropic({ baseURL: new URL(served.baseURL).origin, apiKey });
    const send = (more: object = {}) => {
      const body = {
        model: 'claude',
        max_tokens: 99,
        system: FACT,
        messages: [{ role: 'user', content: ASKED }],
        ...more,
      };
      return stream ? messages.stream(body).finalMessage() : messages.create(body);
    };
    return { ...served, send };
  }

  test('gets the revised answer, with the system prompt and documents as evidence', async () => {
    const { send, written, get } = await setUp({ drafts: [BAD_DRAFT, GOOD_DRAFT] });
    const document = { type: 'document', source: { type: 'text', media_type: 'text/plain', data: 'Post is free.' } };
    const messages = [{ role: 'user', content: [document, { type: 'text', text: ASKED }] }];
    const message = await send({ messages, metadata: { user_id: 'ann' } });
    expect(message).toMatchObject({
      content: [{ type: 'text', text: GOOD_DRAFT }],
      stop_reason: 'end_turn',
      usage: { input_tokens: 40, output_tokens: 20 },
    });
    expect(written[0]).toMatchObject({ maxOutputTokens: 99, prompt: expect.stringContaining('Post is free.') });
    const { request } = await (await get(`/v1/runs/${message.id}/record`)).json();
    const evidence = [{ text: FACT }, { text: 'Post is free.' }];
    expect(request).toMatchObject({ input: ASKED, evidence, metadata: { user: 'ann' } });
  });

  test.each([false, true])('runs a tool, whose result has is_error: %s', async (is_error) => {
    const { send, judged, written } = await setUp({ drafts: [{ ...CALLS, reasoning: 'Hm.' }, GOOD_DRAFT] });
    const { content, stop_reason } = await send({ tools, tool_choice: { type: 'any' } });
    expect([stop_reason, content.at(-1)]).toMatchObject([
      'tool_use',
      { type: 'tool_use', name: 'refund', input: { order: 7 } },
    ]);
    expect(JSON.stringify(content)).not.toContain(BAD);
    const result = {
      type: 'tool_result',
      tool_use_id: content.at(-1).id,
      content: [{ type: 'text', text: 'Paid 7.' }],
      is_error,
    };
    const messages = [
      { role: 'user', content: ASKED },
      { role: 'assistant', content },
      { role: 'user', content: [result] },
    ];
    expect((await send({ tools, messages })).content).toMatchObject([{ text: GOOD_DRAFT }]);
    expect(judged[0]?.prompt).toContain(SAW_THE_CALL.replace('true', String(!is_error)));
    expect(written.map(({ body }) => body.tool_choice)).toEqual(['required', undefined]);
    expect(written[1]?.body.messages[2]).toMatchObject({ reasoning_content: 'Hm.' });
  });

  test("gets errors in Anthropic's shape, and sends its key in its own header", async () => {
    const key = 'caller-key-0123456789abcdef';
    const setup = { drafts: [BAD_DRAFT], policy: { maxAttempts: 1 }, env: { VERIDICT_API_KEYS: `shop:${key}` } };
    const error = { type: 'error', error: { type: 'answer_not_accepted', code: 'attempts_exhausted' } };
    await expect((await setUp(setup, key)).send()).rejects.toMatchObject({ status: 400, error });
    await expect((await setUp(setup)).send()).rejects.toMatchObject({
      status: 401,
      error: { error: { type: 'authentication_error' } },
    });
  });
});

test.each([
  ['Responses', (baseURL: string) => createOpenAI({ baseURL, apiKey: 'any' })('gpt-4o')],
  ['Messages', (baseURL: string) => createAnthropic({ baseURL, apiKey: 'any' })('claude-sonnet-4-5')],
])("the AI SDK's provider for the %s API holds a conversation with tools", async (_api, connect) => {
  const { baseURL, written } = await proxied({ drafts: [CALLS, GOOD_DRAFT, CALLS, 'Paid.'] });
  const tools = { refund: tool({ inputSchema: jsonSchema(parameters), execute: async () => 'Paid 7.' }) };
  const settings = { model: connect(baseURL), tools, stopWhen: stepCountIs(3) };
  const asked = { role: 'user', content: ASKED } as const;
  const first = await generateText({ ...settings, messages: [asked] });
  expect(first.text).toBe(GOOD_DRAFT);
  const second = streamText({ ...settings, messages: [asked, ...first.response.messages, asked] });
  expect(await second.text).toBe('Paid.');
  expect(written[3]?.prompt).toContain(GOOD_DRAFT);
});

test('both clients list and retrieve the policies as models', async () => {
  const { client, baseURL } = await proxied({ policies: { first: {}, büro: {} } });
  const anthropic = new Anthropic({ baseURL: new URL(baseURL).origin, apiKey: 'any' });
  for (const { models } of [client, anthropic]) {
    const names = [];
    for await (const { id } of models.list()) names.push(id);
    expect(names).toEqual(['first', 'büro']);
    expect([(await models.retrieve('büro')).id, (await models.retrieve('org/gpt-4o')).id]).toEqual(['büro', 'first']);
  }
});

test.each([
  ['/v1/responses', {}, /"input" must be text, or a list/],
  ['/v1/responses', { input: ASKED, tools: [{ type: 'web_search' }] }, /must be "function"/],
  ['/v1/responses', { input: ASKED, conversation: 'conv_1' }, /"conversation" is not supported/],
  ['/v1/responses', { input: [{ type: 'web_search_call' }] }, /"web_search_call" cannot be read/],
  ['/v1/responses', { input: [{ role: 'user', content: [{ type: 'input_file' }] }] }, /"input_file": only text/],
  ['/v1/responses', { input: [{ type: 'item_reference', id: 'msg_1' }] }, /no longer has/],
  ['/v1/responses', { input: [{ type: 'function_call', call_id: 'a', name: 'b' }] }, /"a" has no result/],
  ['/v1/messages', { messages: [{ role: 'user', content: [{ type: 'text' }] }] }, /content.0" has no "text"/],
  [
    '/v1/messages',
    { messages: [{ role: 'user', content: [{ type: 'document', source: { type: 'url' } }] }] },
    /only text/,
  ],
  [
    '/v1/messages',
    { messages: [{ role: 'user', content: ASKED }], tools: [{ type: 'bash_20250124', name: 'bash' }] },
    /built-in tool/,
  ],
  [
    '/v1/messages',
    { messages: [{ role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a' }] }] },
    /answers no call/,
  ],
])('%s refuses %j before any model is asked', async (path, body, message) => {
  const { post, written } = await proxied();
  const response = await post(path, body);
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringMatching(message)]);
  expect(written).toEqual([]);
});
