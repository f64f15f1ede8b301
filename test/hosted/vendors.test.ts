import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { modelJudge } from '../../src/judges/criteria/model-judge.js';
import { requireEngine } from '../../src/models/embedded/engine/installed.js';
import { loadModel } from '../../src/models/load-model.js';
import type { ChatModel } from '../../src/models/model.js';
import { httpFault } from '../../src/models/provider-error.js';
import { callKey } from '../../src/models/recording/call-file.js';
import { type MockRequest, type MockScript, mockProvider } from '../support/mock-provider.js';

const messages = [{ role: 'user', content: 'Hi' }] as const;
const tools = [{ name: 'refund', parameters: { type: 'object', properties: {} } }];
const CALL = { toolCalls: [{ name: 'refund', arguments: {} }] };

async function setUp(name: string, script?: MockScript, options = {}) {
  const mock = await mockProvider(script);
  const model = await loadModel(name, { env: mock.env, maxRetries: 0, ...options });
  const sent = (field: string) => mock.requests.map(({ body }) => body[field]);
  return { mock, model: model as ChatModel, sent };
}

describe('a reasoning model of OpenAI', () => {
  const RESPONSE = {
    id: 'resp_1',
    created_at: 1,
    model: 'gpt-6-astra',
    output: [{ type: 'function_call', id: 'fc_1', call_id: 'call_1', name: 'refund', arguments: '{}' }],
    usage: { input_tokens: 7, output_tokens: 2 },
  };
  const server =
    ({ hasNone = true, hasResponses = true }) =>
    ({ body, path }: MockRequest) => {
      if (path.endsWith('/responses')) return hasResponses ? { body: RESPONSE } : { status: 404 };
      if (body.reasoning_effort === 'none') {
        const error = "Unsupported value: 'reasoning_effort' does not support 'none' with this model.";
        return hasNone
          ? { ...CALL, logprobs: { Yes: -0.1, No: -2.4 }, ...(body.logprobs && { toolCalls: undefined }) }
          : { error };
      }
      if (body.logprobs) return { error: "Unsupported parameter: 'logprobs' is not supported with this model." };
      const error =
        "Function tools with reasoning_effort are not supported for it in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
      return body.tools ? { error } : 'Hello.';
    };

  test('is sent tools with reasoning off, from then on, and goes on reasoning without them', async () => {
    const { model, sent } = await setUp('openai:gpt-5.6', server({}));
    expect(await model.chat({ messages, tools })).toMatchObject({ toolCalls: [{ name: 'refund' }] });
    await model.chat({ messages, tools });
    await model.chat({ messages });
    expect(sent('reasoning_effort')).toEqual([undefined, 'none', 'none', undefined]);
  });

  test.each([
    ['cannot turn reasoning off', { hasNone: false }, {}, 3],
    ['was given an effort', {}, { reasoningEffort: 'high' }, 2],
  ])('is asked through the Responses API if it %s', async (_why, kind, options, requests) => {
    const { model, mock } = await setUp('openai:gpt-6-astra', server(kind), options);
    expect(await model.chat({ messages, tools })).toMatchObject({ toolCalls: [{ id: 'call_1', name: 'refund' }] });
    await model.chat({ messages, tools });
    const body = { store: false, ...('reasoningEffort' in options && { reasoning: { effort: 'high' } }) };
    expect(mock.requests.slice(requests - 1)).toMatchObject(Array(2).fill({ path: '/v1/responses', body }));
  });

  test('behind a gateway without that API loses its effort, or fails with the first cause', async () => {
    const effort = { reasoningEffort: 'high' };
    const { model, mock } = await setUp('openai:gpt-5.6', server({ hasResponses: false }), effort);
    expect((await model.chat({ messages, tools })).toolCalls).toHaveLength(1);
    mock.script(server({ hasResponses: false, hasNone: false }));
    await expect(model.chat({ messages, tools })).rejects.toThrow('reasoning_effort');
  });

  test('gives logprobs with reasoning off, and says so if it has no such setting', async () => {
    const { model, mock } = await setUp('openai-logprobs:gpt-5.6', server({ hasNone: false }));
    const judge = () => modelJudge(model, { criteria: ['Is polite.'] }).evaluate({ output: 'Thanks.' });
    expect(await judge()).toMatchObject({ status: 'ERROR', reasoning: expect.stringContaining("'logprobs' is not") });
    mock.script(server({}));
    expect((await judge()).status).toBe('PASS');
  });

  test('can be named for the Responses API', async () => {
    const { model, mock } = await setUp('openai-responses:gpt-6-astra', server({}));
    expect(await model.chat({ messages, tools })).toMatchObject({ usage: { inputTokens: 7, outputTokens: 2 } });
    expect(mock.requests).toMatchObject([{ path: '/v1/responses', body: { store: false } }]);
  });
});

