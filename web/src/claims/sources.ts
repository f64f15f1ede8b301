import type { Context } from '../../../src/core/context.js';
import type { Stretch } from './segments.js';

/** A piece of evidence or a tool call, as the page shows it. */
export interface Source {
  readonly id?: string;
  readonly title: string;
  readonly text: string;
  readonly call?: { readonly ok: boolean; readonly arguments?: string };
}

export interface Place extends Stretch {
  readonly source: Source;
}

export function sourcesOf({ evidence = [], toolCalls = [] }: Pick<Context, 'evidence' | 'toolCalls'>): Source[] {
  const pieces = evidence.map((piece, index) => {
    const { id, text } = typeof piece === 'string' ? { id: undefined, text: piece } : piece;
    return { id, title: id ?? `Source ${index + 1}`, text };
  });
  const calls = toolCalls.map(({ name, ok, result, arguments: given }) => ({
    id: `tool:${name}`,
    title: name,
    text: asText(result) ?? '',
    call: { ok, arguments: asText(given) },
  }));
  return [...pieces, ...calls];
}

function asText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Where a cited passage stands: in a source of the same id, if it names one. */
export function locate(passage: { id?: string; text: string }, sources: readonly Source[]): Place | undefined {
  for (const source of sources) {
    if (source.call?.ok === false || (passage.id !== undefined && passage.id !== source.id)) continue;
    // Judges read a tool's result with these words before it.
    const text = source.call ? passage.text.replace(`${source.title} succeeded: `, '') : passage.text;
    const start = text === '' ? -1 : source.text.indexOf(text);
    if (start >= 0) return { source, start, end: start + text.length };
  }
  return undefined;
}
