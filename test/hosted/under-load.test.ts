import { describe, expect, it, vi } from 'vitest';
import { loadModel } from '../../src/models/load-model.js';
import type { ChatModel } from '../../src/models/model.js';
import { mockProvider } from '../support/mock-provider.js';

const hello = { messages: [{ role: 'user', content: 'Hi' }] } as const;
const many = (model: ChatModel, length: number) =>
  Promise.all(
    Array.from({ length }, () =>
      model.chat(hello).then(
        ({ text }) => text,
        ({ code }) => code,
      ),
    ),
  );

describe('a hosted model under load', () => {
  it('keeps to its cap on concurrent calls', async () => {
    const mock = await mockProvider([{ text: 'Hi.', delayMs: 20 }]);
    const model = (await loadModel('openai:small', { env: mock.env, concurrency: 3 })) as ChatModel;
    expect(await many(model, 12)).toEqual(Array(12).fill('Hi.'));
    expect(mock.mostAtOnce).toBeLessThanOrEqual(3);
  });

  it('sends a bounded number of requests in a long outage, and recovers', async () => {
    const mock = await mockProvider([{ status: 503, headers: { 'retry-after': '0' } }]);
    const model = (await loadModel('openai:small', { env: mock.env })) as ChatModel;
    expect(await many(model, 96)).toEqual(Array(96).fill('unavailable'));
    // Three requests a call would be 288.
    expect(mock.requests.length).toBeLessThan(96);

    mock.script(['Up.']);
    await vi.waitFor(() => model.chat(hello), { timeout: 20_000 });
    expect(await many(model, 96)).toEqual(Array(96).fill('Up.'));
  });

  it('loses no call when every one in flight fails once', async () => {
    const mock = await mockProvider(({ index }) => (index < 32 ? { status: 429 } : 'Hi.'));
    const model = (await loadModel('openai:small', { env: mock.env })) as ChatModel;
    expect(await many(model, 64)).toEqual(Array(64).fill('Hi.'));
  });
});
