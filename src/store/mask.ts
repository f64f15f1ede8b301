import { findSecrets, maskSensitive } from '../checks/sensitive/find.js';
import type { Judgment } from '../core/judgment.js';
import { isRecord } from '../core/record.js';
import type { PublicOutcome } from '../loop/outcome.js';
import type { StoredDraft, StoredOutcome } from './run.js';

/** Shorter text cannot hold a secret. */
const SHORTEST_SECRET = 6;
const LEAST_CARD_NUMBER = 1e11;
const LARGEST_WHOLE_CARD = 1e19;

/** A value as JSON would give it back, with every string, field name and card-sized number masked. */
export function maskJson<T>(given: T, mask = maskSensitive): { value: T; masked: boolean } {
  let masked = false;
  const text = (original: string): string => {
    const result = original.length < SHORTEST_SECRET ? original : mask(original);
    masked ||= result !== original;
    return result;
  };
  const json = JSON.stringify(given, (_name, field: unknown) => {
    if (typeof field === 'string') return text(field);
    if (
      typeof field === 'number' &&
      Number.isInteger(field) &&
      field >= LEAST_CARD_NUMBER &&
      field < LARGEST_WHOLE_CARD
    ) {
      const digits = text(String(field));
      return digits === String(field) ? field : digits;
    }
    if (!isRecord(field) || Object.keys(field).every((name) => /^[a-zA-Z]{0,15}$/.test(name))) return field;
    return Object.fromEntries(Object.entries(field).map(([name, inner]) => [text(name), inner]));
  });
  return { value: JSON.parse(json), masked };
}

export function maskOutcome({ id, startedAt, ...rest }: PublicOutcome): StoredOutcome {
  const { value } = maskJson(rest);
  return {
    id,
    ...value,
    startedAt,
    ...(value.response !== rest.response && { responseMasked: true }),
  } as StoredOutcome;
}

/** Masks a draft and all that was said of it, and moves each span to where its words now stand. */
export function maskDraft(given: StoredDraft): StoredDraft {
  const { draft, ...said } = given;
  const secrets = findSecrets(draft).map(({ start, end, label }) => ({ start, end, text: `[${label}]` }));
  if (secrets.length === 0) return { ...maskJson(said).value, draft };

  let masked = draft;
  for (const { start, end, text } of secrets.toReversed()) masked = masked.slice(0, start) + text + masked.slice(end);

  /** A span that begins or ends inside a secret grows to cover its whole label. */
  function move(place: number, side: 'start' | 'end'): number {
    let shift = 0;
    for (const { start, end, text } of secrets) {
      if (place <= start) break;
      if (place < end) return start + shift + (side === 'end' ? text.length : 0);
      shift += text.length - (end - start);
    }
    return place + shift;
  }

  // A judge may quote a secret without the words that gave it away, or the piece of it that falls in one sentence.
  const quotes = new Map(secrets.map(({ start, end, text }) => [draft.slice(start, end), text]));
  function moveSpans(judgment: Judgment): Judgment {
    const checks = judgment.checks.map(moveSpans);
    if (!judgment.span) return { ...judgment, checks };
    const { start, end } = judgment.span;
    for (const secret of secrets) {
      quotes.set(draft.slice(Math.max(start, secret.start), Math.min(end, secret.end)), secret.text);
    }
    return { ...judgment, checks, span: { start: move(start, 'start'), end: move(end, 'end') } };
  }
  const judgments = said.judgments.map(moveSpans);
  const longestFirst = [...quotes]
    .filter(([quote]) => quote.length >= SHORTEST_SECRET)
    .sort(([a], [b]) => b.length - a.length);
  const mask = (text: string): string =>
    maskSensitive(longestFirst.reduce((rest, [quote, label]) => rest.replaceAll(quote, label), text));
  return { ...maskJson({ ...said, judgments }, mask).value, draft: masked, masked: true };
}
