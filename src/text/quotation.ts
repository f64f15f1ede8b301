import { withoutCitations, withoutMarkdown } from './markdown.js';
import { normalForm } from './normal.js';

/** A text's letters, numbers and signs without what stands between them. */
interface Skeleton {
  readonly text: string;
  /** The places inside it where a word or a number starts or ends. */
  readonly edges: Uint8Array;
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const TOKEN = new RegExp(
  String.raw`(\p{N}+(?:[.:/⁄]\p{N}+){0,20})|([${UNSPACED}]|[\p{Sc}%<=+±≤≥≠✓✔✗✘✅❌]|>(?= ?[\d=\p{Sc}]))|(?:(?![${UNSPACED}])[\p{L}\p{M}]){1,1000}`,
  'gu',
);
const ESCAPE = /\\(?:u([\da-fA-F]{4})|[nrt])/g;
const OMISSION = /\[?\.{3,4}\]?/;

/**
 * Says of each quotation whether it stands in the source, whatever the case, quotes, dashes, spacing, punctuation,
 * Markdown, JSON escapes and words broken at a line's end. It must start and end where a word or a number does, so
 * "5 days" stands in neither "15 days" nor "3-5 days". The parts around an ellipsis must stand in their order.
 */
export function quotationFinder(source: string): (quotation: string) => boolean {
  const forms = [(text: string) => text, (text: string) => withoutMarkdown(withoutCitations(unescaped(text)))];
  const skeletons: Skeleton[] = [];
  return (quotation) =>
    forms.some((form, at) => {
      const parts = normalForm(form(spacedDashes(quotation)))
        .split(OMISSION)
        .map((part) => skeletonOf(part).text)
        .filter(Boolean);
      if (parts.length === 0) return false;
      const skeleton = skeletons[at] ?? skeletonOf(normalForm(form(spacedDashes(source))));
      skeletons[at] = skeleton;
      let from = 0;
      return parts.every((part) => {
        from = endOf(part, skeleton, from);
        return from >= 0;
      });
    });
}

/** Whether one quotation stands in a source, as `quotationFinder` tells it. */
export function standsIn(quotation: string, source: string): boolean {
  return quotationFinder(source)(quotation);
}

/** An em dash parts two words, where a hyphen joins them. */
function spacedDashes(text: string): string {
  return text.replace(/(?<!\d)[—―]/g, ' - ');
}

function unescaped(text: string): string {
  return text.replace(ESCAPE, (_, code?: string) => (code ? String.fromCharCode(Number.parseInt(code, 16)) : '\n'));
}

function skeletonOf(normal: string): Skeleton {
  const source = normal.toLowerCase();
  const edges = new Uint8Array(source.length + 1);
  const pieces: string[] = [];
  let [length, lastEnd] = [0, 0];
  let last: 'number' | 'sign' | 'word' | undefined;
  for (const { 0: token, 1: number, 2: sign, index } of source.matchAll(TOKEN)) {
    const gap = source.slice(lastEnd, index);
    const kind = number ? 'number' : sign ? 'sign' : 'word';
    let piece = token;
    let isJoined = last === 'word' && kind === 'word' && /^(?:'?|- ?\n\s*|-)$/.test(gap);
    if (last === 'number' && number) {
      piece = `${gap.includes('-') && !gap.includes('\n') ? '-' : ' '}${token}`;
      isJoined = gap === '-' || (gap === ',' && /^\d{3}(?!\d)/.test(token));
    } else if (number && /[^.-][-.]$/.test(`${last === 'word' ? '.' : ' '}${gap.slice(-2)}`)) {
      // A minus sign or a leading point is part of its number.
      piece = gap.slice(-1) + token;
    }
    if (!isJoined) edges[length] = 1;
    if (!isJoined && last === 'number' && number) edges[length + 1] = 1;
    pieces.push(piece);
    [length, lastEnd, last] = [length + piece.length, index + token.length, kind];
  }
  edges[length] = 1;
  return { text: pieces.join(''), edges };
}

/** Where the first whole occurrence ends, or -1. */
function endOf(part: string, { text, edges }: Skeleton, from: number): number {
  for (let at = text.indexOf(part, from); at >= 0; at = text.indexOf(part, at + 1)) {
    if (edges[at] && edges[at + part.length]) return at + part.length;
  }
  return -1;
}
