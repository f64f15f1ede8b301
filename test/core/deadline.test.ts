import { getEventListeners } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { timeLeft, withDeadline } from '../../src/core/deadline.js';
import { formatDuration, toMilliseconds } from '../../src/core/duration.js';

const what = 'The work';
beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test('a time-out aborts the work and rejects, though the work ignores it', async () => {
  const work = vi.fn(() => new Promise(() => {}));
  const result = withDeadline(work, { what, timeoutMs: 1500 }).catch((error) => error);
  await vi.advanceTimersByTimeAsync(1499);
  expect(work.mock.calls[0][0].aborted).toBe(false);
  await vi.advanceTimersByTimeAsync(1);
  expect(work.mock.calls[0][0].aborted).toBe(true);
  expect(await result).toMatchObject({ code: 'timeout', message: expect.stringContaining('within 1.5 s') });
});

test('a result that comes late from blocking code is a time-out', async () => {
  vi.useRealTimers();
  const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  await expect(withDeadline(block, { what, timeoutMs: 1 })).rejects.toMatchObject({ code: 'timeout' });
});

test('work that answers its abort with a result is still cancelled', async () => {
  const controller = new AbortController();
  const work = (signal) => new Promise((resolve) => signal.addEventListener('abort', () => resolve(true)));
  const result = withDeadline(work, { what, signal: controller.signal });
  controller.abort('enough');
  await expect(result).rejects.toMatchObject({ code: 'cancelled', cause: 'enough' });
});

test('no timer or listener is left behind', async () => {
  const options = { what, timeoutMs: 1000, signal: new AbortController().signal };
  expect(await withDeadline(() => 1, options)).toBe(1);
  await expect(withDeadline(() => Promise.reject(new Error('own')), options)).rejects.toThrow('own');
  await expect(withDeadline(() => 1, { ...options, signal: {} })).rejects.toThrow(/AbortSignal/);
  expect(vi.getTimerCount()).toBe(0);
  expect(getEventListeners(options.signal, 'abort')).toEqual([]);
});

test.each([
  [100, 900],
  [900, 100],
])('the time left is that of the nearer of %d and %d ms', async (outer, inner) => {
  const work = (signal) => withDeadline(timeLeft, { what, timeoutMs: inner, signal });
  expect(await withDeadline(work, { what, timeoutMs: outer })).toBe(100);
  expect(timeLeft(undefined)).toBe(Number.POSITIVE_INFINITY);
});

test('a duration is milliseconds or text with a unit', () => {
  const durations = [250, '500ms', '1.5s', ' 2 M ', '2min', '1h'];
  expect(durations.map((duration) => toMilliseconds(duration))).toEqual([250, 500, 1500, 120_000, 120_000, 3_600_000]);
  expect([250, 1500, 2000].map(formatDuration)).toEqual(['250 ms', '1.5 s', '2 s']);
});

test.each([0, -1, Number.NaN, 2 ** 31, '30', '0s', '1d', '600h', '', null])('%j is no duration', (duration) => {
  expect(() => toMilliseconds(duration, 'wait')).toThrow(/^wait must be a duration/);
});
