import { isAscii, isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { ConfigError, messageOf } from '../../core/errors.js';
import { decoderFor, type Encoding, encodingOf } from '../../text/encoding.js';
import { dataError, MAX_ROW_LENGTH, ROW_TOO_LONG } from './entry.js';

const MAX_PIPED_MIB = 64;
const HEAD_LENGTH = 65_536;
const NO_SUCH_FILE = 'does not exist: check the path';
const PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: NO_SUCH_FILE,
  ENOTDIR: NO_SUCH_FILE,
  EISDIR: 'is a folder: name a file',
  EACCES: 'cannot be read: check its permissions',
};

/** A file's text, which can be read any number of times without being held in memory. */
export interface Text {
  readonly name: string;
  /** SHA-256 of the bytes. */
  readonly hash: string;
  /** The beginning. */
  readonly head: string;
  /** The text in pieces, with every line ending as `\n`. */
  chunks(): AsyncGenerator<string>;
}

type Bytes = () => AsyncIterable<Buffer> | Iterable<Buffer>;

/** Opens a file, or `-` for standard input, and works out its encoding. */
export async function openText(path: string, what = 'The data set'): Promise<Text> {
  const name = path === '-' ? 'Standard input' : path;
  try {
    const bytes = await bytesOf(path, name);
    const { hash, encoding } = await survey(bytes, name);
    const chunks = (): AsyncGenerator<string> => decode(bytes, encoding);
    let head = '';
    for await (const chunk of chunks()) {
      head += chunk;
      if (head.length >= HEAD_LENGTH) break;
    }
    if (head.includes('\0') || head.startsWith('%PDF-')) throw notText(name);
    return { name, hash, head, chunks };
  } catch (thrown) {
    if (thrown instanceof ConfigError) throw thrown;
    const problem = PROBLEMS[(thrown as NodeJS.ErrnoException).code ?? ''] ?? `cannot be read: ${messageOf(thrown)}`;
    throw new ConfigError(`${what} ${name} ${problem}.`, { cause: thrown });
  }
}

/** All of the text, for formats that cannot be streamed. */
export async function wholeText(
  text: Text,
  maxMiB: number,
  remedy = 'save it as JSON Lines or CSV, which stream',
): Promise<string> {
  let whole = '';
  for await (const chunk of text.chunks()) {
    whole += chunk;
    if (whole.length > maxMiB * 2 ** 20) {
      throw new ConfigError(`${text.name} is larger than ${maxMiB} MiB: ${remedy}.`);
    }
  }
  return whole;
}

function notText(name: string): ConfigError {
  return new ConfigError(`${name} is not a text file: save it as CSV or JSON Lines.`);
}

async function bytesOf(path: string, name: string): Promise<Bytes> {
  const before = path === '-' ? undefined : await stat(path);
  if (before?.isFile()) {
    const requireUnchanged = async (): Promise<void> => {
      const now = await stat(path).catch(() => undefined);
      if (now?.size === before.size && now.mtimeMs === before.mtimeMs) return;
      throw new ConfigError(`${name} changed while it was being read: start again.`);
    };
    return async function* () {
      await requireUnchanged();
      yield* createReadStream(path);
      await requireUnchanged();
    };
  }
  // A pipe can be read only once.
  const kept: Buffer[] = [];
  let size = 0;
  for await (const chunk of (before ? createReadStream(path) : process.stdin) as AsyncIterable<Buffer>) {
    kept.push(chunk);
    size += chunk.length;
    if (size > MAX_PIPED_MIB * 2 ** 20) {
      throw new ConfigError(`${name} holds more than ${MAX_PIPED_MIB} MiB: save it as a file, which streams.`);
    }
  }
  return () => kept;
}

/** The encoding takes the whole file to tell: the first accent may come after a million plain lines. */
async function survey(bytes: Bytes, name: string): Promise<{ hash: string; encoding: Encoding }> {
  const hash = createHash('sha256');
  let head: Buffer = Buffer.alloc(0);
  let rest: Buffer | undefined;
  let line = 1;
  const first: { utf8?: number; other?: number } = {};
  const classify = (part: Buffer): void => {
    if (!isAscii(part)) first[isUtf8(part) ? 'utf8' : 'other'] ??= line;
  };
  for await (const chunk of bytes()) {
    hash.update(chunk);
    if (rest === undefined) {
      head = chunk;
      if (encodingOf(head, true) === 'utf-8' && chunk.includes(0)) throw notText(name);
    }
    rest = rest?.length ? Buffer.concat([rest, chunk]) : chunk;
    for (let end = rest.indexOf(10); end >= 0; end = rest.indexOf(10), line++) {
      classify(rest.subarray(0, end));
      rest = rest.subarray(end + 1);
    }
    if (rest.length > MAX_ROW_LENGTH / 8) {
      // A very long line is checked in parts, each cut after a plain character.
      const cut = rest.findLastIndex((byte) => byte < 0x80) + 1;
      if (cut === 0 && rest.length > 4 * MAX_ROW_LENGTH) throw dataError(name, { line }, ROW_TOO_LONG);
      classify(rest.subarray(0, cut));
      rest = rest.subarray(cut);
    }
  }
  if (rest) classify(rest);
  if (encodingOf(head, true) === 'utf-8' && first.other && first.utf8) {
    throw dataError(
      name,
      { line: first.other },
      `This line is not UTF-8, and line ${first.utf8} is: save the file in one encoding.`,
    );
  }
  return { hash: hash.digest('hex'), encoding: encodingOf(head, !first.other) };
}

async function* decode(bytes: Bytes, encoding: Encoding): AsyncGenerator<string> {
  const decoder = decoderFor(encoding);
  let afterReturn = false;
  for await (const chunk of bytes()) {
    const text = decoder.write(chunk);
    if (text === '') continue;
    yield (afterReturn && text.startsWith('\n') ? text.slice(1) : text).replace(/\r\n?/g, '\n');
    afterReturn = text.endsWith('\r');
  }
  yield decoder.end() ?? '';
}
