import { wordsOf } from '../../../text/facts/fact.js';
import { actionOfNoun, thingsIn } from './vocabulary.js';

/** The grammar around a verb that asserts a deed. All text here is in lower case. */
export interface Frame {
  readonly voice: 'I' | 'we' | 'passive' | 'terse';
  /** What it was done to, where that stands before the verb. */
  readonly subject: string;
}

const ADVERBS = '(?:(?:just|now|already|also|all|both|[a-z]{3,14}ly|(?:gone|went) ahead and),? ){0,4}';
const ACTIVE = new RegExp(`\\b(i|we|our team)(?: also| just)?(?:'ve| have| has| had)? ${ADVERBS}$`);
const IS_ABLE = /\b(?:i|we)(?:'ve| have)? (?:(?:was|were|been) able to|managed to|did) (?:successfully )?$/;
/** "I have checked your order and issued a refund" leaves out its second subject. */
const CARRIED_ON = new RegExp(
  `\\b(i|we)(?:(?:'ve| have)? ${ADVERBS}(?:[a-z]+ed|found|took|taken) [^,]{0,80},? and|(?<=i)\\b[^,]{0,80} and have) ${ADVERBS}$`,
);
const GOVERNS =
  /\b(?:that|if|unless|once|when|whenever|until|after|before|whether|as|say|said|mean|think|believe|confirm|sure|wish|hope) $/;
const PASSIVE = new RegExp(
  `(?:(?:\\b(?:has|have)|'s|'ve) ${ADVERBS}been|\\b(was|were)|(\\bis|\\bare|'s|'re)|\\bhas(?= (?:now )?$)) ${ADVERBS}$`,
);
export const JOINED = new RegExp(`(?:\\band|,) (?:then |have |has )?(?:been )?${ADVERBS}$`);
const TERSE_LEAD = new RegExp(`^[^a-z\\d$€£]*${ADVERBS}$`);
export const CONDITION =
  /\b(?:if|unless|once|when|whenever|until|after|before|whether|as soon as|in case|provided|assuming|suppose)\b/;
const UNASSERTED =
  /\b(?:not|never|cannot|unable|no|none|nothing|neither|ensure|make sure|verify|check|says?|said|mention(?:ed|s)?|believe|think|claim(?:ed)? that|told|understand|sorry (?:to hear|that|your?)|seems?|appears?|wish|hope|will|would)\b|n't\b|'ll\b/;
const STANDING = /^(?:cancell?ed|booked|confirmed|complete|done|on .*)$/;
const HABIT =
  /\b(?:within|when|whenever|once|if|after|upon|unless|usually|typically|normally|generally|automatically|always|only|every|each|for (?:free|a|any)|on request|at|by|in \d)\b/;

/** Who is said to have acted, and on what if the verb comes after it. `undefined` if nothing is asserted. */
export function frameOf(
  before: string,
  verb: string,
  after: string,
  isPast: boolean,
  conditional: boolean,
): Frame | undefined {
  const active = isPast ? (ACTIVE.exec(before) ?? CARRIED_ON.exec(before)) : IS_ABLE.exec(before);
  const passive = isPast && !active ? PASSIVE.exec(before) : null;
  const lead = before.slice(0, (active ?? passive)?.index).replace(/\([^()]*\)/g, '');
  // Only the phrase that leads up to the verb can withdraw it: "As it did not arrive, a refund has been issued."
  const phrase = lastPhrase(lead);
  const isWithdrawn = UNASSERTED.test(phrase.replace(/\bno\. ?/g, '')) || CONDITION.test(phrase);
  if (isWithdrawn && (!active || GOVERNS.test(phrase))) return undefined;
  if (active) {
    const isPerfect = /'ve|ha[vs]/.test(active[0]);
    // "We reset passwords" is in the present tense, and "we updated our policy" is about the company.
    const isGeneral = active[1] === 'we' && (/^ our /.test(after) || (verb === 'reset' && /^ [a-z]+s\b/.test(after)));
    return isGeneral || (conditional && !isPerfect)
      ? undefined
      : { voice: /^i\b/.test(active[0]) ? 'I' : 'we', subject: '' };
  }
  if (!isPast || conditional || /^ by (?!us|me|our)[a-z]/.test(after)) return undefined;
  if (!passive) return terseFrame(before, after);
  const [frame, past, present] = passive;
  const isDone = /now|successfully|all/.test(frame.replace(/[a-z]+ally/, ''));
  if (present && !isDone && (HABIT.test(frame + after) || !/\b(?:your|you|it|the|this|that)\b|\d/.test(phrase)))
    return undefined;
  if (
    (past || present) &&
    /\b(?:since|as|that|who|why|how|where)\b/.test(
      phrase.replace(/^.*\b(?:confirm|know|note|see|you|news is) that|^that/, ''),
    ) &&
    !isDone
  )
    return undefined;
  // "Your order has shipped" is a claim, and "your bank has blocked the card" is someone else's deed.
  if (/^has (?:now )?$/.test(frame) && /^ (?:an?|the|its|your?) /.test(after)) return undefined;
  if (past && /\b(?:he|she|his|her)\b/.test(phrase)) return undefined;
  // "Is sent to your card" tells how things are done, where "is cancelled" tells how they stand.
  if (present && !isDone && !STANDING.test(verb) && !/^ ?(?:[.!,]|$)/.test(after)) return undefined;
  if (/\b(?:that|who) $/.test(phrase) && phrase.length > 5) return undefined;
  if (!concernsCustomer(phrase, past !== undefined || present !== undefined)) return undefined;
  return { voice: 'passive', subject: phrase };
}

/** The words since the last comma or colon, leaving aside those in a date, a list of codes or an aside. */
function lastPhrase(text: string): string {
  const phrases = text.replace(/, [^,]{1,60}, $/, ' ').split(/, (?![a-z]{0,4}-?\d|and )(?=\S)|: (?=[a-z])/);
  return phrases.at(-1) ?? '';
}

/** "Refund sent." and "Cancelled your order.", but not "Cancelled orders are refunded." */
function terseFrame(before: string, after: string): Frame | undefined {
  const phrase = lastPhrase(before);
  if (/\b(?:is|are|will|can|may|must|cannot|within|take|takes)\b/.test(after)) return undefined;
  if (TERSE_LEAD.test(before.replace(/^(?:done|ok|okay|all set|sure)\b/, ''))) {
    const hasObject = /^(?: (?:your?|the|an?|it|order|booking)\b| [$€£]| ?[.!]*$)/.test(after);
    return hasObject ? { voice: 'terse', subject: '' } : undefined;
  }
  const subject = /^\W{0,4}(?:your )?((?:[\w#$€£.,-]+ ){1,5}?)(?:successfully |now )?$/.exec(phrase)?.[1];
  if (
    !subject ||
    /\b(?:be|been|being|to|get|gets|the|an?|you|i|we|they|have|has|had|is|are|was|were|any|all)\b|s $/.test(subject)
  )
    return undefined;
  const ends = /^(?: successfully)?(?: ?[.!✅✓]*$| (?:to|for) (?:your?\b|order|[$€£]))/.test(after);
  return ends && namesBusiness(subject) ? { voice: 'terse', subject } : undefined;
}

/** "The law was changed" is history, where "your plan was changed" is a claim. */
function concernsCustomer(subject: string, strictly: boolean): boolean {
  if (/\b(?:your?)\b/.test(subject) || namesBusiness(subject)) return true;
  return (
    !strictly &&
    /\b(?:it|that|this|they|both|everything|fees?|name|seats?|card|items?|details)\b|[$€£]|[a-z]-?\d/.test(subject)
  );
}

function namesBusiness(text: string): boolean {
  const words = wordsOf(text);
  return thingsIn(words).length > 0 || words.some((word) => actionOfNoun(word) !== undefined);
}
