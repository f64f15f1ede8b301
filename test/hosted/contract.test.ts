import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { describe, expect, it, onTestFinished } from 'vitest';
import { withDeadline } from '../../src/core/deadline.js';
import { modelJudge } from '../../src/judges/criteria/model-judge.js';
import { loadModel } from '../../src/models/load-model.js';
import { type ChatModel, ModelError } from '../../src/models/model.js';
import { toChatModel } from '../../src/models/to-model.js';
import { MOCK_KEY, type MockProvider, type MockScript, mockProvider } from '../support/mock-provider.js';

const named = (name: string) => (mock: MockProvider) => loadModel(name, { env: mock.env });
const sdk = (mock: MockProvider) => ({ baseURL: mock.baseURL, apiKey: MOCK_KEY });

const ADAPTERS = {
  'openai:': named('openai:small'),
  'anthropic:': named('anthropic:claude-sonnet-4-5'),
  'anthropic: without structured output': named('anthropic:claude-3-haiku-20240307'),
  'google:': named('google:gemini-2.5-flash'),
  'ollama:': named('ollama:qwen3:8b'),
  'ollama: at /v1': (mock: MockProvider) => loadModel('ollama:qwen3', { env: { OLLAMA_BASE_URL: mock.baseURL } }),
  'an @ai-sdk/openai object': (mock: MockProvider) => createOpenAI(sdk(mock)).chat('small'),
  'an @ai-sdk/anthropic object': (mock: MockProvider) => createAnthropic(sdk(mock))('claude-sonnet-4-5'),
  'an @ai-sdk/openai-compatible object': (mock: MockProvider) =>
    createOpenAICompatible({ ...sdk(mock), name: 'acme', supportsStructuredOutputs: true })('small'),
};

const messages = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: 'Hi' },
  { role: 'assistant', content: 'Hello' },
  { role: 'user', content: 'Grüße, 世界 🙂' },
] as const;
const AT_ONCE = { 'retry-after': '0' };

