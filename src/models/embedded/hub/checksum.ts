import { createHash, type Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { HubFile } from './listing.js';

/** An empty hash of the kind that the file's sum is. */
export function hashFor({ size, sum }: HubFile): Hash {
  return sum.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
}

/** Feeds a file to `hash` and gives the digest. `onBytes` hears of each piece read. */
export async function digestOf(
  path: string,
  hash: Hash,
  signal: AbortSignal,
  onBytes: (count: number) => void,
): Promise<string> {
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
    hash.update(chunk);
    onBytes(chunk.length);
  }
  return hash.digest('hex');
}
