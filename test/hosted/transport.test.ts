import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { promisify } from 'node:util';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { type LoadModelOptions, loadModel } from '../../src/models/load-model.js';
import type { ChatModel } from '../../src/models/model.js';
import { mockProvider } from '../support/mock-provider.js';

const hello = { messages: [{ role: 'user', content: 'Hi' }] } as const;
const load = (options: LoadModelOptions, name = 'openai:small') => loadModel(name, options) as Promise<ChatModel>;

afterEach(() => vi.useRealTimers());

describe('the transport', () => {
  it.each(['openai:small', 'anthropic:small', 'google:small'])('reuses its connections to %s', async (name) => {
    const mock = await mockProvider();
    const model = await load({ env: mock.env }, name);
    for (let call = 0; call < 20; call++) await model.chat(hello);
    expect(mock.connections).toBeLessThanOrEqual(2);
    // Only a connection of the model's own pool ends with it.
    const before = mock.connections;
    await model.close?.();
    await model.chat(hello);
    expect(mock.connections).toBe(before + 1);
  });

  it('goes through the proxy in HTTP_PROXY', async () => {
    const proxy = await mockProvider();
    const model = await load({ env: { HTTP_PROXY: proxy.origin, OPENAI_BASE_URL: 'http://models.invalid/v1' } });
    expect((await model.chat(hello)).text).toBe('Hello.');
    expect(proxy.requests.map(({ path }) => path)).toEqual(['http://models.invalid/v1/chat/completions']);
  });

  it.each([
    [
      'a tunnel through HTTPS_PROXY',
      /^CONNECT models.invalid:443/,
      (host: string) => ({ env: { HTTPS_PROXY: host }, baseURL: 'https://models.invalid' }),
    ],
    ['a TLS handshake', /http\/1\.1/, (host: string) => ({ env: {}, baseURL: `https://${host}` })],
  ])('hangs up on %s that stalls, when its call is given up', async (_name, greeting, options) => {
    const silent = createServer();
    onTestFinished(() => void silent.close());
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    const model = await load(options(`127.0.0.1:${(silent.address() as AddressInfo).port}`));
    const controller = new AbortController();
    const call = model.chat(hello, controller).catch((error) => error.code);
    const [socket] = await once(silent, 'connection');
    expect(String(await once(socket, 'data'))).toMatch(greeting);
    controller.abort();
    expect(await call).toBe('cancelled');
    await vi.waitFor(() => expect(socket.closed).toBe(true), { timeout: 8000 });
  });

  it('carries on with other calls, and later ones, when one is cancelled', async () => {
    const controller = new AbortController();
    const mock = await mockProvider(({ index }) => {
      if (index === 1) controller.abort();
      return { text: 'Hi.', delayMs: 100 };
    });
    const model = await load({ env: mock.env, maxRetries: 0 });
    const settled = await Promise.allSettled([model.chat(hello), model.chat(hello, controller)]);
    expect(settled.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
    expect((await model.chat(hello)).text).toBe('Hi.');
  });

  it('never sends a request for this machine to a proxy', async () => {
    const [proxy, mock] = [await mockProvider(), await mockProvider()];
    await (await load({ env: { ...mock.env, HTTP_PROXY: proxy.origin } })).chat(hello);
    expect([proxy.connections, mock.requests.length]).toEqual([0, 1]);
  });

  it('does not follow a redirect with the key', async () => {
    const elsewhere = await mockProvider();
    const mock = await mockProvider([{ status: 307, headers: { location: elsewhere.baseURL } }]);
    await expect((await load({ env: mock.env })).chat(hello)).rejects.toThrow(/redirected/);
    expect(elsewhere.connections).toBe(0);
  });

  it.each(['openai:small', 'anthropic:small'])('stops reading a huge reply to %s', async (name) => {
    const mock = await mockProvider([{ body: Buffer.alloc(9 * 2 ** 20, ' ') }]);
    await expect((await load({ env: mock.env }, name)).chat(hello)).rejects.toMatchObject({ code: 'reply_too_large' });
    expect(mock.requests).toHaveLength(1);
  });

  it('names the server and the remedy when the connection fails', async () => {
    const mock = await mockProvider([{ reset: true }]);
    const error = await (await load({ env: mock.env, maxRetries: 0 }, 'ollama:small')).chat(hello).catch((e) => e);
    expect(error.code).toBe('unreachable');
    expect(error.message).toContain(mock.origin);
    expect(error.message).toContain('ollama serve');
  });

  it('ends a silent call after 60 s by default, and aborts its request', async () => {
    const mock = await mockProvider(() => {
      vi.advanceTimersByTime(60_000);
      return { stall: 'headers' };
    });
    const model = await load({ env: mock.env });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    await expect(model.chat(hello)).rejects.toMatchObject({
      name: 'ModelError',
      code: 'timeout',
      message: expect.stringContaining('openai:small did not finish within 60 s'),
    });
    await mock.requests[0]?.closed;
  });

  it('lets the process end after an answer, a stall and a cancelled wait', async () => {
    // Anything left over would hold the process for ten minutes, far past this test's own limit.
    const keepAlive = { text: 'Hi.', headers: { connection: 'keep-alive', 'keep-alive': 'timeout=600' } };
    const mock = await mockProvider(({ model }) => {
      if (model === 'busy') return { status: 429, headers: { 'retry-after': '600' } };
      return model === 'stalled' ? { text: 'Half.', stall: 'body' } : keepAlive;
    });
    const program = `
      import { loadModel } from '${new URL('../../dist/models/load-model.js', import.meta.url)}';
      const ask = async (name, timeout, signal) => (await loadModel(name, { timeout }))
        .chat(${JSON.stringify(hello)}, { signal }).then((reply) => reply.text, (error) => error.code);
      console.log(await ask('openai:quick', '1h'), await ask('openai:stalled', 300),
        await ask('openai:busy', '1h', AbortSignal.timeout(300)));`;
    const options = { env: mock.env, timeout: 50_000 };
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], options);
    expect(stdout.trim()).toBe('Hi. timeout timeout');
  });
});
