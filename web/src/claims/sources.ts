import type { Context } from '../../../src/core/context.js';
import type { Stretch } from './segments.js';

/** A piece of evidence or a tool call, as the page shows it. */
export interface Source {
  readonly id?: string;
  readonly title: string;
  readonly text: string;
  readonly call?: { readonly name: string; readonly ok: boolean; readonly arguments: string };
}

export interface Place extends Stretch {
  readonly source: Source;
}

const LETTER = /[\p{L}\p{N}]/gu;
const WORD = /[\p{L}\p{N}]+/gu;

export function sourcesOf({ evidence = [], toolCalls = [] }: Pick<Context, 'evidence' | 'toolCalls'>): Source[] {
  const pieces = evidence.map((piece, index) => {
    const { id, text } = typeof piece === 'string' ? { id: undefined, text: piece } : piece;
    return { id, title: id ?? `Source ${index + 1}`, text };
  });
  const calls = toolCalls.map((call) => {
    const { name, ok, result, arguments: given } = call;
    const alike = toolCalls.filter((other) => other.name === name);
    return {
      id: `tool:${name}`,
      title: alike.length > 1 ? `${name}, call ${alike.indexOf(call) + 1}` : name,
      text: readable(result),
      call: { name, ok, arguments: readable(given) },
    };
  });
  return [...pieces, ...calls];
}

/** Tools often give their JSON as text. */
function readable(value: unknown): string {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value === undefined ? '' : outline(value);
  try {
    // Reading a long number would round it.
    return /\d{16}/.test(value) ? value : outline(JSON.parse(value));
  } catch {
    return value;
  }
}

/** A value as indented `name: value` lines. */
export function outline(value: unknown): string {
  if (typeof value === 'string') return value === '' ? '""' : value;
  if (!isFilled(value)) return JSON.stringify(value) ?? '';
  const indented = (inner: unknown): string => outline(inner).replaceAll('\n', '\n  ');
  if (Array.isArray(value)) return value.map((item) => `- ${indented(item)}`).join('\n');
  return Object.entries(value)
    .map(([name, inner]) => `${name}:${isFilled(inner) ? '\n  ' : ' '}${indented(inner)}`)
    .join('\n');
}

function isFilled(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

/**
 * Where a cited passage stands: in a source of the same id, if it names one. Calls of one tool share an id and often a
 * passage, so among those the one is taken that has the most words of the claim, and else the latest.
 */
export function locate(
  passage: { id?: string; text: string },
  sources: readonly Source[],
  claim = '',
): Place | undefined {
  const named = sources.filter(({ id, call }) => call?.ok !== false && (passage.id === undefined || passage.id === id));
  const quoted = named.flatMap((source) => {
    const stretch = source.call ? inResult(passage.text, source) : exactly(passage.text, source.text);
    return stretch ? [{ source, ...stretch }] : [];
  });
  const places = quoted.length > 0 || !passage.id?.startsWith('tool:') ? quoted : retold(passage.text, named);
  if (places.length < 2 || !places[0]?.source.call) return places[0];
  const words = [...wordsOf(claim)];
  const shared = places.map(({ source: { text, call } }) => {
    const own = wordsOf(`${call?.arguments} ${text}`);
    return words.filter((word) => own.has(word)).length;
  });
  return places[shared.lastIndexOf(Math.max(...shared))];
}

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(WORD));
}

/** A judge may retell a record in sentences. These are the runs of lines whose values it names most. */
function retold(passage: string, sources: readonly Source[]): Place[] {
  const wanted = wordsOf(passage);
  let best = { fit: 1, places: [] as Place[] };
  for (const source of sources) {
    let [start, fit] = [0, 0];
    for (const { 0: line, index } of source.text.matchAll(/\S.*/g)) {
      if (fit <= 0) [start, fit] = [index, 0];
      // Other records have the same names, so only values tell. One word will do, since a date is spelt out.
      const value = [...wordsOf(line.replace(/^[^:]*:/, ''))];
      if (value.length === 0) continue;
      fit += value.some((word) => wanted.has(word)) ? 1 : -1.5;
      if (fit > best.fit) best = { fit, places: [] };
      if (fit === best.fit) best.places.push({ source, start, end: index + line.length });
    }
  }
  return best.places;
}

function exactly(passage: string, text: string): Stretch | undefined {
  const start = passage === '' ? -1 : text.indexOf(passage);
  return start < 0 ? undefined : { start, end: start + passage.length };
}

/** A judge reads a result in another layout than the page's, so only letters and digits are compared. */
function inResult(passage: string, { text, call }: Source): Stretch | undefined {
  const cited = passage.replace(`${call?.name} succeeded`, '').replace(/\\[nrt]/g, ' ');
  const lettersOf = (some: string): RegExpExecArray[] => [...some.matchAll(LETTER)];
  // One code unit for each letter, so that a place in the joined text is a place in the list.
  const joined = (letters: RegExpExecArray[]): string => letters.map(([one]) => one.toLowerCase().at(-1)).join('');
  const [wanted, own] = [lettersOf(cited), lettersOf(text)];
  if (wanted.length === 0) return own.length === 0 ? { start: 0, end: 0 } : undefined;
  const all = joined(own);
  for (let at = all.indexOf(joined(wanted)); at >= 0; at = all.indexOf(joined(wanted), at + 1)) {
    const [first, last] = [own[at], own[at + wanted.length - 1]];
    if (!first || !last) continue;
    const [start, end] = [first.index, last.index + last[0].length];
    // "total: 14" does not stand in "total: 140".
    if (own[at + wanted.length]?.index !== end || !/\d/.test(last[0])) return { start, end };
  }
  return undefined;
}
