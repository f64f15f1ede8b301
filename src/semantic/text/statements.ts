import { type Sentence, splitSentences } from '../../core/sentences.js';
import { isLeadIn, withoutAttribution } from './attribution.js';
import { isCourtesy } from './courtesy.js';
import { figuresIn } from './figures.js';
import { type Familiar, isPleasantry } from './pleasantry.js';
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
const SOFTENER =
  /^(?:(?:unfortunately|sadly|however|also|additionally|and|but|so|just|actually|(?:to (?:check|confirm|be sure|clarify)|before i (?:go ahead|do(?: that| anything)?))(?=[,:])|what i can (?:tell you|say|confirm) is(?: that)?|in that case|of course(?=,)|sure(?=,)|therefore|overall|finally|furthermore|moreover|in (?:summary|conclusion|addition(?=,))|please note(?: that)?|note(?: that|(?=:))|it(?:'s| is) (?:also )?(?:important to note|worth noting) that|good news|i(?:'m| am) afraid(?: that)?|(?:according to|based on) (?:the|our) (?:\w+ )?information(?: provided| given| i have)?)\b[,:]? )+/i;
const REPLY =
  /^(?:(yes(?:,? (?:you can|we do|it is|there is)(?=[.!,]))?|(?:you can|we do|it is|it does|there (?:is|was))(?=[.!,]))|no|not at all|better not|nothing(?=[.!])|(?:unfortunately|sadly|i(?:'m| am) afraid),? (?:not|no))(?:[.!]+$|[,:;!.] | [-–—] |$)/i;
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
const KNOWLEDGE = '(?:information|info|details?|data|records?|answer|knowledge|access)';
const SOURCE =
  '(?:the|my|our|your|this|these) (?:\\w+ )?(?:information|context|documents?|passages?|sources?|text|details|records?|notes)(?: (?:that )?i (?:have|can see)(?: here)?| provided| given| available(?: to me)?)?';
const ADMISSIONS = [
  `(?:i|we) (?:\\w+ly )?(?:(?:do not|don't) (?:\\w+ly )?have|have no|(?:can't|cannot|couldn't|could not) find) (?:\\w+ ){0,3}?${KNOWLEDGE}`,
  `i (?:do not|don't) (?:know|(?:have|see)(?= (?:the|its|their|that|an?|any|anything) ))`,
  `i(?: have|'ve)(?: got)? (?:nothing|no (?:\\w+ )?${KNOWLEDGE})|i (?:haven't|have not|wasn't) (?:got|been given|given|been told|told)`,
  `(?:there(?: is|'s) )?nothing (?:(?:in|on) (?:${SOURCE}|what i have)|i have(?: here)?)`,
  `i(?:'m| am) (?:not (?:sure|certain)|unsure)`,
  `i(?: can't| cannot| couldn't|(?:'m| am) (?:unable|not able) to) (?:give you|quote|say|tell(?: you)?|confirm|see|find|answer|check|help(?: you)?|provide (?:\\w+ ){0,2}?${KNOWLEDGE})`,
  `(?:${SOURCE}|what i have(?: here)?) (?:do|does)(?: not|n't) (?:\\w+ly )?(?:say|mention|cover|include|specify|state|contain|provide|answer|list|show|give|tell me)`,
  `(?:(?:i am|i'm|we are) )?unable to answer(?: the question)?(?: based on (?:the )?(?:given|provided) passages)?`,
  `there(?: is|'s) no (?:\\w+ )?(?:information|mention)`,
].map((frame) => new RegExp(`^(?:${frame})\\b(.*)$`));
const NOT_STATED = new RegExp(
  `^(.{1,80}) (?:is|are)(?: not|n't) (?:(?:mentioned|specified|stated)|(?:(?:included|covered|provided|given|available|listed|shown|mentioned|specified|stated) )?(?:in|by) (?:${SOURCE}|what i have(?: here)?)|something i (?:know|can (?:see|confirm)|have (?:any )?${KNOWLEDGE})(?: on| about)?)\\W*$`,
);
const INABILITY =
  /^i(?: can't| cannot| (?:do not|don't) have the ability to|(?:'m| am) (?:unable|not able) to) (?:do|cancel|change|process|access|make|book|update|issue|approve)\b(.*)$/;
/** Words with which anyone may name a gap. */
const GAP_WORDS =
  contentWords(`information details specific exact price cost status time date availability available offer
  regarding provided given moment hand right now question topic policy options answer current either way here see say mention figure passage using based`);
const GIVES_A_FACT =
  /[,:(]|\b(?:because|since|given|now that|which (?:is|are|was|were|has|have|will|costs?)|as (?:it|we|you|they|the|your)|except|other than|beyond|apart from)\b/;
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
  const words = contentWords(request);
  const familiar = { words: new Set([...words, ...contentWords(evidence)]), figures: figuresIn(evidence) };
  const known = { words, figures: figuresIn(request), familiar };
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
      if (isLeadIn(clause, known.words) || isPleasantry(clause, familiar)) continue;
      const gap = gapIn(plain(clause), known);
      if (gap !== undefined) statement.admissions.push(gap);
      else if (isPlainQuestion(plain(clause), text.endsWith('?'), known)) statement.asksBack = true;
      else if (!isInability(plain(clause), known)) statement.claims.push(clause.replace(RHETORICAL, ''));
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

/** The request's words and figures. */
interface Known {
  readonly words: ReadonlySet<string>;
  readonly figures: ReadonlySet<string>;
  readonly familiar: Familiar;
}

/** What the clause admits to be unknown, unless the admission takes something for granted. */
function gapIn(clause: string, known: Known): string | undefined {
  const bare = clause
    .replace(
      /, (?:unfortunately|sadly|sorry|though|i'm afraid|as (?:it|that) isn't in (?:my|the) information(?: i have)?)\W*$/,
      '',
    )
    .replace(/^(?:as for|regarding|about) ([^,]{1,60}), (.{1,200}?)\W*$/, '$2 $1');
  const gap = [...ADMISSIONS, NOT_STATED].map((frame) => frame.exec(bare)?.[1]).find((found) => found !== undefined);
  if (gap === undefined || GIVES_A_FACT.test(gap) || hasNewFigure(gap, known)) return undefined;
  if (/^(?: \w+)? (?:whether|if)\b/.test(gap)) return gap.trim();
  // Unlike "whether", these words say that the rest is true, so the rest must be the customer's own.
  const presupposes = /\b(?:why|that \w+ \w+|was|were|been|(?:your|our|the) \w+ed)\b|\bfree\b/.test(gap);
  return lacking(contentWords(gap), known.words, GAP_WORDS).length <= (presupposes ? 0 : 2) ? gap.trim() : undefined;
}

function isPlainQuestion(clause: string, endsInQuestionMark: boolean, known: Known): boolean {
  if (ASKS_FOR_DETAILS.test(clause)) return true;
  if (!endsInQuestionMark || !QUESTION.test(clause) || RHETORICAL.test(clause)) return false;
  if (OFFERS_A_FACT.test(clause)) return false;
  // "Which plan: Solo, Duo or Family?" lists choices, where a comma elsewhere may bring in a fact.
  const isChoice = / or /.test(clause) && lacking(contentWords(clause), known.familiar.words, ASKING_WORDS).length <= 2;
  const bare = isChoice ? clause.replace(/[,:]/g, '') : clause.replace(/, (?:please|or|and (?=wh|how))/g, ' ');
  const asserts = GIVES_A_FACT.test(bare) || (!isChoice && PRESUPPOSES.test(clause)) || /\bfree\b/.test(clause);
  return !asserts && !hasNewFigure(clause.replace(/^which of (?:your|the) (?:two|three)\b/, ''), known);
}

function hasNewFigure(text: string, { figures, familiar }: Known): boolean {
  return lacking(figuresIn(text), figures, familiar.figures).length > 0;
}

/** "I can't cancel it for you here" is about the assistant, and no fact about the business. */
function isInability(clause: string, known: Known): boolean {
  const object = INABILITY.exec(clause)?.[1];
  return object !== undefined && lacking(contentWords(object), known.words).length === 0;
}
