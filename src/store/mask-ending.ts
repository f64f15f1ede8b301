import type { Judgment } from '../core/judgment.js';
import type { Secret } from '../judges/rules/sensitive/find.js';
import { findSecrets, maskSensitive } from '../judges/rules/sensitive/find.js';
import { type FindSecrets, maskJson, SHORTEST_SECRET } from './mask.js';
import type { StoredDraft, StoredOutcome } from './run.js';

interface Ending {
  readonly shown: StoredOutcome;
  readonly drafts: readonly StoredDraft[];
}

/** Masks the outcome, the drafts and all that was said of them, and moves each span to where its words now stand. */
export function maskEnding({ shown, drafts }: Ending, find: FindSecrets = findSecrets): Ending {
  const found = drafts.map((given) => ({ given, secrets: find(given.draft) }));
  const quotes = new Map(found.flatMap(({ given, secrets }) => quotesOf(given, secrets)));
  const withoutQuotes = replacerOf(quotes);
  const mask = (text: string): string => withoutQuotes(maskSensitive(text, find(text)));

  const { id, startedAt, response: judged, ...account } = shown;
  const served = found.find(({ given }) => given.draft === judged);
  const response = judged === null ? null : maskSensitive(judged, served?.secrets ?? find(judged));
  const flag = response !== judged && { responseMasked: true };
  return {
    shown: { id, ...maskJson(account, mask).value, response, startedAt, ...flag } as StoredOutcome,
    drafts: found.map(({ given: { draft, ...said }, secrets }) => {
      if (secrets.length === 0) return { ...maskJson(said, mask).value, draft };
      const judgments = said.judgments.map((judgment) => withMovedSpans(judgment, secrets));
      return { ...maskJson({ ...said, judgments }, mask).value, draft: maskSensitive(draft, secrets), masked: true };
    }),
  };
}

/** Replaces each of the quotes by its label, the longest first, in one pass however many there are. */
function replacerOf(quotes: ReadonlyMap<string, string>): (text: string) => string {
  if (quotes.size === 0) return (text) => text;
  const lengths = new Map<string, Set<number>>();
  for (const quote of [...quotes.keys()].sort((a, b) => b.length - a.length)) {
    const opening = quote.slice(0, SHORTEST_SECRET);
    lengths.set(opening, (lengths.get(opening) ?? new Set<number>()).add(quote.length));
  }
  return (text) => {
    let [masked, from] = ['', 0];
    for (let at = 0; at < text.length; at++) {
      for (const length of lengths.get(text.slice(at, at + SHORTEST_SECRET)) ?? []) {
        const label = quotes.get(text.slice(at, at + length));
        if (label === undefined) continue;
        // A quote that overlaps the one before only lengthens what is hidden.
        if (at >= from) masked += text.slice(from, at) + label;
        from = Math.max(from, at + length);
        break;
      }
    }
    return masked + text.slice(from);
  };
}

/**
 * What a judge may quote that would not be known for a secret by itself: a password without the word before it, or
 * the piece of a key that falls in one span.
 */
function quotesOf({ draft, judgments }: StoredDraft, secrets: readonly Secret[]): [string, string][] {
  const spans = [{ start: 0, end: draft.length }, ...judgments.flatMap(spansOf)];
  return secrets.flatMap(({ start, end, label }) =>
    [...new Set(spans.map((span) => draft.slice(Math.max(start, span.start), Math.min(end, span.end))))]
      .filter((quote) => quote.length >= SHORTEST_SECRET && maskSensitive(quote) === quote)
      .map((quote): [string, string] => [quote, `[${label}]`]),
  );
}

function spansOf({ span, checks }: Judgment): NonNullable<Judgment['span']>[] {
  return [...(span ? [span] : []), ...checks.flatMap(spansOf)];
}

function withMovedSpans(judgment: Judgment, secrets: readonly Secret[]): Judgment {
  const { span } = judgment;
  return {
    ...judgment,
    checks: judgment.checks.map((check) => withMovedSpans(check, secrets)),
    ...(span && { span: { start: move(span.start, 'start', secrets), end: move(span.end, 'end', secrets) } }),
  };
}

/** A span that begins or ends inside a secret grows to cover its whole label. */
function move(place: number, side: 'start' | 'end', secrets: readonly Secret[]): number {
  let shift = 0;
  for (const { start, end, label } of secrets) {
    if (place <= start) break;
    const { length } = `[${label}]`;
    if (place < end) return start + shift + (side === 'end' ? length : 0);
    shift += length - (end - start);
  }
  return place + shift;
}
