import { mkdir, rmdir } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CachedModel } from './cache.js';
import type { Job } from './job.js';

/** How long after a holder was killed its lock is taken over. */
const STALE_MS = 15_000;
const POLL_MS = 200;

/** The model that `find` finds. Failing that, one process runs `build` while the others wait for its result. */
export async function findOrBuild(
  folder: string,
  job: Job,
  find: () => Promise<CachedModel | undefined>,
  build: (job: Job) => Promise<CachedModel>,
): Promise<CachedModel> {
  const { lock } = (await import('proper-lockfile')).default;
  for (let isWaiting = false; ; isWaiting = true) {
    await mkdir(folder, { recursive: true });
    const lost = new AbortController();
    const options = { stale: STALE_MS, update: 2000, realpath: false, onCompromised: () => lost.abort() };
    const release = await lock(folder, options).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED') throw error;
    });
    if (!release) {
      if (!isWaiting) job.report('wait');
      await sleep(POLL_MS, undefined, { signal: job.signal });
      continue;
    }
    try {
      await mkdir(folder, { recursive: true });
      const model = (await find()) ?? (await build({ ...job, signal: AbortSignal.any([job.signal, lost.signal]) }));
      job.report('ready');
      return model;
    } catch (error) {
      // A process that was suspended for long finds its lock taken, and waits like any other.
      if (lost.signal.aborted && !job.signal.aborted) continue;
      // A mistyped name leaves no empty folder behind.
      await rmdir(folder).catch(() => {});
      throw error;
    } finally {
      await release().catch(() => {});
    }
  }
}
