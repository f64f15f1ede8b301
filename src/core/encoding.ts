import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';

/** The encoding that a byte-order mark names, or that the zero bytes of Latin text in UTF-16 betray. */
export function markedEncoding(bytes: Uint8Array): Encoding | undefined {
  const [a, b, c, d] = bytes;
  if (a === 0xef && b === 0xbb && c === 0xbf) return 'utf-8';
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return 'utf-16le';
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return 'utf-16be';
  return undefined;
}

/** Text as people save it: UTF-8 or UTF-16, with or without a byte-order mark, else Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = markedEncoding(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  if (encoding === 'utf-8') return new TextDecoder().decode(bytes);
  // Node 20's TextDecoder reads Windows-1252 as Latin-1.
  const iconv: typeof import('iconv-lite') = createRequire(import.meta.url)('iconv-lite');
  return iconv.decode(Buffer.from(bytes), encoding);
}
