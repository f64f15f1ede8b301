import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { withBreaker } from '../../src/models/breaker.js';
import { withCallLimits } from '../../src/models/call-limits.js';
import { withConcurrency } from '../../src/models/concurrency.js';
import { isChatModel } from '../../src/models/model.js';
import { httpFault } from '../../src/models/provider-error.js';
import { withRetries } from '../../src/models/retry.js';
import { withTimeout } from '../../src/models/timeout.js';
import { scriptedDecisionModel } from '../../src/testing/index.js';

// Waits are recorded, not sat through.
vi.mock('node:timers/promises', () => ({ setTimeout: vi.fn(async () => {}) }));
const waits = () => vi.mocked(sleep).mock.calls.map(([ms]) => ms as number);
beforeEach(() => void vi.mocked(sleep).mockClear());

const request = { state: { response: 'Hi' }, questions: [{ id: 'a', text: 'Is it polite?' }] };
const fault = (status: number, headers = {}) => httpFault({ id: 'acme:small' }, status, headers, '');

describe('retries', () => {
  it('back off with jitter, up to a limit', async () => {
    const model = withRetries(
      scriptedDecisionModel(() => fault(503)),
      7,
    );
    await expect(model.decide(request)).rejects.toMatchObject({ code: 'unavailable' });
    const shares = [500, 1000, 2000, 4000, 8000, 8000, 8000].map((most, index) => Number(waits()[index]) / most);
    expect(waits()).toHaveLength(7);
    expect(shares.every((share) => share >= 0.5 && share <= 1)).toBe(true);
    expect(new Set(shares).size).toBeGreaterThan(1);
  });

  it.each([
    [() => ({ 'retry-after': '20' }), 20_000, 20_250],
    [() => ({ 'retry-after': '20', 'retry-after-ms': '1500' }), 1500, 1750],
    [() => ({ 'retry-after': new Date(Date.now() + 600_000).toUTCString() }), 590_000, 600_250],
    [() => ({ 'retry-after': '-5' }), 250, 500],
    [() => ({ 'retry-after': 'soon' }), 250, 500],
  ])('honour Retry-After, and ignore nonsense in it (%#)', async (headers, least, most) => {
    await withRetries(scriptedDecisionModel([fault(429, headers()), 1]), 2).decide(request);
    expect(waits()[0]).toBeGreaterThanOrEqual(least);
    expect(waits()[0]).toBeLessThanOrEqual(most);
  });

  it.each([fault(400), fault(501), new Error('A bug.')])('do not repeat %s', async (error) => {
    await expect(withRetries(scriptedDecisionModel([error, 1]), 2).decide(request)).rejects.toBe(error);
  });
});

describe('the cap on concurrent calls', () => {
  it('serves in order, drops a cancelled call from the queue, and frees the place of one that fails', async () => {
    const inner = scriptedDecisionModel([new Error('Down.'), 1, 1]);
    const model = withConcurrency(inner, 1);
    const controller = new AbortController();
    const calls = ['a', 'b', 'c', 'd'].map((response) =>
      model.decide({ ...request, state: { response } }, response === 'b' ? controller : {}),
    );
    controller.abort();
    const settled = await Promise.allSettled(calls);
    expect(settled.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled', 'fulfilled']);
    expect(inner.requests.map(({ state }) => state.response)).toEqual(['a', 'c', 'd']);
  });

  it('frees the place of a call that hangs, and does not count the wait against the next', async () => {
    vi.useFakeTimers();
    const hanging = scriptedDecisionModel((_, { index }) => (index === 0 ? new Promise<never>(() => {}) : 1));
    const model = withCallLimits(hanging, { concurrency: 1, timeout: '1s' });
    const settled = Promise.allSettled([model.decide(request), model.decide(request)]);
    await vi.advanceTimersByTimeAsync(1000).finally(vi.useRealTimers);
    expect(await settled).toMatchObject([{ reason: { code: 'timeout' } }, { status: 'fulfilled' }]);
    expect(isChatModel(model)).toBe(false);
  });
});

describe('the breaker', () => {
  it('is not opened by requests that the provider refuses', async () => {
    const inner = scriptedDecisionModel(() => fault(400));
    const model = withBreaker(inner);
    for (let call = 0; call < 50; call++) await model.decide(request).catch(() => {});
    expect(inner.requests).toHaveLength(50);
  });

  it('takes calls that never answer for an outage', async () => {
    const inner = scriptedDecisionModel(
      (_, { signal }) =>
        new Promise<Error>((resolve) => signal?.addEventListener('abort', () => resolve(signal.reason))),
    );
    const model = withTimeout(withBreaker(inner), 20);
    await Promise.allSettled(Array.from({ length: 41 }, () => model.decide(request)));
    await expect(model.decide(request)).rejects.toThrow(/does not answer in time.*was not sent/);
    expect(inner.requests).toHaveLength(41);
  });
});
