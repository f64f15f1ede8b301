import type { Context, ToolCall } from '../../core/context.js';
import { withoutAbsent } from '../../core/record.js';

/** A piece of evidence, or part of one. */
export interface Source {
  readonly id?: string;
  readonly text: string;
}

const OVERLAP = 100;

/** All that an output may rely on: the evidence, and each tool call that succeeded. */
export function sourcesOf({ evidence = [], toolCalls = [] }: Context): Source[] {
  const pieces = evidence.map((piece) => (typeof piece === 'string' ? { text: piece } : piece));
  const results = toolCalls.filter(({ ok }) => ok).map((call) => ({ id: `tool:${call.name}`, text: resultText(call) }));
  return [...pieces, ...results].filter(({ text }) => text.trim() !== '');
}

// The arguments are left out: the generator wrote them, so they are no authority.
function resultText({ name, result }: ToolCall): string {
  const readable = (_key: string, value: unknown): unknown => {
    if (typeof value === 'bigint') return String(value);
    return value instanceof Map || value instanceof Set ? [...value] : value;
  };
  const text = typeof result === 'string' ? result : JSON.stringify(result, readable);
  return `${name} succeeded${text ? `: ${text}` : '.'}`;
}

/** Overlapping stretches of at most `size` characters that cover the text, ending between words where they can. */
export function slices(text: string, size: number): string[] {
  const parts: string[] = [];
  let start = 0;
  while (text.length - start > size) {
    const stretch = text.slice(start, start + size);
    const space = stretch.lastIndexOf(' ');
    const length = space > size / 2 ? space : size;
    parts.push(stretch.slice(0, length));
    start += length - OVERLAP + stretch.slice(length - OVERLAP, length).indexOf(' ') + 1;
  }
  return [...parts, text.slice(start)];
}

/** Neighbours together, each group within `size` characters unless one item alone is longer. */
export function packed<T extends Source>(items: readonly T[], size: number): T[][] {
  const groups: T[][] = [];
  let room = 0;
  for (const item of items) {
    if (item.text.length > room || groups.length === 0) {
      groups.push([]);
      room = size;
    }
    groups.at(-1)?.push(item);
    room -= item.text.length + 1;
  }
  return groups;
}

/** All of the sources, in chunks of at most `size` characters. */
export function chunksOf(sources: readonly Source[], size: number): Source[][] {
  return packed(
    sources.flatMap(({ id, text }) => slices(text, size).map((part) => ({ id, text: part }))),
    size,
  );
}

/** A chunk as a model reads it. */
export function chunkText(chunk: readonly Source[]): string {
  return chunk.map(({ text }) => text).join('\n\n') || '(none)';
}

/** As a judgment cites it. */
export function cited(source: Source | undefined): Source | undefined {
  return source && withoutAbsent({ id: source.id, text: source.text });
}
