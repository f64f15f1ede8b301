import { VeridictError } from '../../core/errors.js';
import { splitSentences } from '../../text/sentences.js';
import { requireAtMost } from './inquiry.js';
import { type Reading, sort } from './readers.js';
import { readable } from './statements.js';

/** Something that a request asks or demands. */
export interface RequestPart {
  readonly text: string;
  /** What the customer said before it without asking anything, which may say what "it" is. */
  readonly background: string;
  /** Yes or no would answer it. */
  readonly isClosed: boolean;
}

const MAX_CHARACTERS = 20_000;
const MAX_PARTS = 50;
const LONGEST_PART = 400;
const MOST_CLAUSES = 6;
/** A clause is a part of its own only if the head is this sure that it asks something. */
const SURELY_ASKS = 0.7;
/** Beside a question, a statement is more often its background than a demand of its own. */
const ASKS_BESIDE_QUESTION = 0.85;
/** Where a sentence may come apart. Whether it does is for the head to say. */
const JOINT = /[,;]? and (?:also )?|[,;] /;
const LABELS = ['request.closed', 'request.open', 'request.social'] as const;

/** The sentences of a request, which must be neither blank nor too long. */
export function sentencesOfRequest(request: string): string[] {
  requireAtMost(MAX_CHARACTERS, request, 'characters in the request');
  if (request.trim() === '') throw new VeridictError('missing_context', 'context.input is blank: supply the request.');
  const sentences = splitSentences(request).map(({ text }) => text);
  return sentences.length > 0 ? sentences : [request.trim()];
}

/** What a request asks, by the encoder's head. One that only tells of a problem is one part, and a mere greeting none. */
export async function partsOfRequest(reading: Reading, request: string): Promise<RequestPart[]> {
  const parts: RequestPart[] = [];
  let told = '';
  const kindOf = async (
    text: string,
    what?: 'Part',
  ): Promise<{ asks: number; isClosed: boolean; isSocial: boolean }> => {
    const sorted = await sort(reading, text, LABELS, what);
    const [closed = 0, open = 0, social = 0] = LABELS.map((label) => sorted[label]);
    return { asks: closed + open, isClosed: closed > open, isSocial: social > 0.8 };
  };
  for (const sentence of sentencesOfRequest(request)) {
    const text = (readable(sentence) || sentence).slice(0, LONGEST_PART);
    const background = told.slice(-LONGEST_PART).trim();
    const clauses = text.split(JOINT).filter((clause) => clause.includes(' '));
    const asking: RequestPart[] = [];
    for (const clause of clauses.length > 1 && clauses.length <= MOST_CLAUSES ? clauses : []) {
      const { asks, isClosed } = await kindOf(clause, 'Part');
      if (asks > SURELY_ASKS) asking.push({ text: clause, background, isClosed });
    }
    const { asks, isClosed, isSocial } = await kindOf(text);
    if (asking.length > 1) parts.push(...asking);
    else if (asking[0] || asks > (text.endsWith('?') || !request.includes('?') ? 0.5 : ASKS_BESIDE_QUESTION))
      parts.push({ text, background, isClosed: asking[0]?.isClosed ?? isClosed });
    else if (!isSocial) told += ` ${text}`;
  }
  requireAtMost(MAX_PARTS, parts, 'questions in the request');
  return parts.length > 0 || told === ''
    ? parts
    : [{ text: told.slice(-LONGEST_PART).trim(), background: '', isClosed: false }];
}
