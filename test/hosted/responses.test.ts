import { expect, test } from 'vitest';
import { loadModel } from '../../src/models/load-model.js';
import { type MockReply, mockProvider } from '../support/mock-provider.js';

const messages = [{ role: 'user', content: 'Hi' }] as const;
const said = (...content: object[]) => [
  { type: 'reasoning', summary: [] },
  { type: 'message', role: 'assistant', content },
];
const HELLO = {
  status: 'completed',
  model: 'gpt-6-001',
  output: said({ type: 'output_text', text: 'Hello there.' }),
  usage: { input_tokens: 7, output_tokens: 2 },
};
const deltas = ['Hello', ' there.'].map((delta) => ({ type: 'response.output_text.delta', delta }));
const events = (...all: { type: string }[]) => ({
  body: all.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''),
});

async function setUp(reply: MockReply) {
  const mock = await mockProvider([reply]);
  return { mock, model: await loadModel('openai-responses:gpt-6', { env: mock.env, maxRetries: 0 }) };
}

test('a conversation with a call, an image and a schema is sent as items, and is not stored', async () => {
  const { mock, model } = await setUp({ body: HELLO });
  const call = { id: 'c1', name: 'find', arguments: '{}' };
  const reply = await model.chat({
    messages: [
      { role: 'user', content: 'See.', images: [{ url: 'https://shop.invalid/a.png' }] },
      { role: 'assistant', content: '', toolCalls: [call] },
      { role: 'user', content: 'Found.', answers: call },
    ],
    ...{ tools: [{ name: 'find' }], toolChoice: { name: 'find' }, schema: { type: 'object' }, maxOutputTokens: 1 },
  });
  expect(reply).toEqual({
    text: 'Hello there.',
    finish: 'stop',
    usage: { inputTokens: 7, outputTokens: 2 },
    model: 'gpt-6-001',
  });
  expect(mock.requests[0]?.body).toEqual({
    model: 'gpt-6',
    store: false,
    max_output_tokens: 16,
    input: [
      {
        role: 'user',
        content: [
          { type: 'input_text', text: 'See.' },
          { type: 'input_image', image_url: 'https://shop.invalid/a.png', detail: 'auto' },
        ],
      },
      { type: 'function_call', call_id: 'c1', name: 'find', arguments: '{}' },
      { type: 'function_call_output', call_id: 'c1', output: 'Found.' },
    ],
    text: { format: { type: 'json_schema', name: 'reply', strict: false, schema: { type: 'object' } } },
    tools: [{ type: 'function', name: 'find', parameters: null, strict: false }],
    tool_choice: { type: 'function', name: 'find' },
  });
});

test.each([
  [{ status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } }, 'length'],
  [{ status: 'incomplete', incomplete_details: { reason: 'content_filter' } }, 'refusal'],
  [{ output: said({ type: 'refusal', refusal: 'No.' }) }, 'refusal'],
  [{ status: 'incomplete' }, 'invalid_reply'],
  [{ status: 'in_progress' }, 'invalid_reply'],
  [{ output: null }, 'invalid_reply'],
  [{ status: 'failed', error: { code: 'server_error', message: 'Down.' } }, 'unavailable'],
])('a response with %j ends as %s', async (fields, ending) => {
  const { model } = await setUp({ body: { ...HELLO, ...fields } });
  expect(
    await model.chat({ messages }).then(
      ({ finish }) => finish,
      ({ code }) => code,
    ),
  ).toBe(ending);
});

test.each([
  [[{ type: 'response.completed', response: HELLO }], 'stop'],
  [[], 'invalid_reply'],
  [[{ type: 'error', code: 'server_error', message: 'Down.' }], 'unavailable'],
])('a stream that ends with %j is heard in pieces, and ends as %s', async (last, ending) => {
  const { model } = await setUp(events(...deltas, ...last));
  const pieces: string[] = [];
  const asking = model.chat({ messages }, { onText: (piece) => pieces.push(piece) });
  expect(
    await asking.then(
      ({ finish }) => finish,
      ({ code }) => code,
    ),
  ).toBe(ending);
  expect(pieces).toEqual(['Hello', ' there.']);
});
