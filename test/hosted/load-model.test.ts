import { describe, expect, it } from 'vitest';
import { expandOllamaHost } from '../../src/models/hosted/ollama.js';
import { type LoadModelOptions, loadModel } from '../../src/models/load-model.js';
import type { ChatModel } from '../../src/models/model.js';
import { MOCK_KEY, mockProvider } from '../support/mock-provider.js';

const hello = { messages: [{ role: 'user', content: 'Hi' }] } as const;
const greet = async (name: string, options: LoadModelOptions) =>
  ((await loadModel(name, options)) as ChatModel).chat(hello);

describe('loadModel', () => {
  it.each([
    ['openai:small', {}, /No key for openai: set OPENAI_API_KEY/],
    ['openai:small', { env: { OPENAI_API_KEY: ' ', OPENAI_BASE_URL: '' } }, /set OPENAI_API_KEY/],
    ['anthropic:small', {}, /set ANTHROPIC_API_KEY/],
    ['google:small', {}, /set GOOGLE_GENERATIVE_AI_API_KEY/],
    ['gpt-5', {}, /Unknown model "gpt-5": use openai:NAME, .*local/],
    ['constructor:x', {}, /Unknown model/],
    ['', {}, /Unknown model/],
    ['openai:', {}, /names no model: write openai:NAME/],
    [undefined, {}, /needs a name/],
    ['openai:small', { env: { OPENAI_BASE_URL: 'localhost:8000' } }, /OPENAI_BASE_URL must be an http or https URL/],
    ['openai:small', { baseURL: 'http://me:secret@a.invalid' }, /^baseURL holds a user name or password/],
    ['openai:small', { apiKey: 'secret\nsecret' }, /^apiKey holds a line break/],
    ['openai:small', { apiKey: 'secret', env: { HTTPS_PROXY: 'ftp://me:secret@a.invalid' } }, /^HTTPS_PROXY is not/],
    ['openai:small', { apiKey: 'secret', baseUrl: 'http://127.0.0.1' }, /no option "baseUrl": use .*baseURL/],
    ['openai:small', { apiKey: 'secret', concurrency: 0 }, /concurrency must be a whole number/],
    ['openai:small', { apiKey: 'secret', maxRetries: -1 }, /maxRetries must be a whole number/],
    ['openai:small', { apiKey: 'secret', timeout: 'soon' }, /timeout must be a duration/],
  ])('refuses %s with %j, and repeats no secret', async (name, options, message) => {
    const error = await loadModel(name as string, { env: {}, ...options }).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: 'ConfigError', message: expect.stringMatching(message) });
    expect(error.message).not.toMatch(/: secret|:secret|secret\n/);
  });

  it.each([
    ['openai:small', '/v1/chat/completions', { authorization: `Bearer ${MOCK_KEY}` }],
    ['anthropic:small', '/v1/messages', { 'x-api-key': MOCK_KEY }],
    ['google:small', '/v1beta/models/small:generateContent', { 'x-goog-api-key': MOCK_KEY }],
    ['ollama:small', '/api/chat', { authorization: `Bearer ${MOCK_KEY}` }],
  ])("sends %s to the vendor's path with its key", async (name, path, headers) => {
    const mock = await mockProvider();
    await greet(name, { env: mock.env });
    expect(mock.requests).toMatchObject([{ path, headers, model: 'small' }]);
  });

  it('needs no key for a server of your own, and keeps its path and query', async () => {
    const mock = await mockProvider();
    await greet('openai:org/model:tag', { env: { OPENAI_BASE_URL: `${mock.origin}/deploy/a/?api-version=3` } });
    expect(mock.requests).toMatchObject([{ path: '/deploy/a/chat/completions?api-version=3', model: 'org/model:tag' }]);
    expect(mock.requests[0]?.headers.authorization).toBeUndefined();
  });

  it('prefers options to variables, and takes a base URL that already has the version', async () => {
    const [ignored, mock] = [await mockProvider(), await mockProvider()];
    await greet('anthropic:small', { env: ignored.env, baseURL: `${mock.baseURL}/`, apiKey: 'other-key\n' });
    expect(mock.requests).toMatchObject([{ path: '/v1/messages', headers: { 'x-api-key': 'other-key' } }]);
  });

  it.each(['openai:small', 'anthropic:small', 'google:small', 'ollama:small'])(
    'gives %s a fingerprint that follows the server and not the key',
    async (name) => {
      const load = async (baseURL: string, apiKey: string) => (await loadModel(name, { baseURL, apiKey })).fingerprint;
      const first = await load('http://a.invalid', 'one');
      expect(await load('http://a.invalid', 'two')).toBe(first);
      expect(await load('http://b.invalid', 'one')).not.toBe(first);
    },
  );

  it('tells Ollama to refuse a long prompt instead of cutting it', async () => {
    const mock = await mockProvider([{ status: 500, body: { error: 'the input length exceeds the context length' } }]);
    await expect(greet('ollama:small', { env: mock.env })).rejects.toMatchObject({
      code: 'context_too_long',
      message: expect.stringContaining('OLLAMA_CONTEXT_LENGTH'),
    });
    expect(mock.requests).toMatchObject([{ body: { truncate: false, stream: false } }]);
    // Either would reload a model that others use.
    expect(JSON.stringify(mock.requests[0]?.body)).not.toMatch(/shift|num_ctx/);
  });

  it.each([
    ['gpu-box', 'http://gpu-box:11434'],
    ['0.0.0.0:8000', 'http://127.0.0.1:8000'],
    [':8000', 'http://127.0.0.1:8000'],
    ['[::1]', 'http://[::1]:11434'],
    ['https://llm.example/api', 'https://llm.example'],
  ])('reads the Ollama host %s', (host, url) => {
    expect(expandOllamaHost(host)).toBe(url);
  });
});
