import { cutAt } from './characters.js';

/** Text cut to a length that feedback can carry. */
export function shorten(text: string, units = 200): string {
  return text.length > units ? `${cutAt(text, units)}…` : text;
}

/** Text in quotes, on one line. */
export function quote(text: string): string {
  return JSON.stringify(shorten(text));
}

/** Each text in quotes, with commas between. */
export function quoteAll(texts: readonly string[]): string {
  return texts.map(quote).join(', ');
}

/** The first few items and a count of the rest, for a list whose length the judged output decides. */
export function firstFew(items: readonly string[], most = 20): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : [...items];
}
