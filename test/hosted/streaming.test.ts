import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { describe, expect, it, onTestFinished } from 'vitest';
import { loadModel } from '../../src/models/load-model.js';
import { toChatModel } from '../../src/models/to-model.js';
import { MOCK_KEY, mockProvider } from '../support/mock-provider.js';

const named = (name) => (mock, options?) => loadModel(name, { env: mock.env, ...options });
const sdk = (mock) => ({ baseURL: mock.baseURL, apiKey: MOCK_KEY });

const ADAPTERS = {
  'openai:': named('openai:small'),
  'anthropic:': named('anthropic:claude-sonnet-4-5'),
  'google:': named('google:gemini-2.5-flash'),
  'ollama:': named('ollama:qwen3'),
  'azure:': (mock) => loadModel('azure:support', { env: {}, baseURL: mock.origin, apiKey: MOCK_KEY }),
  'vertex:': (mock) => loadModel('vertex:gemini-2.5-flash', { env: {}, baseURL: mock.origin, apiKey: MOCK_KEY }),
  'an @ai-sdk/openai object': (mock) => createOpenAI(sdk(mock)).chat('small'),
  'an @ai-sdk/anthropic object': (mock) => createAnthropic(sdk(mock))('claude-sonnet-4-5'),
  'an @ai-sdk/openai-compatible object': (mock) =>
    createOpenAICompatible({ ...sdk(mock), name: 'acme', includeUsage: true })('small'),
};

const messages = [{ role: 'user', content: 'Hi' }] as const;
const TEXT = 'Grüße 🙂 one two three four five six seven eight nine ten eleven twelve.';

async function setUp(connect, script, options?) {
  const mock = await mockProvider(script);
  const model = toChatModel(await connect(mock, options), 'The test');
  onTestFinished(() => model.close?.());
  const heard: string[] = [];
  const chat = (request = {}, call = {}) =>
    model.chat({ messages, ...request }, { onText: (text) => heard.push(text), ...call });
  return { mock, model, heard, chat };
}

describe.each(Object.entries(ADAPTERS))('a stream from %s', (_name, connect) => {
  it('tells the text piece by piece, without the reasoning, and gives the whole reply', async () => {
    const { heard, chat } = await setUp(connect, [{ text: TEXT, reasoning: 'Let me think.' }]);
    expect(await chat()).toMatchObject({ text: TEXT, finish: 'stop', usage: { inputTokens: 10, outputTokens: 5 } });
    expect(heard).toHaveLength(14);
    expect(heard.join('')).toBe(TEXT);
  });

  it('puts tool calls together', async () => {
    const toolCalls = ['A-1', 'B-2'].map((id) => ({ name: 'find', arguments: { id } }));
    const { chat } = await setUp(connect, [{ text: 'Looking.', toolCalls }]);
    const reply = await chat({ tools: [{ name: 'find', parameters: { type: 'object' } }] });
    expect(reply.toolCalls.map((call) => ({ name: call.name, arguments: JSON.parse(call.arguments) }))).toEqual(
      toolCalls,
    );
  });

  it('says that a reply was cut off at its limit', async () => {
    const { chat } = await setUp(connect, [{ text: TEXT, finish: 'length' }]);
    expect((await chat()).finish).toBe('length');
  });

  it.each(['end', 'reset', 'error'])('fails on an %s half way, and does not start again', async (halfWay) => {
    const { mock, heard, chat } = await setUp(connect, [{ text: TEXT, halfWay }, TEXT]);
    await expect(chat()).rejects.toMatchObject({ name: 'ModelError' });
    expect(heard.length).toBeGreaterThan(0);
    expect(mock.requests).toHaveLength(1);
  });

  it('is retried after a fault that comes before any text', async () => {
    const { heard, chat } = await setUp(connect, [{ status: 503, headers: { 'retry-after': '0' } }, TEXT]);
    await chat();
    expect(heard.join('')).toBe(TEXT);
  });

  it('hangs up when it is cancelled', async () => {
    const { mock, chat } = await setUp(connect, [{ text: TEXT, halfWay: 'stall' }]);
    const leaving = new AbortController();
    await expect(chat({}, { signal: leaving.signal, onText: () => leaving.abort() })).rejects.toMatchObject({
      code: 'cancelled',
    });
    await mock.requests[0].closed;
  });
});

it('ends a stream that stalls at the time-out', async () => {
  const { chat } = await setUp(ADAPTERS['openai:'], [{ text: TEXT, halfWay: 'stall' }], { timeout: '100ms' });
  await expect(chat()).rejects.toMatchObject({ code: 'timeout' });
});

it('reads a server that ignores `stream`', async () => {
  const body = { choices: [{ message: { content: TEXT }, finish_reason: 'stop' }] };
  const { chat } = await setUp(ADAPTERS['openai:'], [{ body }]);
  expect((await chat()).text).toBe(TEXT);
});

it('stops asking for the token counts where a server refuses that', async () => {
  const script = ({ body }) => (body.stream_options ? { error: 'Unknown field stream_options' } : TEXT);
  const { mock, chat } = await setUp(ADAPTERS['openai:'], script);
  expect([(await chat()).text, (await chat()).text, mock.requests.length]).toEqual([TEXT, TEXT, 3]);
});

it('records a stream under the key of the plain call, and tells the listener of it', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'veridict-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const calls = [];
  const options = { recordings: { folder, mode: 'auto' }, onCall: (call) => calls.push(call.replayed) };
  const { mock, model, heard, chat } = await setUp(ADAPTERS['openai:'], [TEXT], options);
  await chat();
  expect(heard.join('')).toBe(TEXT);
  expect([(await model.chat({ messages })).text, (await chat()).text]).toEqual([TEXT, TEXT]);
  expect([mock.requests.length, readdirSync(folder).length, calls]).toEqual([1, 1, [false, true, true]]);
});
