import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { ConfigError, messageOf } from '../core/errors.js';
import { decodeText } from '../text/encoding.js';

const MAX_MIB = 16;
const PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist: check the path',
  ENOTDIR: 'does not exist: check the path',
  EISDIR: 'is a folder: name a file',
  EACCES: 'cannot be read: check its permissions',
};

/** A file's text, in any encoding that people save. `what` names it in errors, such as `The policy file`. */
export function readTextFile(path: string, what: string, maxMiB = MAX_MIB): Promise<string> {
  return readText(createReadStream(path), `${what} ${path}`, maxMiB);
}

export async function readText(stream: Readable, subject: string, maxMiB = MAX_MIB): Promise<string> {
  const bytes = await getStreamAsBuffer(stream, { maxBuffer: maxMiB * 2 ** 20 }).catch(
    (thrown: NodeJS.ErrnoException) => {
      if (thrown instanceof MaxBufferError)
        throw new ConfigError(`${subject} is larger than ${maxMiB} MiB: use a smaller one.`);
      const problem = PROBLEMS[thrown.code ?? ''] ?? `cannot be read: ${messageOf(thrown)}`;
      throw new ConfigError(`${subject} ${problem}.`, { cause: thrown });
    },
  );
  return textOf(bytes, subject);
}

export function textOf(bytes: Buffer, subject: string): string {
  const text = decodeText(bytes);
  if (text.includes('\0') || text.startsWith('%PDF-')) {
    throw new ConfigError(`${subject} is not a text file: save it as plain text.`);
  }
  return text;
}
