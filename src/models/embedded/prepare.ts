import { abortError } from '../../core/deadline.js';
import { messageOf, VeridictError } from '../../core/errors.js';
import { ModelError } from '../model.js';
import { type EngineName, formatsFor } from './hub/architecture.js';
import { type CachedModel, cacheFolder, findModel, modelFolder } from './hub/cache.js';
import { prepareFromDisk } from './hub/from-disk.js';
import type { Job } from './hub/job.js';
import { findOrBuild } from './hub/lock.js';
import { type HubName, parseModelName } from './hub/names.js';
import { type FetchProgress, progressPrinter } from './hub/progress.js';

export type { FetchProgress };

export interface PrepareOptions {
  readonly signal?: AbortSignal;
  /** Where the cache, hub and proxy settings are read. Default: `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
  /** Without it, progress goes to standard error. */
  readonly onProgress?: (progress: FetchProgress) => void;
  /** Called before any weights are fetched or imported, and not for a cached model. What it throws ends the work. */
  readonly beforeFetch?: (engine: EngineName) => void;
}

export interface PreparedModel extends CachedModel {
  /** Whether these are the weights of a model that has a name of its own, such as `local`. */
  readonly isDefault: boolean;
}

/**
 * Makes `local`, `local:checker` or `local:MODEL` ready for its engine: downloads, verifies and imports it into the
 * cache, unless it is there already, in which case it uses no network and prints nothing.
 */
export async function prepareModel(name: string, options: PrepareOptions = {}): Promise<PreparedModel> {
  const { env = process.env, signal = new AbortController().signal, beforeFetch = () => {} } = options;
  const printer = progressPrinter(process.stderr);
  const onProgress = options.onProgress ?? printer.report;
  try {
    signal.throwIfAborted();
    const source = await parseModelName(name);
    const model = source.kind === 'hub' ? source.repo : source.path;
    const report: Job['report'] = (phase, done = 0, total = 0) => onProgress({ model, phase, done, total });
    const job = { env, signal, report, beforeFetch };
    if (source.kind !== 'hub') return { ...(await prepareFromDisk(source, job)), isDefault: false };
    // The weights of the judges were fitted to the parts as they are stored by default.
    if (source.pinned?.isPart) job.env = { ...env, VERIDICT_T5_BITS: '8' };
    return { ...(await prepareFromHub(source, job)), isDefault: source.pinned !== undefined };
  } catch (error) {
    throw signal.aborted ? abortError(signal) : explained(error, env);
  } finally {
    printer.end();
  }
}

async function prepareFromHub(name: HubName, job: Job): Promise<CachedModel> {
  // The key is the revision as it was asked for, so that finding a branch's model again needs no network.
  const folder = modelFolder(job.env, name.repo, [name.repo, name.revision, name.file]);
  const formats = Object.values(formatsFor(job.env));
  const find = (): Promise<CachedModel | undefined> => findModel(folder, formats);
  const cached = await find();
  if (cached) return cached;
  if (name.pinned) job.beforeFetch(name.pinned.engine);
  if (/^(1|on|yes|true)$/i.test(job.env.HF_HUB_OFFLINE ?? '')) {
    throw new ModelError(
      'hub_offline',
      `${name.repo} is not in ${cacheFolder(job.env)} and HF_HUB_OFFLINE is set: unset it for one run, or copy a filled cache there.`,
    );
  }
  const { fetchFromHub } = await import('./hub/from-hub.js');
  return findOrBuild(folder, job, find, (locked) => fetchFromHub(name, folder, locked));
}

/** Gives a fault of the file system its remedy. */
function explained(error: unknown, env: NodeJS.ProcessEnv): unknown {
  if (error instanceof VeridictError || !(error instanceof Error && 'syscall' in error)) return error;
  const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes((error as NodeJS.ErrnoException).code ?? '');
  const remedy = isFull ? 'make room and run again to resume, or set' : 'make it writable, or set';
  return new ModelError(
    isFull ? 'disk_full' : 'cache_unwritable',
    `Cannot write to the model cache ${cacheFolder(env)} (${messageOf(error)}): ${remedy} VERIDICT_CACHE_DIR.`,
    { cause: error },
  );
}