test.each([
  [{}, JSON.stringify({ error: { message: 'Quota.', details: [{}, { retryDelay: '37s' }] } }, null, 2), 37_000],
  [{}, JSON.stringify([{ error: { message: 'Quota.', details: [{ retryDelay: '0.5s' }] } }]), 500],
  [{ ratelimit: '"api";r=0;t=55' }, '', 55_000],
  [{ ratelimit: '"api";r=3;t=200, "resolvers";r=0;t=15' }, '', 15_000],
  [{ ratelimit: '"api";r=499;t=257' }, '', undefined],
  [{ ratelimit: '"api";r=0;t=55', 'retry-after': '2' }, '', 2000],
])('the wait in %j and %j is %s ms', (headers, body, ms) => {
  expect(httpFault({ id: 'it' }, 429, headers, body).details.retryAfterMs).toBe(ms);
});

test("a lack of credit is no bad request, and the provider's words about the account are left out", async () => {
  const { model } = await setUp('anthropic:small', [{ error: 'Your credit balance is too low to access the API.' }]);
  await expect(model.chat({ messages })).rejects.toMatchObject({
    code: 'quota_exhausted',
    message: expect.not.stringContaining('balance'),
  });
});

test('a lack of credit that a stream reports is not retried, and not quoted', async () => {
  const error = { type: 'insufficient_quota', code: 'insufficient_quota', message: 'You exceeded your current quota.' };
  const body = `event: error\ndata: ${JSON.stringify({ type: 'error', error })}\n\n`;
  const { model, mock } = await setUp('openai-responses:small', [{ body }], { maxRetries: 2 });
  await expect(model.chat({ messages }, { onText() {} })).rejects.toMatchObject({
    code: 'quota_exhausted',
    message: expect.not.stringContaining('exceeded'),
  });
  expect(mock.requests).toHaveLength(1);
});

describe('a refused request', () => {
  const tooMany =
    "This model's maximum context length is 8192 tokens. However, you requested 8000 output tokens and your prompt contains at least 193 input tokens.";
  const viaOpenRouter = (raw: unknown) => ({
    status: 400,
    body: { error: { message: 'Provider returned error', code: 400, metadata: { raw } } },
  });

  test.each([{ error: tooMany }, viaOpenRouter(JSON.stringify({ error: { message: tooMany } }))])(
    'is sent again without a limit that does not fit, this once: %#',
    async (refusal) => {
      const { model, sent } = await setUp('openai:small', [refusal, 'Hi.']);
      await model.chat({ messages, maxOutputTokens: 8000 });
      await model.chat({ messages, maxOutputTokens: 8000 });
      expect(sent('max_tokens')).toEqual([8000, undefined, 8000]);
    },
  );

  test.each([
    ['No tools here.', 'bad_request'],
    [{ error: { message: 'prompt is too long' } }, 'context_too_long'],
  ])("is reported with the cause behind a gateway's: %j", async (raw, code) => {
    const { model } = await setUp('openai:small', [viaOpenRouter(raw)]);
    await expect(model.chat({ messages })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(/No tools here|is too long/),
    });
  });

  test.each([
    'The compiled grammar is too large, which would cause performance issues.',
    "Invalid schema for response_format 'reply'.",
    'json_schema: oneOf is not supported',
  ])('loses its own schema, and no other: %s', async (error) => {
    const schema = { type: 'object', properties: { huge: { type: 'string' } } };
    const { model, mock } = await setUp('anthropic:claude-sonnet-4-5', ({ keys }) =>
      keys.includes('huge') ? { error } : keys.length > 0 ? { results: 'SATISFIED' } : '{}',
    );
    await model.chat({ messages, schema });
    await model.chat({ messages, schema });
    await modelJudge(model, { criteria: ['Is polite.'] }).evaluate({ output: 'Thanks.' });
    expect(mock.requests.map(({ keys }) => keys)).toEqual([['huge'], [], [], ['c1']]);
  });
});