describe.each(Object.entries(ADAPTERS))('%s', (_name, connect) => {
  async function setUp(script?: MockScript) {
    const mock = await mockProvider(script);
    const model: ChatModel = toChatModel(await connect(mock), 'The test');
    onTestFinished(() => model.close?.());
    const judge = () => modelJudge(model, { criteria: ['Is polite.', 'Is short.'] }).evaluate({ output: 'Thanks.' });
    const fault = () => model.chat({ messages }).then(expect.unreachable, (error) => error);
    return { mock, model, judge, fault };
  }

  it('sends the messages, and gives the text, the tokens and the version that answered', async () => {
    const { mock, model } = await setUp([
      { text: 'Grüße 🙂', usage: { inputTokens: 12, outputTokens: 3 }, model: 'v7' },
    ]);
    expect(await model.chat({ messages })).toEqual({
      text: 'Grüße 🙂',
      finish: 'stop',
      usage: { inputTokens: 12, outputTokens: 3 },
      model: 'v7',
    });
    expect(mock.requests.map((request) => request.messages)).toEqual([messages]);
  });

  it('sends no sampling parameter that was not set', async () => {
    const { mock, model, judge } = await setUp();
    await model.chat({ messages });
    await judge();
    expect(mock.requests.map((request) => request.temperature)).toEqual([undefined, 0]);
    expect(JSON.stringify(mock.requests.map(({ body }) => body))).not.toMatch(/top_?[pk]|penalty|seed/i);
  });

  it('serves a model judge with one request under a schema', async () => {
    const { mock, judge } = await setUp([{ results: ['SATISFIED', 'NOT_SATISFIED'] }]);
    expect((await judge()).checks.map((check) => check.status)).toEqual(['PASS', 'FAIL']);
    expect(mock.requests.map((request) => request.keys)).toEqual([['c1', 'c2']]);
  });

  it('leaves out reasoning that arrives beside the answer', async () => {
    const { model } = await setUp([{ text: 'Yes.', reasoning: 'Let me think.' }]);
    expect((await model.chat({ messages })).text).toBe('Yes.');
  });

  it.each(['length', 'refusal'] as const)('reports a reply that ended with %s', async (finish) => {
    const { model } = await setUp([{ text: 'Well', finish }]);
    expect((await model.chat({ messages })).finish).toBe(finish);
  });

  it('retries after a 429 and a 5xx', async () => {
    const { mock, model } = await setUp([{ status: 429, headers: AT_ONCE }, { status: 503, headers: AT_ONCE }, 'Up.']);
    expect((await model.chat({ messages })).text).toBe('Up.');
    expect(mock.requests).toHaveLength(3);
  });

  it('retries after a broken connection', async () => {
    const { model } = await setUp([{ reset: true }, 'Up.']);
    expect((await model.chat({ messages })).text).toBe('Up.');
  });

  it('gives up after two retries', async () => {
    const { mock, fault } = await setUp([{ status: 500, headers: AT_ONCE }]);
    expect(await fault()).toMatchObject({ name: 'ModelError', code: 'unavailable' });
    expect(mock.requests).toHaveLength(3);
  });

  it.each([
    [{ status: 401, error: `Incorrect key ${MOCK_KEY}` }, 'unauthorized', /check .*(KEY|key)/],
    [{ status: 404 }, 'model_not_found', /check the model's name|ollama pull qwen3/],
    [{ status: 429, headers: { 'retry-after': '3600' } }, 'rate_limited', /wait of 3600 s/],
    [{ status: 429, body: { error: { message: 'Pay.', code: 'insufficient_quota' } } }, 'quota_exhausted', /billing/],
    [{ error: "This model's maximum context length is 8192 tokens." }, 'context_too_long', /longer context/],
    [{ error: 'No.\n\u001b[31mNever.' }, 'bad_request', /No\. \[31mNever/],
    [{ body: '<html>Welcome</html>' }, 'invalid_reply', /check the base URL/],
  ])('fails at once on %j, in one line with the model and the remedy', async (reply, code, remedy) => {
    const { mock, model, fault } = await setUp([reply]);
    const error = await fault();
    expect(error).toBeInstanceOf(ModelError);
    expect(error.code).toBe(code);
    expect(error.message).toContain(model.id);
    expect(error.message).toMatch(remedy);
    expect(error.message).not.toMatch(new RegExp(`\n|${MOCK_KEY}`));
    expect(mock.requests).toHaveLength(1);
  });

  it.each(['headers', 'body'] as const)('aborts a request whose %s stall at the deadline', async (stall) => {
    const { mock, model } = await setUp(['Warm.', { text: 'Half of this.', stall }]);
    await model.chat({ messages });
    const call = withDeadline((signal) => model.chat({ messages }, { signal }), { what: 'It', timeoutMs: 250 });
    await expect(call).rejects.toMatchObject({ code: 'timeout' });
    await Promise.all(mock.requests.map((request) => request.closed));
  });

  it('aborts the request when the caller cancels', async () => {
    const controller = new AbortController();
    const { mock, model } = await setUp(() => {
      controller.abort();
      return { stall: 'headers' };
    });
    await expect(model.chat({ messages }, { signal: controller.signal })).rejects.toMatchObject({ code: 'cancelled' });
    expect(mock.requests).toHaveLength(1);
    await mock.requests[0]?.closed;
  });

  it('adapts once to a refused temperature and schema, remembers, and still validates', async () => {
    const verdicts = JSON.stringify({
      c1: { reasoning: 'Fine.', result: 'SATISFIED' },
      c2: { reasoning: 'Fine.', result: 'SATISFIED' },
    });
    const { mock, judge } = await setUp(({ temperature, schema }) => {
      if (temperature !== undefined) return { error: "Unsupported value: 'temperature' does not support 0." };
      return schema ? { error: "'response_format' of type 'json_schema' is not supported." } : verdicts;
    });
    expect([(await judge()).status, (await judge()).status]).toEqual(['PASS', 'PASS']);
    expect(mock.requests).toHaveLength(4);
    expect(mock.requests[3]?.messages[0]?.content).toContain('"required":["c1","c2"]');
    mock.script(['{"c1":{"reasoning":"Fine.","result":"SATISFIED"}}']);
    expect(await judge()).toMatchObject({ status: 'ERROR', code: 'invalid_reply' });
  });
});
