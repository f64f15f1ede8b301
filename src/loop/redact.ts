const RUN_OF_WORDS = 5;
const SHORTEST_TELLING_DRAFT = 12;
const GAP = '[…]';
const WORD = /[\p{L}\p{N}]+/gu;
const QUOTATION = /"([^"\n]{1,500})"|“([^“”\n]{1,500})”|`([^`\n]{1,500})`|(?<!\p{L})'([^'\n]{1,500})'(?!\p{L})/gu;

/**
 * Judges quote what they object to, so their words could hand a refused draft to the very person it was kept from.
 * This gives a function that takes out the whole draft, anything quoted from it, and any five of its words in a row.
 */
export function withoutQuotes(draft: string): (text: string) => string {
  const whole = draft.trim();
  let runs: Set<string> | undefined;
  return (text) => {
    runs ??= new Set(runsOf(draft).map(({ key }) => key));
    const unquoted = (whole.length >= SHORTEST_TELLING_DRAFT ? text.replaceAll(whole, GAP) : text).replace(
      QUOTATION,
      (quotation) => (draft.includes(quotation.slice(1, -1).replace(/(…|\.\.\.)$/, '')) ? GAP : quotation),
    );
    let result = '';
    let copiedTo = 0;
    for (const { key, start, end } of runsOf(unquoted)) {
      if (!runs.has(key)) continue;
      if (start >= copiedTo) result += unquoted.slice(copiedTo, start) + GAP;
      copiedTo = end;
    }
    return result + unquoted.slice(copiedTo);
  };
}

function runsOf(text: string): { key: string; start: number; end: number }[] {
  const words = [...text.matchAll(WORD)];
  return words.slice(RUN_OF_WORDS - 1).map((last, index) => {
    const run = words.slice(index, index + RUN_OF_WORDS);
    const key = run.map(([word]) => word.toLowerCase()).join(' ');
    return { key, start: run[0]?.index ?? 0, end: last.index + last[0].length };
  });
}
