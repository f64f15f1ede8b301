import { expect, test, vi } from 'vitest';
import { workOnJobs } from '../../src/server/background.js';
import type { WorkOptions } from '../../src/store/jobs/queue.js';
import type { StoredRun } from '../../src/store/run.js';

test('a queued run is counted once it is stored, and not by a transaction that may yet fail', () => {
  const work = vi.fn<(handler: unknown, options: WorkOptions) => void>();
  const ran = vi.fn();
  workOnJobs({ jobs: { work }, policies: [], observer: { ran } } as never, 1);
  const options = work.mock.calls[0]?.[1];
  const run = { policy: 'default' } as StoredRun;
  options?.notify?.(run);
  options?.notify?.(run);
  options?.onEnded?.(run);
  expect(ran.mock.calls).toEqual([[run]]);
});
