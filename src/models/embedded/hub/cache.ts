import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, stat, statfs, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { fingerprintOf } from '../../../core/fingerprint.js';
import { isRecord } from '../../../core/record.js';
import { ModelError } from '../../model.js';
import { ENGINES, type EngineName } from './architecture.js';
import { parseJson } from './json-file.js';
import { formatBytes } from './progress.js';

const MANIFEST = 'manifest.json';
/** Folders with this prefix hold unfinished work, and are never read as models. */
const PARTIAL = 'partial-';

export interface CachedModel {
  readonly engine: EngineName;
  /** The GGUF file, or the folder with the ONNX graph and the tokenizer. */
  readonly path: string;
  /** Such as `repo@commit`. */
  readonly version: string;
  /** A hash of the weights, the tokenizer and the importer's version. */
  readonly fingerprint: string;
  readonly englishOnly: boolean;
}

/** `path` is relative to the manifest's folder, so that a cache can be moved. */
export interface Manifest extends CachedModel {
  /** For a model on disk: the sizes and times of its files when they were read. */
  readonly stamp?: string;
}

/** `VERIDICT_CACHE_DIR`, else the platform's place for caches. */
export function cacheFolder(env: NodeJS.ProcessEnv, platform: NodeJS.Platform = process.platform): string {
  if (env.VERIDICT_CACHE_DIR) return resolve(env.VERIDICT_CACHE_DIR.replace(/^~(?=$|[\\/])/, homedir));
  if (platform === 'win32') return join(env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'veridict', 'Cache');
  if (env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME)) return join(env.XDG_CACHE_HOME, 'veridict');
  return join(env.HOME || homedir(), platform === 'darwin' ? 'Library/Caches' : '.cache', 'veridict');
}

/** The folder of one model: a name that people can read, then a hash of what identifies it. */
export function modelFolder(env: NodeJS.ProcessEnv, label: string, identity: readonly unknown[]): string {
  const readable = label.replace(/[^\w.-]+/g, '--').slice(0, 80);
  return join(cacheFolder(env), 'models', `${readable}-${fingerprintOf(identity).slice(0, 12)}`);
}

/** The model in one of `formats`, unless a file of it is missing or has changed its size. */
export async function findModel(
  folder: string,
  formats: readonly string[],
  stamp?: string,
): Promise<CachedModel | undefined> {
  for (const format of formats) {
    const home = join(folder, format);
    const stored = parseJson(await readFile(join(home, MANIFEST), 'utf8').catch(() => ''));
    if (!isRecord(stored) || !isRecord(stored.sizes) || stored.stamp !== stamp) continue;
    const intact = Object.entries(stored.sizes).map(async ([name, size]) => {
      return (await stat(join(home, name)).catch(() => undefined))?.size === size;
    });
    const { path, version, fingerprint, englishOnly } = stored;
    const engine = ENGINES.find((name) => name === stored.engine);
    if (!engine) continue;
    if (typeof path !== 'string' || typeof version !== 'string' || typeof fingerprint !== 'string') continue;
    if ((await Promise.all(intact)).includes(false)) continue;
    return { engine, path: resolve(home, path), version, fingerprint, englishOnly: englishOnly === true };
  }
  return undefined;
}

/**
 * The folder for unfinished work with this name, which keeps what an earlier run left in it. All other unfinished work
 * on the model is removed, so the caller must hold its lock.
 */
export async function workFolder(folder: string, name: string): Promise<string> {
  await clearWork(folder, name);
  const path = join(folder, PARTIAL + name);
  await mkdir(path, { recursive: true });
  return path;
}

export async function clearWork(folder: string, except?: string): Promise<void> {
  for (const name of await readdir(folder)) {
    if (name.startsWith(PARTIAL) && name !== PARTIAL + except) await remove(join(folder, name));
  }
}

/** Has `fill` write a model into a folder of its own, and makes that the model with one rename once it is on disk. */
export async function publish(
  folder: string,
  format: string,
  fill: (staging: string) => Promise<Manifest>,
): Promise<CachedModel> {
  const staging = join(folder, PARTIAL + randomUUID());
  const home = join(folder, format);
  await mkdir(staging);
  try {
    const manifest = await fill(staging);
    const sizes: Record<string, number> = {};
    for (const name of await readdir(staging)) sizes[name] = await flush(join(staging, name));
    await writeFile(join(staging, MANIFEST), JSON.stringify({ ...manifest, sizes }, null, 2), { flush: true });
    await remove(home);
    await rename(staging, home);
    await clearWork(folder);
    const { stamp: _, ...model } = manifest;
    return { ...model, path: resolve(home, model.path) };
  } finally {
    await remove(staging);
  }
}

/** Throws unless the disk of `folder` has room for `bytes`. A file system that gives no figures is trusted. */
export async function requireSpace(folder: string, bytes: number, model: string): Promise<void> {
  const disk = await statfs(folder).catch(() => undefined);
  if (!disk?.blocks || disk.bavail * disk.bsize >= bytes) return;
  throw new ModelError(
    'disk_full',
    `Preparing ${model} needs ${formatBytes(bytes)}, and ${folder} has ${formatBytes(disk.bavail * disk.bsize)} free: make room, or set VERIDICT_CACHE_DIR.`,
  );
}

/** Forces a file to disk, and gives its size. */
async function flush(path: string): Promise<number> {
  const file = await open(path, 'r+');
  try {
    await file.sync();
    return (await file.stat()).size;
  } finally {
    await file.close();
  }
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true });
}
