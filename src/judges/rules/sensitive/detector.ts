import type { Span } from '../../../text/markdown.js';
import type { Steps } from '../../../text/steps.js';

/** Finds one kind of secret, in time linear in the text. */
export type Detector = (text: string) => Steps<Span[]>;

/** A detector for the matches that `accept` confirms. The secret is the match, or its group `secret`, which ends it. */
export function matching(pattern: RegExp, accept: (secret: string) => boolean = () => true): Detector {
  return function* (text) {
    const spans: Span[] = [];
    for (let end = 0, count = 1; ; count++) {
      // Another scan may have used the pattern during a pause.
      pattern.lastIndex = end;
      const match = pattern.exec(text);
      if (!match) break;
      const secret = match.groups?.secret ?? match[0];
      end = pattern.lastIndex;
      if (accept(secret)) spans.push({ start: end - secret.length, end });
      if (count % 256 === 0) yield;
    }
    return spans;
  };
}

/** The digits of a number that was written with separators. */
export function digitsOf(text: string): string {
  return text.replace(/\D/g, '');
}

export function passesLuhn(digits: string): boolean {
  const weighted = [...digits].reverse().map((digit, place) => Number(digit) * (place % 2 === 0 ? 1 : 2));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}
