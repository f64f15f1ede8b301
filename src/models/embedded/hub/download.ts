import { open, rm, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { ModelError } from '../../model.js';
import { digestOf, hashFor } from './checksum.js';
import type { HubClient } from './client.js';
import type { Job } from './job.js';
import { fetchSmall, type HubFile, type Snapshot } from './listing.js';

/** No separator, drive, stream or leading dot, on any platform. */
const SAFE_NAME = /^\w[\w.+=,() -]{0,199}$/;
const SUM = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

/** The name under which a file of the hub is stored. Its folders in the repository are dropped. */
export function storedName({ path }: HubFile): string {
  const name = posix.basename(path);
  if (SAFE_NAME.test(name) && !path.split('/').some((segment) => /^\.{0,2}$/.test(segment))) return name;
  throw new ModelError('hub_reply', `The hub lists the unsafe file name ${JSON.stringify(path)}: use another model.`);
}

export function sizeOf(files: readonly { readonly size: number }[]): number {
  return files.reduce((sum, file) => sum + file.size, 0);
}

/** The bytes of `files` that an earlier download left in `folder`. */
export async function bytesPresent(files: readonly HubFile[], folder: string): Promise<number> {
  const sizes = files.map(async (file) => ({ size: await sizeOnDisk(join(folder, storedName(file))) }));
  return sizeOf(await Promise.all(sizes));
}

/** A small file's text, verified. */
export async function fetchText(client: HubClient, snapshot: Snapshot, file: HubFile): Promise<string> {
  const { body } = await fetchSmall(client, addressOf(client, snapshot, file));
  if (hashFor(file).update(body).digest('hex') !== file.sum) throw mismatch(snapshot, file);
  return body.toString();
}

/** Completes the snapshot's files in `folder`, then checks every byte on disk against their sums. */
export async function downloadFiles(client: HubClient, snapshot: Snapshot, folder: string, job: Job): Promise<void> {
  const pathOf = (file: HubFile): string => join(folder, storedName(file));
  // What an earlier run left may have been damaged by a power cut, so a bad file is fetched once more from its start.
  let pending = snapshot.files;
  for (let round = 0; pending[0]; round++) {
    if (round === 2) throw mismatch(snapshot, pending[0]);
    const total = sizeOf(pending);
    let done = await bytesPresent(pending, folder);
    const advance = (phase: 'download' | 'verify', bytes: number): void => {
      done += bytes;
      job.report(phase, Math.min(done, total), total);
    };
    advance('download', 0);
    for (const file of pending) {
      await download(client, addressOf(client, snapshot, file), file, pathOf(file), (n) => advance('download', n));
    }
    done = 0;
    const bad: HubFile[] = [];
    for (const file of pending) {
      if ((await digestOf(pathOf(file), hashFor(file), job.signal, (n) => advance('verify', n))) === file.sum) continue;
      await rm(pathOf(file));
      bad.push(file);
    }
    pending = bad;
  }
}

async function download(
  client: HubClient,
  url: URL,
  { size }: HubFile,
  path: string,
  onBytes: (change: number) => void,
): Promise<void> {
  let present = await sizeOnDisk(path);
  const attempt = async (): Promise<void> => {
    const file = await open(path, 'a');
    try {
      if (present >= size) return;
      const { statusCode, body } = await client.get(url, present > 0 ? { range: `bytes=${present}-` } : {});
      if (statusCode !== 206 && present > 0) {
        // The server ignored the range and starts again.
        await file.truncate(0);
        onBytes(-present);
        present = 0;
      }
      for await (const chunk of body as AsyncIterable<Buffer>) {
        await file.appendFile(chunk);
        present += chunk.length;
        onBytes(chunk.length);
        // The checksum will refuse it; reading on could fill the disk.
        if (present > size) return;
      }
      if (present < size) throw new Error('the reply ended early');
    } finally {
      await file.close();
    }
  };
  await client.retrying(attempt, () => present);
}

function addressOf(client: HubClient, { repo, commit }: Snapshot, file: HubFile): URL {
  // The hub masks the sums of a gated repository from those without access.
  if (!SUM.test(file.sum)) {
    throw new ModelError(
      'hub_refused',
      `The hub gives no checksum for ${storedName(file)} of ${repo}: if it is gated, accept its terms and set HF_TOKEN.`,
    );
  }
  return client.url(...repo.split('/'), 'resolve', commit, ...file.path.split('/'));
}

async function sizeOnDisk(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

function mismatch({ repo }: Snapshot, file: HubFile): ModelError {
  return new ModelError(
    'checksum',
    `${file.path} of ${repo} does not match its checksum and was discarded: check HF_ENDPOINT and any proxy, then run again.`,
  );
}
