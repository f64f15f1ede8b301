import { decodeText } from '../../text/encoding.js';

/** The most that a judge reads of one file as text. */
export const MAX_TEXT_BYTES = 16 * 2 ** 20;

/** A file's text with `\n` line ends and no byte order mark, or `undefined` if it is binary. */
export function fileText(bytes: Buffer): string | undefined {
  const text = decodeText(bytes);
  return text.includes('\0') ? undefined : normalText(text);
}

/** Text without the differences that no editor shows: line ends, and the two spellings of an accented letter. */
export function normalText(text: string): string {
  return text.replace(/\r\n?/g, '\n').normalize('NFC');
}
