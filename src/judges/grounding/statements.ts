import { withoutCitations, withoutMarkdown } from '../../text/markdown.js';
import { normalForm } from '../../text/normal.js';
import type { Sentence } from '../../text/sentences.js';
import { type Reading, sort } from './readers.js';
import { slices } from './sources.js';

const KINDS = ['claim', 'action', 'admission', 'question', 'courtesy', 'yes', 'no'] as const;
type Kind = (typeof KINDS)[number];

/** A sentence or a part of one, with the probability of each kind. */
export interface Piece extends Readonly<Record<Kind, number>> {
  readonly text: string;
}

/** A sentence of an answer, and what it commits its writer to. */
export interface Statement extends Sentence {
  readonly whole: Piece;
  readonly pieces: readonly Piece[];
  /** What is left to check, without the courtesies around it. Absent if it states nothing. */
  readonly claim?: Piece;
  /** Whether it opens with yes or with no. */
  readonly reply?: boolean;
}

/** Letting a claim through is the costly error, so a sentence is one from this probability on. */
export const CLAIM_FROM = 0.2;
/** The head sees a part out of its context. One at the end could be the last item of a list. */
const PART_FROM = { sentence: 0.6, opening: 0.2, closing: 0.05 };
/** A name or a word alone tells the head too little. */
const FEWEST_WORDS = 3;
const LONGEST_PIECE = 500;
const MOST_PIECES = 12;
/** Where a sentence may come apart. Whether it does is for the head to say. */
const JOINT = /(?<=[,;:!?)]|\s-)\s+|(?<=\p{L}[.!?])(?=\p{Lu}\p{Ll})|\s+(?=\(|but\s)/u;

/** How likely it is that a piece states something. */
export function assertion({ claim, action }: Piece): number {
  return claim + action;
}

/** The text that a reader sees, without the spaces that some systems put before punctuation and in "do n't". */
export function readable(text: string): string {
  const shown = normalForm(withoutMarkdown(withoutCitations(text))).replace(/\s+/g, ' ');
  return shown.replace(/ (?=[.,!?;:](?: |$)|n't\b|'\p{Ll}{1,2}\b)/gu, '').trim();
}

/** Sorts a sentence and its parts with the encoder's head. When in doubt, it is a claim. */
export async function statementOf(reading: Reading, sentence: Sentence): Promise<Statement> {
  const text = readable(sentence.text) || sentence.text;
  const whole = await pieceOf(reading, text, 'Text');
  const parts = text.split(JOINT);
  // The head reads only so much, and a fact could stand in the rest.
  if (text.length > LONGEST_PIECE || parts.length > MOST_PIECES)
    return { ...sentence, whole, pieces: [whole], claim: whole };
  const pieces: Piece[] = [];
  for (const part of parts) pieces.push(parts.length === 1 ? whole : await pieceOf(reading, bare(part) || part));

  const isAside = (piece: Piece, limit: number): boolean => assertion(piece) < limit;
  const first = pieces.findIndex((piece) => !isAside(piece, PART_FROM.opening));
  const opening = (first < 0 ? pieces : pieces.slice(0, first)).find(({ yes, no }) => Math.max(yes, no) > 0.5);
  const statement = { ...sentence, whole, pieces, reply: opening && opening.yes > opening.no };
  const hasClaim = pieces.some(
    (piece) => piece.text.split(' ').length >= FEWEST_WORDS && !isAside(piece, PART_FROM.sentence),
  );
  if (!hasClaim && isAside(whole, CLAIM_FROM)) return statement;
  if (first < 0) return { ...statement, claim: whole };
  const last = pieces.findLastIndex((piece) => !isAside(piece, PART_FROM.closing));
  const kept = parts.slice(first, last + 1).join(' ');
  if (first === 0 && last === parts.length - 1) return { ...statement, claim: whole };
  return { ...statement, claim: await pieceOf(reading, last === parts.length - 1 ? kept : `${bare(kept)}.`) };
}

export async function pieceOf(reading: Reading, text: string, what: 'Text' | 'Part' = 'Part'): Promise<Piece> {
  const labels = KINDS.map((kind) => `sentence.${kind}` as const);
  const sorted = await sort(reading, text.slice(0, LONGEST_PIECE), labels, what);
  return { text, ...Object.fromEntries(KINDS.map((kind) => [kind, sorted[`sentence.${kind}`]])) } as Piece;
}

/** A claim in stretches that a small model can read. */
export function stretchesOf({ text }: Piece): string[] {
  return slices(text, LONGEST_PIECE);
}

function bare(part: string): string {
  return part.replace(/[,;:\s-]{1,3}$/, '').replace(/^\(([^()]*)\)$/, '$1');
}
