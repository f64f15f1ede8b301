import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';

// UTF-32 first: its little-endian mark begins with UTF-16's.
const MARKS = [
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
  ['efbbbf', 'utf-8'],
] as const;

export type Encoding = (typeof MARKS)[number][1] | 'windows-1252';

/**
 * The encoding of text as people save it: the one that a byte-order mark names, UTF-16 by the zero bytes of its Latin
 * letters, UTF-8, or else Windows-1252. A caller that has only the first bytes says whether all of them are UTF-8.
 */
export function encodingOf(bytes: Uint8Array, isAllUtf8 = isUtf8(bytes)): Encoding {
  const start = Buffer.from(bytes.subarray(0, 4)).toString('hex');
  const marked = MARKS.find(([mark]) => start.startsWith(mark));
  if (marked) return marked[1];
  const sample = bytes.subarray(0, 4096);
  const [even = 0, odd = 0] = [0, 1].map((side) => sample.filter((byte, at) => byte === 0 && at % 2 === side).length);
  if (bytes.length % 2 === 0 && Math.abs(even - odd) > sample.length / 4) return odd > even ? 'utf-16le' : 'utf-16be';
  return isAllUtf8 ? 'utf-8' : 'windows-1252';
}

/** Turns bytes into text, a piece at a time. Node 20's own TextDecoder reads Windows-1252 as Latin-1. */
export function decoderFor(encoding: Encoding): { write(bytes: Buffer): string; end(): string | undefined } {
  return (createRequire(import.meta.url)('iconv-lite') as typeof import('iconv-lite')).getDecoder(encoding);
}

/** All of a file's bytes as text. */
export function decodeText(bytes: Buffer): string {
  const decoder = decoderFor(encodingOf(bytes));
  return decoder.write(bytes) + (decoder.end() ?? '');
}
