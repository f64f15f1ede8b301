import { describe, expect, it } from 'vitest';
import { strictObject } from '../../src/models/asking/ask-json.js';
import { loadModel } from '../../src/models/load-model.js';
import type { ChatModel } from '../../src/models/model.js';
import { MOCK_KEY, type MockScript, mockProvider } from '../support/mock-provider.js';

const messages = [{ role: 'user', content: 'Hi' }] as const;
const choice = (fields: object) => ({ body: { choices: [fields] } });

async function setUp(script?: MockScript, apiKey = MOCK_KEY) {
  const mock = await mockProvider(script);
  return { mock, model: (await loadModel('openai:small', { env: mock.env, apiKey })) as ChatModel };
}

describe('chat completions', () => {
  it.each([MOCK_KEY, 'x'])('renames the token limit once when the server asks for that (key %s)', async (key) => {
    const error = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    const { mock, model } = await setUp(({ body }) => ('max_tokens' in body ? { error } : 'Hello.'), key);
    await model.chat({ messages, maxOutputTokens: 50 });
    await model.chat({ messages, maxOutputTokens: 60 });
    expect(mock.requests.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, 50, 60]);
  });

  it('leaves out a token limit that the server refuses, from then on', async () => {
    const { mock, model } = await setUp(({ maxOutputTokens }) =>
      maxOutputTokens ? { error: 'max_tokens is too large' } : 'Hi.',
    );
    await model.chat({ messages, maxOutputTokens: 50 });
    await model.chat({ messages, maxOutputTokens: 50 });
    expect(mock.requests.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([50, undefined, undefined]);
  });

  it('does not remember a limit that only failed beside one long prompt', async () => {
    const { mock, model } = await setUp([{ error: 'max_tokens exceeds the remaining context length' }, 'Hi.']);
    await model.chat({ messages, maxOutputTokens: 50 });
    await model.chat({ messages, maxOutputTokens: 50 });
    expect(mock.requests.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([50, undefined, 50]);
  });

  it('does not remember an adaptation that did not help', async () => {
    const { mock, model } = await setUp([{ error: 'Blocked: "the temperature of the sun"' }]);
    await expect(model.chat({ messages, temperature: 0 })).rejects.toMatchObject({ code: 'bad_request' });
    mock.script(['Hi.']);
    await model.chat({ messages, temperature: 0 });
    expect(mock.requests.map(({ temperature }) => temperature)).toEqual([0, undefined, 0]);
  });

  it('asks for strict mode only with a schema that it accepts', async () => {
    const { mock, model } = await setUp();
    const loose = { type: 'object', properties: { note: { type: 'string' } } };
    await model.chat({ messages, schema: strictObject({ a: strictObject({ b: { type: 'string' } }) }) });
    await model.chat({ messages, schema: strictObject({ a: { type: 'array', items: loose } }) });
    expect(mock.requests.map(({ body }) => body.response_format)).toMatchObject([
      { json_schema: { strict: true } },
      { json_schema: { strict: false } },
    ]);
  });

  it.each([
    [{ message: { content: 'Hi.' } }, { text: 'Hi.', finish: 'stop', usage: { inputTokens: 0 }, model: 'small' }],
    [{ message: { content: null, refusal: 'No.' }, finish_reason: 'stop' }, { finish: 'refusal' }],
    [{ finish_reason: 'content_filter' }, { text: '', finish: 'refusal' }],
    [
      {
        message: {
          content: [
            { type: 'thinking', text: 'Hm.' },
            { type: 'text', text: 'Hi.' },
          ],
        },
      },
      { text: 'Hi.' },
    ],
  ])('reads the choice %j', async (fields, reply) => {
    const { model } = await setUp([choice(fields)]);
    expect(await model.chat({ messages })).toMatchObject(reply);
  });

  it.each([
    { body: 'null' },
    { body: {} },
    { body: { choices: [] } },
    choice({}),
    choice({ message: { content: 7 } }),
    choice({ message: { content: 'Half an ans' }, finish_reason: 'abort' }),
  ])('takes %j for no reply', async (reply) => {
    const { model } = await setUp([reply]);
    await expect(model.chat({ messages })).rejects.toMatchObject({ name: 'ModelError', code: 'invalid_reply' });
  });

  it('retries a fault that a gateway reports under status 200', async () => {
    const { model } = await setUp([{ body: { error: { code: 502, message: 'Upstream closed.' } } }, 'Up.']);
    expect((await model.chat({ messages })).text).toBe('Up.');
  });

  it('keeps an echoed key out of any message, and long bodies short', async () => {
    const { model } = await setUp([{ status: 403, body: `${MOCK_KEY} or sk-proj-abcdefgh1234 ${'x'.repeat(9000)}` }]);
    const { message } = await model.chat({ messages }).catch((error) => error);
    expect(message).toContain('[key] or [key]');
    expect(message.length).toBeLessThan(500);
  });
});
