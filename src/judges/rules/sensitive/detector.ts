export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Finds one kind of secret, in time linear in the text. */
export type Detector = (text: string) => Span[];

/** A detector for the matches that `accept` confirms. The secret is the match, or its group `secret`, which ends it. */
export function matching(pattern: RegExp, accept: (secret: string) => boolean = () => true): Detector {
  return (text) => {
    const spans: Span[] = [];
    // Unlike matchAll, exec does not copy the pattern for each text.
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const secret = match.groups?.secret ?? match[0];
      const end = match.index + match[0].length;
      if (accept(secret)) spans.push({ start: end - secret.length, end });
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
