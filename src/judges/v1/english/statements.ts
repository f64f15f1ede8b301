import { type Sentence, sentencesInSteps } from '../../../text/sentences.js';
import type { Steps } from '../../../text/steps.js';
import { gapIn } from './admission.js';
import { isPlainQuestion, RHETORICAL } from './asking.js';
import { isLeadIn, withoutAttribution } from './attribution.js';
import { clausesIn } from './clauses.js';
import { isCourtesy } from './courtesy.js';
import { type Known, knownFrom } from './known.js';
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
const REPLY =
  /^(?:((?:yes|yeah|yep)(?:,? (?:you can|we do|it is|there is)(?=[.!,]))?|(?:(?:you|we|it|they|there) (?:(?:sure|certainly|definitely|absolutely) )?(?:can|do|does|is|are|was)|that's (?:right|correct))(?=[.!,]))|(?:no,? )?(?:you|we|it|they|there) (?:can't|don't|doesn't|isn't|aren't|won't|wouldn't(?: be)?)(?=[.!])|(?:no need|please don't|none)(?=[.!])|no|nope|not (?:at all|yet)|better not|nothing(?=[.!])|(?:unfortunately|sadly|i(?:'m| am) afraid),? (?:not|no))(?:[.!]+$|[,:;!.] | [-–—] |$)/i;
/** A courtesy before an answer, but a yes when nothing else is said. */
const ASSENT = /^(?:(?:absolutely|certainly|definitely|of course|sure)[.!]*$|[✅✔☑👍])/iu;
const HERE = contentWords('chat conversation myself directly personally end');
const INABILITY =
  /^i(?: can't| cannot| (?:do not|don't) have the ability to|(?:'m| am) (?:unable|not able) to) (?:do|cancel|change|process|access|make|book|update|issue|approve)\b(.*)$/;
/**
 * Reads an English answer sentence by sentence. Whatever is not plainly a courtesy, a question or an admission that
 * something is unknown is a claim, so that a wording which these rules do not know gets checked.
 */
export function* statementsOf(output: string, request = '', evidence = ''): Steps<Statement[]> {
  const known = yield* knownFrom(request, evidence);
  // In "Steps: 1. Wash 2. Rinse", each number ends the sentence before its item.
  const hasInlineList = /: 1\. .* 2\. /.test(output.slice(0, LONGEST_LOOK));
  const statements: Statement[] = [];
  for (const sentence of yield* sentencesInSteps(output, 1)) {
    const whole = withoutAttribution(tidied(sentence.text));
    const text = hasInlineList ? whole.replace(/(?:^| )1?\d\.$/, '') : whole;
    const opening = REPLY.exec(text);
    const reply = opening ? opening[1] !== undefined : undefined;
    const statement = { ...sentence, claims: [] as string[], admissions: [] as string[], reply, asksBack: false };
    for (const clause of clausesIn(text.slice(opening?.[0].length))) {
      yield;
      if (isCourtesy(clause, known.words) || isLeadIn(clause, known.words) || isPleasantry(clause, known)) continue;
      // After a greeting or a word of sympathy, the yes or no is still the reply.
      const late = statement.claims.length === 0 ? REPLY.exec(clause) : null;
      if (late?.[0] === clause) {
        statement.reply = late[1] !== undefined;
        continue;
      }
      const gap = gapIn(plain(clause), known);
      if (gap !== undefined) statement.admissions.push(gap);
      else if (isPlainQuestion(plain(clause), text.endsWith('?'), known)) statement.asksBack = true;
      else if (!assertsNothing(clause, known)) statement.claims.push(clause.replace(RHETORICAL, ''));
    }
    statements.push(statement);
    yield;
  }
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

function assertsNothing(clause: string, known: Known): boolean {
  if (clause.length > LONGEST_ASIDE) return false;
  return isInability(plain(clause), known) || isReferral(clause, known) || isRemark(clause, known);
}

/** "I can't cancel it for you here" is about the assistant, and no fact about the business. */
function isInability(clause: string, known: Known): boolean {
  const object = INABILITY.exec(clause)?.[1];
  return object !== undefined && lacking(contentWords(object), known.words, HERE).length === 0;
}
