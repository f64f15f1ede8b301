import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { ConfigError } from '../../../core/errors.js';
import { fingerprintOf } from '../../../core/fingerprint.js';
import { formatsFor } from './architecture.js';
import { type CachedModel, clearWork, type Manifest, publish, requireSpace, workFolder } from './cache.js';
import { hubClient } from './client.js';
import { bytesPresent, downloadFiles, sizeOf, storedName } from './download.js';
import { inspectGguf } from './gguf-files.js';
import type { Job } from './job.js';
import { type HubFile, listRepository } from './listing.js';
import { type HubName, isEnglishOnly } from './names.js';
import { type FetchPlan, planFetch } from './plan.js';

/** Downloads a model into its `folder` of the cache and imports it. The caller holds the lock. */
export async function fetchFromHub(name: HubName, folder: string, job: Job): Promise<CachedModel> {
  const client = hubClient(name.repo, job);
  try {
    const snapshot = name.pinned ?? (await listRepository(client, name.repo, name.revision));
    const plan = await planFetch(client, snapshot, name.file, job.env);
    if (!name.pinned) job.beforeFetch(plan.importer?.engine ?? 'llama');

    const downloads = await workFolder(folder, fingerprintOf(plan.files).slice(0, 12));
    const total = sizeOf(plan.files);
    const present = Math.min(await bytesPresent(plan.files, downloads), total);
    await requireSpace(folder, total - present + (plan.importer?.estimatedBytes ?? 0), name.repo);
    job.report('download', present, total);
    try {
      if (plan.importer) {
        const files = plan.files.filter((file) => !file.path.endsWith('.safetensors'));
        await downloadFiles(client, { ...plan, files }, downloads, { ...job, report: () => {} });
        await plan.importer.check(downloads);
      }
      await downloadFiles(client, plan, downloads, job);
      const format = plan.importer?.format ?? formatsFor(job.env).gguf;
      return await publish(folder, format, (staging) => install(plan, downloads, staging, job));
    } catch (error) {
      // Other faults keep the download for the next run, but a model that cannot be imported has no use for it.
      if (error instanceof ConfigError) await clearWork(folder);
      throw error;
    }
  } finally {
    await client.close();
  }
}

async function install(plan: FetchPlan, downloads: string, staging: string, job: Job): Promise<Manifest> {
  const { repo, commit, files, importer } = plan;
  const fingerprint = fingerprintOf(importer?.settings, files.map((file) => file.sum).sort());
  if (importer) {
    await importer.run(downloads, staging, job);
    const { engine, entry: path } = importer;
    return { engine, path, version: `${repo}@${commit}`, fingerprint, englishOnly: isEnglishOnly(repo) };
  }
  const first = files[0] as HubFile;
  const path = storedName(first);
  const header = await inspectGguf(join(downloads, path), `${repo}/${first.path}`);
  for (const name of files.map(storedName)) await rename(join(downloads, name), join(staging, name));
  const englishOnly = header.englishOnly || isEnglishOnly(repo);
  return { engine: 'llama', path, version: `${repo}/${first.path}@${commit}`, fingerprint, englishOnly };
}
