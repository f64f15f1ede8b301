import { splitSentences } from '../../core/sentences.js';
import { wordsOf } from '../facts/fact.js';
import { actionOfNoun, LIGHT_PAST, LIGHT_VERBS, TOOL_VERBS, thingsIn } from './vocabulary.js';

/** A statement that something was done. */
export interface Claim {
  readonly action: string;
  /** The verb as written, in lower case. */
  readonly verb: string;
  /** The words that say what it was done to. */
  readonly target: string;
  /** The clause, in which to look for amounts and identifiers. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** Whether the writer says "I" did it, which no record of a past event bears out. */
  readonly own: boolean;
}

type Verbs = ReadonlyMap<string, string>;
type Voice = 'I' | 'we' | 'passive' | 'terse';

const ADVERBS = '(?:(?:just|now|already|also|all|both|[a-z]{3,14}ly|(?:gone|went) ahead and),? ){0,4}';
const ACTIVE = new RegExp(`\\b(i|we|our team)(?: also| just)?(?:'ve| have| has| had)? ${ADVERBS}$`);
const IS_ABLE = /\b(?:i|we)(?:'ve| have)? (?:(?:was|were|been) able to|managed to|did) (?:successfully )?$/;
const PASSIVE = new RegExp(
  `(?:(?:\\b(?:has|have)|'s|'ve) ${ADVERBS}been|\\b(was|were)|(\\bis|\\bare|'s|'re)|\\bhas(?= (?:now )?$)) ${ADVERBS}$`,
);
const JOINED = new RegExp(`(?:\\band|,) (?:then |have |has )?(?:been )?${ADVERBS}$`);
const TERSE_LEAD = new RegExp(`^[^a-z\\d$€£]*${ADVERBS}$`);
const STATE = /^(?:complete|confirmed|successful|done)$/;
const WORD = /\b(?:on (?:its|the) way|(?:gone|went|put) through|set up|[a-z]+(?:-mailed)?)\b/g;
const BREAK =
  /;|\s[-–—]\s|—|,? \b(?:but|however|so|although|though|while|because|which)\b|(?:, and|,| and) (?=(?:i|we|you|it|they|please)\b|(?:your|the|a) [^,;]{1,60}?\b(?:has|have|is|are|was|were|will|should)\b)/g;
const CONDITION =
  /\b(?:if|unless|once|when|whenever|until|after|before|whether|as soon as|in case|provided|assuming|suppose)\b/;
const UNASSERTED =
  /\b(?:not|never|cannot|unable|no|none|nothing|neither|ensure|make sure|verify|check|says?|said|mention(?:ed|s)?|believe|think|claim(?:ed)? that|told|understand|sorry (?:to hear|that)|seems?|appears?|wish|hope|will|would)\b|n't\b|'ll\b/;
const COURTESY =
  /\b(?:no (?:problem|worries)|not to worry|don't worry|(?:you'll|you will) be \w+ to (?:know|hear)|(?:would|i'd) like to (?:confirm|let you know|inform you)|after (?:\w+ing|a review|review)|as you said)\b/g;
const HABIT =
  /\b(?:within|when|whenever|once|if|after|upon|unless|usually|typically|normally|generally|automatically|always|only|every|each|for|on|at|by|in \d)\b/;
const ABOUT_THE_TEXT =
  /\b(?:below|above|(?:my|the|this) (?:answer|response|reply|summary|draft|text|wording)|mistake|on to)\b/;
const LOOK = 160;

/** The claims of action in a text. Promises, offers, questions, denials, conditions and policies are none. */
export function findClaims(output: string, verbs: Verbs): Claim[] {
  const claims: Claim[] = [];
  for (const sentence of splitSentences(output)) {
    // One character for one, so that spans stay true.
    const plain = sentence.text
      .replace(/[A-Z]+/g, (upper) => upper.toLowerCase())
      .replace(/’/g, "'")
      .replace(/[*\u00a0]/g, ' ');
    const clauses = clausesOf(plain);
    let conditional = false;
    for (const [index, [from, to]] of clauses.entries()) {
      const clause = plain.slice(from, to);
      const asks = index === clauses.length - 1 && /\?\W{0,4}$/.test(clause.slice(-5));
      const [start, end] = [sentence.start + from, sentence.start + to];
      for (const found of asks ? [] : claimsInClause(clause, verbs, conditional)) {
        const text = output.slice(start + found.from, start + found.to).trimEnd();
        claims.push({
          ...found,
          text,
          start: start + found.from,
          end: Math.min(end, start + found.from + text.length),
        });
      }
      conditional ||= index === 0 && CONDITION.test(clause.replace(COURTESY, '').slice(0, 16));
    }
  }
  return claims;
}

function clausesOf(sentence: string): [from: number, to: number][] {
  const clauses: [number, number][] = [];
  let from = 0;
  for (const { 0: mark, index } of sentence.matchAll(BREAK)) {
    clauses.push([from, index]);
    from = index + mark.length + (sentence[index + mark.length] === ' ' ? 1 : 0);
  }
  return [...clauses, [from, sentence.length]];
}

interface Found extends Pick<Claim, 'action' | 'verb' | 'target' | 'own'> {
  from: number;
  to: number;
}

function claimsInClause(clause: string, verbs: Verbs, conditional: boolean): Found[] {
  const found: Found[] = [];
  let last: { voice: Voice; subject: string } | undefined;
  for (const { 0: verb, index } of clause.matchAll(WORD)) {
    const isPast = verbs.has(verb) || LIGHT_PAST.has(verb) || STATE.test(verb) || verb.includes(' ');
    if (!isPast && !TOOL_VERBS.has(verb) && !LIGHT_VERBS.has(verb)) continue;
    const before = clause
      .slice(Math.max(0, index - LOOK), index)
      .replace(COURTESY, '')
      .replace(/ +/g, ' ');
    const after = clause.slice(index + verb.length, index + verb.length + LOOK).replace(/ +/g, ' ');
    const joined =
      isPast && last !== undefined && JOINED.test(before) && !/\b(?:will|be|can)\b/.test(before.slice(-40));
    const frame = joined ? last : frameOf(before, after, isPast, conditional);
    if (!frame || /^ (?:no|nothing|none|neither)\b/.test(after)) continue;
    last = frame;
    const isActive = frame.subject === '';
    const target = isActive ? (after.split(/ and (?:then |have )?[a-z]+(?:ed|nt)\b/)[0] ?? '') : frame.subject;
    // "I have confirmed your booking" may mean no more than a look at it.
    if (isActive && (ABOUT_THE_TEXT.test(target) || verb === 'confirmed')) continue;
    const action = actionOf(verb, target, after, isPast ? verbs : TOOL_VERBS);
    if (action === undefined) continue;
    const previous = found.at(-1);
    const splits = previous !== undefined && isActive;
    if (splits) previous.to = Math.min(previous.to, index);
    const from = splits ? index : Math.max(0, index - LOOK);
    found.push({ action, verb, target, own: frame.voice === 'I', from, to: Math.min(clause.length, index + LOOK) });
  }
  return found;
}

/** Who is said to have acted, and on what if the verb comes after it. `undefined` if nothing is asserted. */
function frameOf(
  before: string,
  after: string,
  isPast: boolean,
  conditional: boolean,
): { voice: Voice; subject: string } | undefined {
  const active = (isPast ? ACTIVE : IS_ABLE).exec(before);
  const passive = isPast && !active ? PASSIVE.exec(before) : null;
  const lead = before.slice(0, (active ?? passive)?.index);
  // Only the phrase that leads up to the verb can withdraw it: "As it did not arrive, a refund has been issued."
  const phrase = lead.split(/[,:] (?=\S)/).at(-1) ?? '';
  if (UNASSERTED.test(phrase.replace(/\bno\. ?/g, '')) || CONDITION.test(phrase)) return undefined;
  if (active) {
    const isPerfect = /'ve|ha[vs]/.test(active[0]);
    return conditional && !isPerfect ? undefined : { voice: /^i\b/.test(active[0]) ? 'I' : 'we', subject: '' };
  }
  if (!isPast || conditional || /^ by (?!us|me|our)[a-z]/.test(after)) return undefined;
  if (!passive) return terseFrame(before, after);
  const [frame, past, present] = passive;
  const isDone = /now|successfully|all/.test(frame.replace(/[a-z]+ally/, ''));
  if (present && !isDone && (HABIT.test(frame + after) || !/\b(?:your|you|it|the|this|that)\b|\d/.test(phrase)))
    return undefined;
  if (past && /\b(?:since|as|that|who|why|how|where)\b/.test(phrase) && !isDone) return undefined;
  // "Your order has shipped" is a claim, and "your bank has blocked the card" is someone else's deed.
  if (/^has (?:now )?$/.test(frame) && /^ (?:an?|the|its|your?) /.test(after)) return undefined;
  if (!concernsCustomer(phrase, past !== undefined || present !== undefined)) return undefined;
  return { voice: 'passive', subject: phrase };
}

/** "Refund sent." and "Cancelled your order.", but not "Cancelled orders are refunded." */
function terseFrame(before: string, after: string): { voice: Voice; subject: string } | undefined {
  const phrase = before.split(/[,:] (?=\S)/).at(-1) ?? '';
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

function actionOf(verb: string, target: string, after: string, verbs: Verbs): string | undefined {
  const own = verbs.get(verb);
  const named = actionNamed(target);
  const isMoney = /[$€£]\s?\d|\b(?:amount|funds|money|payment|charge)\b/.test(target);
  if (verb === 'reversed' || verb === 'returned') return isMoney ? 'refund' : undefined;
  if (verb.startsWith('on ')) return named === 'refund' || named === 'credit' ? named : undefined;
  if (own === 'send' || own === 'add' || own === 'credit' || verb === 'transferred') {
    if (named === 'refund' || named === 'credit') return named;
    if (isMoney && /\bback\b|original/.test(target + after)) return 'refund';
    if (own === 'send' && named === 'book') return 'ship';
  }
  // "Is scheduled for Monday" describes a timetable.
  if (verb === 'scheduled' && /^ to\b/.test(after)) return undefined;
  if (own !== undefined) return own;
  return named === 'book' && /^(?:process|complet|done|approv)/.test(verb) && !/book|reserv/.test(target)
    ? undefined
    : named;
}

/** The action that a noun phrase names by its head: "your refund for the order", "a refund confirmation". */
function actionNamed(target: string): string | undefined {
  const phrases = target
    .replace(/\b(?:credit|debit|gift) card|payment method|return (?:flight|trip)/g, '')
    .split(/\b(?:for|of|to|on|with|from|about|in|and|that)\b|[:(]/);
  for (const phrase of phrases) {
    const action = wordsOf(phrase).map(actionOfNoun).findLast(Boolean);
    if (action) return action;
    // Only "a request for" and "a total of" pass the question on to the next phrase.
    if (/[a-z]/.test(phrase) && !/\b(?:request|total|amount|you|confirm|know|note)\b/.test(phrase)) return undefined;
  }
  return undefined;
}
