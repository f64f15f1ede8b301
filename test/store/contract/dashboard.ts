import { expect, onTestFinished, vi } from 'vitest';
import { opened, type Tests } from '../databases.js';
import { ended, newRun } from '../runs.js';

export function dashboardContract({ it }: Tests) {
  it('sums outcomes, passes, rescues, failures and tokens over hours and days', async (store) => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const runs = [
      ['2026-03-01T23:59:59Z', ['fine']],
      ['2026-03-02T00:00:00Z', ['bad', 'bad again', 'fine']],
      ['2026-03-02T02:10:00Z', ['hold']],
      ['2026-03-02T02:20:00Z', ['bad']],
    ] as const;
    for (const [time, drafts] of runs) {
      vi.setSystemTime(time);
      await store.save(newRun(), await ended(...drafts));
      await store.tidy();
    }
    await store.save(newRun({ policy: 'other' }), await ended('refuse'));
    const query = { policy: 'support', since: new Date('2026-03-01T23:30:00Z') };
    const hourly = await store.dashboard(query);
    expect(hourly).toMatchObject({
      ...{ runs: 4, outcomes: { ACCEPTED: 2, REJECTED: 0, HUMAN_REVIEW: 1, FAILED: 1 }, attempts: 6 },
      ...{ firstAttemptPasses: 1, rescues: 1, usage: { inputTokens: 60, outputTokens: 12 } },
      failures: [{ name: 'Is tasteful.', runs: 3 }],
    });
    expect(hourly.series.map(({ start, runs }) => `${start.slice(11, 16)} ${runs}`)).toEqual([
      '23:00 1',
      '00:00 1',
      '01:00 0',
      '02:00 2',
    ]);
    expect(hourly.series[2]?.latencyMs).toEqual({ p50: null, p95: null, p99: null });
    expect((await store.dashboard({ since: query.since, step: 'day' })).series.map(({ runs }) => runs)).toEqual([1, 4]);
    for (const since of [new Date(0), new Date('2027-01-01'), new Date(Number.NaN)]) {
      await expect(store.dashboard({ since })).rejects.toMatchObject({ name: 'ConfigError' });
    }
  });

  it('counts each run once while others write and read, with percentiles within 2%', async (store, location) => {
    const other = await opened(location);
    const { outcome } = await ended('fine');
    await Promise.all(
      Array.from({ length: 100 }, async (_, index) => {
        const slow = { ...outcome, toJSON: outcome.toJSON, durationMs: (index + 1) * 100 };
        await (index % 2 ? store : other).save(newRun({ id: `r${index}` }), { outcome: slow });
        if (index % 7 === 0) await (index % 2 ? store : other).dashboard();
      }),
    );
    const { runs, latencyMs } = await store.dashboard();
    expect(runs).toBe(100);
    for (const [found, exact] of [
      [latencyMs.p50, 5000],
      [latencyMs.p95, 9500],
      [latencyMs.p99, 9900],
    ] as const) {
      expect(Math.abs((found ?? 0) / exact - 1)).toBeLessThan(0.02);
    }
  });
}
