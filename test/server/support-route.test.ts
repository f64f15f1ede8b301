import { request as httpRequest } from 'node:http';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { loadPolicy } from '../../src/policy/index.js';
import { serve } from '../../src/server/index.js';
import { type MockScript, mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';

afterEach(() => vi.unstubAllEnvs());

async function start(script?: MockScript, { timeout = '30s', env = {} } = {}) {
  const mock = await mockProvider(script);
  vi.stubEnv('OPENAI_BASE_URL', mock.baseURL);
  const policy = await loadPolicy(undefined, { model: 'openai:writer', judgeModel: 'openai:judge', timeout });
  const service = await serve({ policy, port: 0, env, log: { write() {} }, db: `${scratchFolder()}/runs.db` });
  onTestFinished(() => service.close());
  async function post(body: unknown, init: RequestInit = {}) {
    const response = await fetch(`${service.url}/support/evaluate`, {
      method: 'POST',
      body: typeof body === 'string' ? body : JSON.stringify(body),
      ...init,
      headers: { 'content-type': 'application/json', ...init.headers },
    });
    return { status: response.status, body: await response.json() };
  }
  return { mock, post, url: service.url };
}

const question = { question: 'How long do returns take?', availableInformation: 'Returns take 14 days.' };

test('an accepted answer comes with its history', async () => {
  const { post, mock } = await start([{ results: 'SATISFIED' }, '14 days.', { results: 'SATISFIED' }]);
  const { status, body } = await post(question);
  expect(status).toBe(200);
  expect(body).toMatchObject({ status: 'ACCEPTED', response: '14 days.', attempts: 1 });
  expect(body.history).toEqual([{ attempt: 1, score: 1, evaluationIssues: [], validationIssues: [] }]);
  expect(mock.requests.slice(1).every(({ prompt }) => prompt.includes('Returns take 14 days.'))).toBe(true);
});

test('no information is empty evidence, not an error', async () => {
  const { post } = await start();
  expect(await post({ question: 'Hello?' })).toMatchObject({ status: 200, body: { status: 'ACCEPTED' } });
});

test('a run that ends unaccepted is 200, without its draft', async () => {
  const { post } = await start(['Use the SECRET trick.', { results: 'NOT_SATISFIED' }]);
  const { status, body } = await post(question);
  expect({ status, body }).toMatchObject({ status: 200, body: { status: 'REJECTED', response: null } });
  expect(JSON.stringify(body)).not.toContain('SECRET');
});

test.each([
  ['a blank question', { question: ' \n' }, 400, /"question" is missing or blank/],
  ['no question', {}, 400, /"question" is missing/],
  ['a misspelt field', { question: 'Hi', availableInfo: 'x' }, 400, /Unknown field "availableInfo"/],
  ['information that is no text', { question: 'Hi', availableInformation: 4 }, 400, /must be text/],
  ['a list', [], 400, /must be an object/],
  ['malformed JSON', '{"question":', 400, /not valid JSON/],
  ['an empty body', '', 400, /not valid JSON/],
  ['an oversized body', { question: 'x'.repeat(2 ** 20) }, 413, /1 MiB/],
])('%s is refused, and calls no model', async (_what, body, status, message) => {
  const { post, mock } = await start();
  expect(await post(body)).toEqual({ status, body: { message: expect.stringMatching(message) } });
  expect(mock.requests).toEqual([]);
});

test('an oversized body of unstated length is refused too', async () => {
  const { post } = await start();
  const body = new Blob([JSON.stringify({ question: 'x'.repeat(2 ** 20) })]).stream();
  expect((await post('', { body, duplex: 'half' } as RequestInit)).status).toBe(413);
});

test('a body of another type is 415', async () => {
  const { post } = await start();
  expect((await post(question, { headers: { 'content-type': 'text/plain' } })).status).toBe(415);
});

test.each([
  [{ status: 401 }, '30s', 502, 'generator_error'],
  [{ stall: 'headers' as const }, '50ms', 504, 'timeout'],
])('a model fault %j still gives the outcome and a message', async (reply, timeout, status, reason) => {
  const { post } = await start([{ results: 'SATISFIED' }, reply], { timeout });
  expect(await post(question)).toMatchObject({
    status,
    body: { status: 'FAILED', reason, message: expect.any(String) },
  });
});

test('a caller that hangs up cancels its model call', async () => {
  const { post, mock } = await start([{ stall: 'headers' }], { timeout: '1h' });
  const controller = new AbortController();
  const call = post(question, { signal: controller.signal });
  await vi.waitFor(() => expect(mock.requests).toHaveLength(1), 20_000);
  controller.abort();
  await expect(call).rejects.toThrow();
  await mock.requests[0]?.closed;
});

test('with keys, only their holders are served, but health is open', async () => {
  const { post, url } = await start(undefined, { env: { VERIDICT_API_KEYS: 'shop:k1, app:k2' } });
  expect((await post(question)).status).toBe(401);
  expect((await post(question, { headers: { authorization: 'Bearer k3' } })).status).toBe(401);
  expect((await post(question, { headers: { authorization: 'Bearer k2' } })).status).toBe(200);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
});

test('without keys, a foreign Origin or Host is refused, and so is any address but loopback', async () => {
  const { post, url } = await start();
  expect((await post(question, { headers: { origin: 'https://shop.example' } })).status).toBe(403);
  const status = await new Promise((resolve) =>
    httpRequest(`${url}/support/evaluate`, { method: 'POST', headers: { host: 'shop.example' } }, (response) =>
      resolve(response.resume().statusCode),
    ).end(),
  );
  expect(status).toBe(403);
  const policy = { ...(await loadPolicy()), loop: () => Promise.reject(new Error('It went on to start.')) };
  await expect(serve({ policy, host: '0.0.0.0', env: {} })).rejects.toThrow('VERIDICT_API_KEYS');
});
