import { createHash } from 'node:crypto';
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ConfigError, messageOf } from '../../../core/errors.js';
import { fingerprintOf } from '../../../core/fingerprint.js';
import { weightFilesIn } from '../safetensors.js';
import { engineFor, formatsFor, importerFor, sideFiles, unsupported } from './architecture.js';
import { type CachedModel, clearWork, findModel, type Manifest, modelFolder, publish, requireSpace } from './cache.js';
import { digestOf } from './checksum.js';
import { chooseGguf, ggufChoices, inspectGguf, partsOf } from './gguf-files.js';
import type { Job } from './job.js';
import { readJsonFile } from './json-file.js';
import { findOrBuild } from './lock.js';
import { type DiskName, isEnglishOnly } from './names.js';

interface DiskFiles {
  readonly paths: readonly string[];
  readonly bytes: number;
  /** Changes when the size or time of any of the files does. */
  readonly stamp: string;
}

/** A GGUF file is used where it lies, and a folder is imported into the cache. The user's files are only read. */
export async function prepareFromDisk({ kind, path }: DiskName, job: Job): Promise<CachedModel> {
  if (kind === 'file') return prepareGguf(path, job);
  const names = await readdir(path).catch(unreadable);
  const hasWeights = names.some((name) => name.endsWith('.safetensors'));
  const config = hasWeights ? await readJsonFile(join(path, 'config.json')) : {};
  const engine = engineFor(config);
  const choices = ggufChoices(names);
  if (!engine && choices.length > 0) return prepareGguf(join(path, chooseGguf(choices, path)), job);
  const weights = await weightFilesIn(path);
  if (!engine) throw unsupported(path, config);

  const files = await survey([...sideFiles(engine, names, path), ...weights].map((name) => join(path, name)));
  const importer = importerFor(engine, config, files.bytes, job.env);
  const folder = modelFolder(job.env, basename(path), [path]);
  const find = (): Promise<CachedModel | undefined> => findModel(folder, [importer.format], files.stamp);
  const cached = await find();
  if (cached) return cached;
  job.beforeFetch(engine);
  return findOrBuild(folder, job, find, async (locked) => {
    await clearWork(folder);
    await requireSpace(folder, importer.estimatedBytes, path);
    const identity = await identify(path, files, importer.settings, locked);
    return publish(folder, importer.format, async (staging) => {
      await importer.run(path, staging, locked);
      return { ...identity, engine, path: importer.entry, englishOnly: isEnglishOnly(path, config._name_or_path) };
    });
  });
}

async function prepareGguf(anyPart: string, job: Job): Promise<CachedModel> {
  const [path] = partsOf(anyPart);
  const files = await survey(partsOf(path));
  const folder = modelFolder(job.env, basename(path), [path]);
  const format = formatsFor(job.env).gguf;
  const find = (): Promise<CachedModel | undefined> => findModel(folder, [format], files.stamp);
  const cached = await find();
  if (cached) return cached;
  job.beforeFetch('llama');
  const header = await inspectGguf(path, path);
  const { stamp, ...identity } = await identify(path, files, undefined, job);
  const model = { ...identity, ...header, engine: 'llama', path } as const;
  // The cache only saves hashing the file again, so the model also runs where there is none to write to.
  return findOrBuild(folder, job, find, () => publish(folder, format, async () => ({ ...model, stamp }))).catch(
    () => model,
  );
}

async function survey(paths: readonly string[]): Promise<DiskFiles> {
  const stats = await Promise.all(paths.map((path) => stat(path).catch(unreadable)));
  const stamp = fingerprintOf(
    paths,
    stats.map(({ size, mtimeMs }) => [size, mtimeMs]),
  );
  return { paths, stamp, bytes: stats.reduce((sum, { size }) => sum + size, 0) };
}

/** Names a model by its content, so that a copy elsewhere has the same fingerprint and a retrained one has another. */
async function identify(
  path: string,
  { paths, bytes, stamp }: DiskFiles,
  settings: string | undefined,
  job: Job,
): Promise<Pick<Manifest, 'version' | 'fingerprint' | 'stamp'>> {
  const sums: string[] = [];
  let done = 0;
  const advance = (count: number): void => {
    done += count;
    job.report('verify', done, bytes);
  };
  for (const file of paths)
    sums.push(await digestOf(file, createHash('sha256'), job.signal, advance).catch(unreadable));
  sums.sort();
  const version = `${basename(path)}@${fingerprintOf(sums).slice(0, 12)}`;
  return { version, fingerprint: fingerprintOf(settings, sums), stamp };
}

function unreadable(cause: unknown): never {
  throw new ConfigError(`Cannot read the model (${messageOf(cause)}): check its files.`, { cause });
}
