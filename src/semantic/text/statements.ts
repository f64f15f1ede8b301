import { type Sentence, splitSentences } from '../../core/sentences.js';
import { GIVES_A_FACT, gapIn } from './admission.js';
import { isLeadIn, withoutAttribution } from './attribution.js';
import { isCourtesy } from './courtesy.js';
import { hasNewFigure, type Known, knownFrom } from './known.js';
import { isPleasantry } from './pleasantry.js';
import { isReferral } from './referral.js';
import { isRemark } from './remark.js';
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

const LONGEST_LOOK = 5000;
const LONGEST_ASIDE = 300;
const SOFTENER =
  /^(?:(?:unfortunately|sadly|honestly|happily|in fact|(?:well|oh)(?=,)|you'll be (?:glad|pleased|happy) to (?:hear|know)(?: that)?|(?:the )?good news is(?: that)?|however|also|additionally|and|but|so|just|actually|(?:to (?:check|confirm|be sure|clarify)|before i (?:go ahead|do(?: that| anything)?))(?=[,:])|what i can (?:tell you|say|confirm) is(?: that)?|in that case|of course(?=,)|sure(?=,)|therefore|overall|finally|furthermore|moreover|in (?:summary|conclusion|addition(?=,))|please note(?: that)?|note(?: that|(?=:))|it(?:'s| is) (?:also )?(?:important to note|worth noting) that|good news|i(?:'m| am) afraid(?: that)?|(?:according to|based on) (?:the|our) (?:\w+ )?information(?: provided| given| i have)?)\b[,:]? )+/i;
const REPLY =
  /^(?:((?:yes|yeah|yep)(?:,? (?:you can|we do|it is|there is)(?=[.!,]))?|(?:(?:you|we|it|they|there) (?:(?:sure|certainly|definitely|absolutely) )?(?:can|do|does|is|are|was)|that's (?:right|correct))(?=[.!,]))|(?:no,? )?(?:you|we|it|they|there) (?:can't|don't|doesn't|isn't|aren't|won't)(?=[.!])|no|nope|not (?:at all|yet)|better not|nothing(?=[.!])|(?:unfortunately|sadly|i(?:'m| am) afraid),? (?:not|no))(?:[.!]+$|[,:;!.] | [-–—] |$)/i;
/** A courtesy before an answer, but a yes when nothing else is said. */
const ASSENT = /^(?:(?:absolutely|certainly|definitely|of course|sure)[.!]*$|[✅✔☑👍])/iu;
/** "Would you like the warranty included with all shoes?" offers a thing, and says that it exists. */
const OFFERS_A_FACT = /^(?:would|do) you (?:like|want) (?:the|our|your) .*\b(?:included|that comes?|which comes?)\b/;
const SALUTATION = /^(?:Hi|Hello|Hey|Dear)(?: there| [A-Z][a-z]+\.?){1,2}, /;
const SUBJECT = '(?:i|we|you|it|they|there|the|this|that|your|our|an?|please|no)\\b';
const JOINT = new RegExp(
  `; | [-–—] |,? but (?!not\\b)|, (?:so|though|although|however,?) |,?(?<!\\bboth [^,]{1,60}) and (?!a half)(?=${SUBJECT} \\S+ \\S)|, and (?=(?:\\S+ ){1,3}(?:is|are|costs?|can|will|must|takes?) )|(?<=\\b(?:sorry|thanks|thank you|hello|hi|sure|certainly|of course|worry|worries|problem|questions?|else)), |, and (?=i'm )|(?<=\\b(?:worry|worries|news)): `,
  'i',
);
const INABILITY =
  /^i(?: can't| cannot| (?:do not|don't) have the ability to|(?:'m| am) (?:unable|not able) to) (?:do|cancel|change|process|access|make|book|update|issue|approve)\b(.*)$/;
const RHETORICAL = /^(?:did you know|do you (?:know|reali[sz]e)|(?:are|were) you aware|have you heard)(?: that)? /i;
const QUESTION =
  /^(?:what|which|when|where|who|how|is|are|was|were|do|does|did|can|could|will|would|shall|should|may|have|has)\b(?!n't)/;
const ASKING_WORDS = contentWords('mean prefer asking thinking referring talking both rather use using go back day');
const PRESUPPOSES = /\b(?:free|your \w+ed|(?:that|why) (?:we|you|your|our|the|it))\b/;
const ASKS_FOR_DETAILS =
  /^(?:please|kindly) (?:(?:send|share|provide|give|tell|confirm) (?:me |us )?(?:with )?(?:your|the|more) (?:\w+ ){0,2}(?:number|details|information|address|name|id)|(?:let (?:me|us) know|tell me) which (?:\w+ ){1,2}you(?: mean|'d like))\W*$/;

/**
 * Reads an English answer sentence by sentence. Whatever is not plainly a courtesy, a question or an admission that
 * something is unknown is a claim, so that a wording which these rules do not know gets checked.
 */
export function statementsOf(output: string, request = '', evidence = ''): Statement[] {
  const known = knownFrom(request, evidence);
  // In "Steps: 1. Wash 2. Rinse", each number ends the sentence before its item.
  const hasInlineList = /: 1\. .* 2\. /.test(output.slice(0, LONGEST_LOOK));
  const statements = splitSentences(output).map((sentence): Statement => {
    const whole = withoutAttribution(tidied(sentence.text));
    const text = hasInlineList ? whole.replace(/(?:^| )1?\d\.$/, '') : whole;
    const opening = REPLY.exec(text);
    const reply = opening ? opening[1] !== undefined : undefined;
    const statement = { ...sentence, claims: [] as string[], admissions: [] as string[], reply, asksBack: false };
    for (const part of text.slice(opening?.[0].length).replace(SALUTATION, '').split(JOINT)) {
      const clause = part.trim().replace(SOFTENER, '');
      if (!/[\p{L}\p{N}]/u.test(clause) || isCourtesy(clause, known.words)) continue;
      if (isLeadIn(clause, known.words) || isPleasantry(clause, known)) continue;
      const gap = gapIn(plain(clause), known);
      if (gap !== undefined) statement.admissions.push(gap);
      else if (isPlainQuestion(plain(clause), text.endsWith('?'), known)) statement.asksBack = true;
      else if (!assertsNothing(clause, known)) statement.claims.push(clause.replace(RHETORICAL, ''));
    }
    return statement;
  });
  const saysMore = statements.some(
    ({ claims, admissions, asksBack }) => asksBack || claims.length + admissions.length > 0,
  );
  return saysMore ? statements : statements.map((one) => (ASSENT.test(one.text) ? { ...one, reply: true } : one));
}

/** Without emphasis, and without the spaces that some systems put before punctuation and in "do n't". */
function tidied(sentence: string): string {
  const text = sentence.replace(/\s+/g, ' ').replace(/’/g, "'").replace(/\*\*/g, '');
  return text.replace(/ (?=[.,!?;](?: |$)|(?:n't|'(?:s|m|re|ve|ll|d))\b)/g, '');
}

function isPlainQuestion(clause: string, endsInQuestionMark: boolean, known: Known): boolean {
  if (ASKS_FOR_DETAILS.test(clause)) return true;
  if (!endsInQuestionMark || !QUESTION.test(clause) || RHETORICAL.test(clause)) return false;
  if (OFFERS_A_FACT.test(clause)) return false;
  // "Which plan: Solo, Duo or Family?" lists choices, where a comma elsewhere may bring in a fact.
  const isChoice = / or /.test(clause) && lacking(contentWords(clause), known.familiar, ASKING_WORDS).length <= 2;
  const bare = isChoice ? clause.replace(/[,:]/g, '') : clause.replace(/, (?:please|or|and (?=wh|how))/g, ' ');
  const asserts = GIVES_A_FACT.test(bare) || (!isChoice && PRESUPPOSES.test(clause)) || /\bfree\b/.test(clause);
  return !asserts && !hasNewFigure(clause.replace(/^which of (?:your|the) (?:two|three)\b/, ''), known);
}

function assertsNothing(clause: string, known: Known): boolean {
  if (clause.length > LONGEST_ASIDE) return false;
  return isInability(plain(clause), known) || isReferral(clause, known) || isRemark(clause, known);
}

/** "I can't cancel it for you here" is about the assistant, and no fact about the business. */
function isInability(clause: string, known: Known): boolean {
  const object = INABILITY.exec(clause)?.[1];
  return object !== undefined && lacking(contentWords(object), known.words).length === 0;
}
