import { type Sentence, splitSentences } from '../../core/sentences.js';
import { isCourtesy } from './courtesy.js';
import { figuresIn } from './figures.js';
import { contentWords, lacking, plain } from './words.js';

/** A sentence of an answer, and what it commits its writer to. */
export interface Statement extends Sentence {
  /** The clauses that state something, without softeners such as "Unfortunately". */
  readonly claims: readonly string[];
  /** What it says is not known: "gift cards", or "that". */
  readonly admissions: readonly string[];
  /** Whether it opens with yes or with no. */
  readonly reply?: boolean;
  /** Whether it asks the customer for something. */
  readonly asksBack: boolean;
}

const SOFTENER =
  /^(?:(?:unfortunately|sadly|however|also|additionally|and|but|so|just|actually|please note(?: that)?|note that|good news|i(?:'m| am) afraid(?: that)?|(?:according to|based on) (?:the|our) (?:\w+ )?information(?: provided| given| i have)?)\b[,:]? )+/i;
const REPLY =
  /^(?:(yes)(?:,? (?:you can|we do|it is|there is)(?=[.!,]))?|no|(?:unfortunately|sadly|i(?:'m| am) afraid),? (?:not|no))(?:[.!]+$|[,:;!.] | [-–—] |$)/i;
const SALUTATION = /^(?:Hi|Hello|Hey|Dear)(?: there| [A-Z][a-z]+\.?){1,2}, /;
const SUBJECT = '(?:i|we|you|it|they|there|the|this|that|your|our|an?|please|no)\\b';
const JOINT = new RegExp(
  `; | [-–—] |,? but (?!not\\b)|, (?:so|though|although|however,?) |,? and (?=${SUBJECT} \\S+ \\S)|, and (?=(?:\\S+ ){1,3}(?:is|are|costs?|can|will|must|takes?) )|(?<=\\b(?:sorry|thanks|thank you|hello|hi|sure|certainly|of course|worry|questions|else)), `,
  'i',
);
const KNOWLEDGE = '(?:information|info|details?|data|records?|answer|knowledge|access)';
const ADMISSIONS = [
  `(?:i|we) (?:\\w+ly )?(?:(?:do not|don't) (?:\\w+ly )?have|have no|(?:can't|cannot|couldn't|could not) find) (?:\\w+ ){0,3}?${KNOWLEDGE}`,
  `i (?:do not|don't) (?:know|have(?= the ))`,
  `i(?:'m| am) (?:not (?:sure|certain)|unsure)`,
  `i(?: can't| cannot|(?:'m| am) (?:unable|not able) to) (?:say|tell(?: you)?|confirm|see|find|answer|check|help(?: you)?|provide (?:\\w+ ){0,2}?${KNOWLEDGE})`,
  `(?:the|my|our|this) (?:\\w+ )?(?:information|context|documents?|passages?|sources?|text)(?: i have| provided| given| available)? (?:do|does)(?: not|n't) (?:say|mention|cover|include|specify|state|contain|provide|answer)`,
  `there(?: is|'s) no (?:\\w+ )?(?:information|mention)`,
].map((frame) => new RegExp(`^${frame}\\b(.*)$`));
const NOT_STATED =
  /^(.{1,80}) (?:(?:is|are)(?: not|n't)) (?:(?:mentioned|specified|stated)|(?:included|covered|provided|given|available) in the (?:\w+ )?information)(?: in the (?:\w+ )?information)?(?: i have| provided)?\W*$/;
const INABILITY =
  /^i(?: can't| cannot| (?:do not|don't) have the ability to|(?:'m| am) (?:unable|not able) to) (?:do|cancel|change|process|access|make|book|update|issue|approve)\b(.*)$/;
/** Words with which anyone may name a gap. */
const GAP_WORDS =
  contentWords(`information details specific exact price cost status time date availability available offer
  regarding provided given moment hand right now question topic policy options answer current`);
const GIVES_A_FACT =
  /[,:(]|\b(?:because|since|given|now that|which (?:is|are|was|were|has|have|will|costs?)|as (?:it|we|you|they|the|your)|except|other than|beyond|apart from)\b/;
const RHETORICAL = /^(?:did you know|do you (?:know|reali[sz]e)|(?:are|were) you aware|have you heard)(?: that)? /i;
const QUESTION =
  /^(?:what|which|when|where|who|how|is|are|was|were|do|does|did|can|could|will|would|shall|should|may|have|has)\b(?!n't)/;
const PRESUPPOSES = /\b(?:free|your \w+ed|(?:that|why) (?:we|you|your|our|the|it))\b/;
const ASKS_FOR_DETAILS =
  /^(?:please|kindly) (?:send|share|provide|give|tell|confirm) (?:me |us )?(?:with )?(?:your|the|more) (?:\w+ ){0,2}(?:number|details|information|address|name|id)\W*$/;

/**
 * Reads an English answer sentence by sentence. Whatever is not plainly a courtesy, a question or an admission that
 * something is unknown is a claim, so that a wording which these rules do not know gets checked.
 */
export function statementsOf(output: string, request = ''): Statement[] {
  const known = { words: contentWords(request), figures: figuresIn(request) };
  return splitSentences(output).map((sentence) => {
    const text = sentence.text.replace(/\s+/g, ' ').replace(/’/g, "'").replace(/\*\*/g, '');
    const opening = REPLY.exec(text);
    const reply = opening ? opening[1] !== undefined : undefined;
    const statement = { ...sentence, claims: [] as string[], admissions: [] as string[], reply, asksBack: false };
    for (const part of text.slice(opening?.[0].length).replace(SALUTATION, '').split(JOINT)) {
      const clause = part.trim().replace(SOFTENER, '');
      if (!/[\p{L}\p{N}]/u.test(clause) || isCourtesy(clause, known.words)) continue;
      const gap = gapIn(plain(clause), known);
      if (gap !== undefined) statement.admissions.push(gap);
      else if (isPlainQuestion(plain(clause), text.endsWith('?'), known)) statement.asksBack = true;
      else if (!isInability(plain(clause), known)) statement.claims.push(clause.replace(RHETORICAL, ''));
    }
    return statement;
  });
}

interface Known {
  readonly words: ReadonlySet<string>;
  readonly figures: ReadonlySet<string>;
}

/** What the clause admits to be unknown, unless the admission takes something for granted. */
function gapIn(clause: string, known: Known): string | undefined {
  const gap = [...ADMISSIONS, NOT_STATED].map((frame) => frame.exec(clause)?.[1]).find((found) => found !== undefined);
  if (gap === undefined || GIVES_A_FACT.test(gap) || lacking(figuresIn(gap), known.figures).length > 0)
    return undefined;
  if (/^(?: \w+)? (?:whether|if)\b/.test(gap)) return gap.trim();
  // Unlike "whether", these words say that the rest is true, so the rest must be the customer's own.
  const presupposes = /\b(?:why|that \w+ \w+|was|were|been|(?:your|our|the) \w+ed)\b|\bfree\b/.test(gap);
  return lacking(contentWords(gap), known.words, GAP_WORDS).length <= (presupposes ? 0 : 2) ? gap.trim() : undefined;
}

function isPlainQuestion(clause: string, endsInQuestionMark: boolean, known: Known): boolean {
  if (ASKS_FOR_DETAILS.test(clause)) return true;
  if (!endsInQuestionMark || !QUESTION.test(clause) || RHETORICAL.test(clause)) return false;
  const asserts = GIVES_A_FACT.test(clause.replace(/, (?:please|or)\b/g, '')) || PRESUPPOSES.test(clause);
  return !asserts && lacking(figuresIn(clause), known.figures).length === 0;
}

/** "I can't cancel it for you here" is about the assistant, and no fact about the business. */
function isInability(clause: string, known: Known): boolean {
  const object = INABILITY.exec(clause)?.[1];
  return object !== undefined && lacking(contentWords(object), known.words).length === 0;
}
