// biome-ignore-start lint/suspicious/noControlCharactersInRegex: control characters are what these patterns remove
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above

/** What a program printed, without colours, cursor moves, links and other control characters. */
export function plainText(printed: string): string {
  return printed.replace(ESCAPES, '').replace(/\r\n?/g, '\n').replace(CONTROLS, '');
}

/** One stream of a finished process. */
export interface Output {
  /** Plain text. If the stream was over the limit, its head and its tail with a note between them. */
  readonly text: string;
  /** The size of the whole stream. */
  readonly bytes: number;
  readonly truncated: boolean;
}

export interface OutputKeeper {
  add(chunk: Buffer): void;
  result(): Output;
}

/** Keeps at most `limit` bytes of a stream of any length: a quarter from its start, and the rest from its end. */
export function keepOutput(limit: number): OutputKeeper {
  const headLimit = Math.floor(limit / 4);
  let kept = Buffer.alloc(0);
  let length = 0;
  let bytes = 0;

  function add(chunk: Buffer): void {
    bytes += chunk.length;
    if (length + chunk.length > kept.length) {
      const larger = Buffer.allocUnsafe(2 * (length + chunk.length));
      kept.copy(larger, 0, 0, length);
      kept = larger;
    }
    length += chunk.copy(kept, length);
    // Waiting for twice the limit keeps the copying linear in the size of the stream.
    if (length > 2 * limit) dropMiddle();
  }

  function dropMiddle(): void {
    kept.copyWithin(headLimit, length - (limit - headLimit), length);
    length = limit;
  }

  function result(): Output {
    if (bytes <= limit) return { text: plainText(kept.toString('utf8', 0, length)), bytes, truncated: false };
    dropMiddle();
    // A cut may fall inside a character.
    const head = plainText(kept.toString('utf8', 0, headLimit)).replace(/\uFFFD$/, '');
    const tail = plainText(kept.toString('utf8', headLimit, limit)).replace(/^\uFFFD{1,3}/, '');
    return { text: `${head}\n[... ${bytes - limit} bytes left out ...]\n${tail}`, bytes, truncated: true };
  }
  return { add, result };
}
