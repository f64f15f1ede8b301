import type { Judgment } from '../core/judgment.js';
import type { Secret } from '../judges/rules/sensitive/find.js';
import { findSecrets, maskSensitive } from '../judges/rules/sensitive/find.js';
import { maskJson, SHORTEST_SECRET } from './mask.js';
import type { StoredDraft, StoredOutcome } from './run.js';

interface Ending {
  readonly shown: StoredOutcome;
  readonly drafts: readonly StoredDraft[];
}

/** Masks the outcome, the drafts and all that was said of them, and moves each span to where its words now stand. */
export function maskEnding({ shown, drafts }: Ending): Ending {
  const found = drafts.map((given) => ({ given, secrets: findSecrets(given.draft) }));
  const quotes = new Map(found.flatMap(({ given, secrets }) => quotesOf(given, secrets)));
  const longestFirst = [...quotes].sort(([a], [b]) => b.length - a.length);
  const mask = (text: string): string =>
    longestFirst.reduce((rest, [quote, label]) => rest.replaceAll(quote, () => label), maskSensitive(text));

  const { id, startedAt, response: judged, ...account } = shown;
  const served = found.find(({ given }) => given.draft === judged);
  const response = judged === null ? null : maskSensitive(judged, served?.secrets);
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