test('a reply that outgrew the context of Ollama is an error that names the setting', async () => {
  let written = 50;
  const ollama = createServer((request, response) => {
    const chat = { message: { content: 'Yes.' }, done: true, prompt_eval_count: 4000, eval_count: written };
    const loaded = { models: [{ name: 'qwen3:latest', context_length: 4096 }] };
    response.end(JSON.stringify(request.url === '/api/ps' ? loaded : chat));
  });
  await once(ollama.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void ollama.close().closeAllConnections());
  const model = await loadModel('ollama:qwen3', { baseURL: `127.0.0.1:${(ollama.address() as AddressInfo).port}` });
  expect((await model.chat({ messages })).text).toBe('Yes.');
  written = 200;
  await expect(model.chat({ messages })).rejects.toThrow(/holds 4096.*OLLAMA_CONTEXT_LENGTH/);
});

test('reasoning that DeepSeek wants back is filled in where it was lost', async () => {
  const error = 'The `reasoning_content` in the thinking mode must be passed back to the API.';
  const { model, sent } = await setUp('openai:deepseek', ({ body }) =>
    body.messages.some(({ role, reasoning_content }) => role === 'assistant' && !reasoning_content) ? { error } : 'Hi.',
  );
  const kept = { role: 'assistant', content: 'A', vendorFields: { reasoning_content: 'Hm.' } } as const;
  await model.chat({ messages: [kept, ...messages, { role: 'assistant', content: 'B' }, ...messages] });
  expect(sent('messages')[1].map((turn) => turn.reasoning_content)).toEqual(['Hm.', undefined, '(omitted)', undefined]);
});

test("vendors' fields are no part of a recorded call's key", () => {
  const keyOf = (more: object) => {
    const turn = { role: 'assistant', content: '', toolCalls: [{ id: 'a', name: 'b', arguments: '{}', ...more }] };
    return callKey({ kind: 'chat', request: { messages: [{ ...turn, ...more }] } } as never, undefined);
  };
  expect(keyOf({ vendorFields: { reasoning_content: 'Hm.' } })).toBe(keyOf({}));
});

test.each([
  ['anthropic', '/v1/account/gateway/anthropic', '/v1/messages'],
  ['google', '/v1/account/gateway/google-ai-studio/', 'v1beta/models/small:generateContent'],
  ['google', '/v1/publishers/google', '/models/small:generateContent'],
  ['anthropic', '/gateway/v1', '/messages'],
])('%s at the path %s is asked at %s', async (vendor, base, rest) => {
  const mock = await mockProvider();
  const model = await loadModel(`${vendor}:small`, { baseURL: mock.origin + base, apiKey: 'key' });
  await (model as ChatModel).chat({ messages });
  expect(mock.requests[0]?.path).toBe(base + rest);
});

test('an Intel Mac is told that the checker has no engine there', () => {
  vi.stubGlobal('process', { ...process, platform: 'darwin', arch: 'x64' });
  onTestFinished(() => void vi.unstubAllGlobals());
  expect(() => requireEngine('t5')).toThrow(/no build for an Intel Mac.*--judge-model/);
});
