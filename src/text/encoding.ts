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

/** The encoding that a byte-order mark names, or that the zero bytes of Latin text in UTF-16 betray. */
export function markedEncoding(bytes: Uint8Array): Encoding | undefined {
  const start = Buffer.from(bytes.subarray(0, 4)).toString('hex');
  const marked = MARKS.find(([mark]) => start.startsWith(mark));
  if (marked) return marked[1];
  const sample = bytes.subarray(0, 4096);
  const [even = 0, odd = 0] = [0, 1].map((side) => sample.filter((byte, at) => byte === 0 && at % 2 === side).length);
  if (bytes.length % 2 !== 0 || Math.abs(even - odd) <= sample.length / 4) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

/** Text as people save it: Unicode, with or without a byte-order mark, else Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = markedEncoding(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  if (encoding === 'utf-8') return new TextDecoder().decode(bytes);
  // Node 20's TextDecoder reads Windows-1252 as Latin-1.
  const iconv: typeof import('iconv-lite') = createRequire(import.meta.url)('iconv-lite');
  return iconv.decode(Buffer.from(bytes), encoding);
}
