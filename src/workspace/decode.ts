import { isUtf8 } from 'node:buffer';

/** The most that a judge reads of one file as text. */
export const MAX_TEXT_BYTES = 16 * 2 ** 20;

// UTF-32 first: its little-endian mark begins with UTF-16's.
const MARKS = [
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const;

/** A file's text with `\n` line ends and no byte order mark, or `undefined` if it is binary. */
export async function fileText(bytes: Buffer): Promise<string | undefined> {
  const encoding = encodingOf(bytes);
  const text = encoding === 'utf-8' ? bytes.toString() : (await import('iconv-lite')).default.decode(bytes, encoding);
  return text.includes('\0') ? undefined : normalText(text.replace(/^\uFEFF/, ''));
}

/** Text without the differences that no editor shows: line ends, and the two spellings of an accented letter. */
export function normalText(text: string): string {
  return text.replace(/\r\n?/g, '\n').normalize('NFC');
}

function encodingOf(bytes: Buffer): string {
  const start = bytes.toString('hex', 0, 4);
  const marked = MARKS.find(([mark]) => start.startsWith(mark));
  if (marked) return marked[1];
  // UTF-16 without a mark shows by its Latin letters, each of which has a zero on the same side.
  const sample = bytes.subarray(0, 4096);
  const [even = 0, odd = 0] = [0, 1].map((side) => sample.filter((byte, at) => byte === 0 && at % 2 === side).length);
  if (bytes.length % 2 === 0 && Math.abs(even - odd) > sample.length / 4) return odd > even ? 'utf-16le' : 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}
