import { createHash } from 'node:crypto';
import { constants } from 'node:fs';
import { open } from 'node:fs/promises';

/** The hash, in hexadecimal, of `header` and then a file of any size, read a block at a time. */
export async function digestOf(
  path: string | Buffer,
  algorithm: string,
  signal: AbortSignal,
  header = '',
): Promise<string> {
  const hash = createHash(algorithm).update(header);
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const block = Buffer.allocUnsafe(2 ** 16);
    for (;;) {
      signal.throwIfAborted();
      const { bytesRead } = await file.read(block, 0, block.length, null);
      if (bytesRead === 0) return hash.digest('hex');
      hash.update(block.subarray(0, bytesRead));
    }
  } finally {
    await file.close();
  }
}
