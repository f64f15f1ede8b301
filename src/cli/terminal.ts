import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow' | 'magenta';

/** Users' and models' text, with the control characters that could steer a terminal made visible. */
export function printable(text: string): string {
  return text
    .replace(/\r\n/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

export function oneLine(text: string): string {
  return printable(
    text
      .trim()
      .split(/\s*\n\s*/)
      .join(' '),
  );
}

/** Colours text where the stream shows colour. */
export function painter(stream: NodeJS.WriteStream): (style: Style, text: string) => string {
  return stream.isTTY && stream.hasColors()
    ? (style, text) => styleText(style, text, { validateStream: false })
    : (_style, text) => text;
}

/** One line on standard error. */
export function say(text: string): void {
  process.stderr.write(`${oneLine(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}
