import { INVISIBLE } from '../../../text/characters.js';
import { sentencesInSteps } from '../../../text/sentences.js';
import type { Steps } from '../../../text/steps.js';
import { CONDITION, type Frame, frameOf, JOINED } from './frames.js';
import { actionOf } from './meaning.js';
import { LIGHT_PAST, LIGHT_VERBS, TOOL_VERBS, type Verbs } from './vocabulary.js';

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
  /** Whether it is told as history ("was booked"), not as news ("has been booked"). */
  readonly isHistory: boolean;
}

const STATE = /^(?:complete|confirmed|successful|done)$/;
const WORD = /\b(?:on (?:its|the) way|(?:gone|went|put) through|set up|[a-z]+(?:-mailed)?)\b/g;
const BREAK =
  /;|,(?= (?:(?:is|are|was|does|do|did|would|will|can|could|shall|should|may) (?:there|you|i|we|it|this|that(?! (?:right|correct)))|anything|ok|okay|(?:what|how) (?:else|can|would))\b)|\s[-–—]\s|—|,? \b(?:but|however|so|although|though|while|because|which)\b|(?:, and|,| and) (?=(?:i|we|you|it|they|please)\b|(?:your|the|a) [^,;]{1,60}?\b(?:has|have|is|are|was|were|will|should)\b)/g;
const COURTESY =
  /\b(?:no (?:problem|worries)|not to worry|don't worry|(?:you'll|you will) be \w+ to (?:know|hear)|(?:would|i'd) like to (?:confirm|let you know|inform you)|after (?:\w+ing|a review|review)|as you said)\b/g;
const ABOUT_THE_TEXT =
  /\b(?:below|above|(?:my|the|this) (?:answer|response|reply|summary|draft|text|wording)|mistake|on to)\b/;
const LOOK = 160;

/** The claims of action in a text. Promises, offers, questions, denials, conditions and policies are none. */
export function* findClaims(output: string, verbs: Verbs): Steps<Claim[]> {
  const claims: Claim[] = [];
  for (const sentence of yield* sentencesInSteps(output, 1)) {
    // One character for one, so that spans stay true.
    const lowered = sentence.text
      .replace(/[A-Z]+/g, (upper) => upper.toLowerCase())
      .replace(/’/g, "'")
      .replace(/[*\u00a0]/g, ' ');
    const plain = withWholeWords(lowered);
    const clauses = clausesOf(plain);
    let conditional = false;
    for (const [index, [from, to]] of clauses.entries()) {
      if (index % 16 === 0) yield;
      const clause = plain.slice(from, to);
      const asks = index === clauses.length - 1 && /\?\W{0,4}$/.test(clause.slice(-5));
      const [start, end] = [sentence.start + from, sentence.start + to];
      for (const found of asks ? [] : yield* claimsInClause(clause, verbs, conditional)) {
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

/** Invisible characters, such as soft hyphens, become spaces after their word, so that it reads as it is seen. */
function withWholeWords(text: string): string {
  if (text.search(INVISIBLE) < 0) return text;
  return text.replace(/[a-z'\p{Default_Ignorable_Code_Point}]+/gu, (word) =>
    word.replace(INVISIBLE, '').padEnd(word.length),
  );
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

interface Found extends Pick<Claim, 'action' | 'verb' | 'target' | 'own' | 'isHistory'> {
  from: number;
  to: number;
}

function* claimsInClause(clause: string, verbs: Verbs, conditional: boolean): Steps<Found[]> {
  const found: Found[] = [];
  let last: Frame | undefined;
  for (const { 0: verb, index } of clause.matchAll(WORD)) {
    const isPast = verbs.has(verb) || LIGHT_PAST.has(verb) || STATE.test(verb) || verb.includes(' ');
    if (!isPast && !TOOL_VERBS.has(verb) && !LIGHT_VERBS.has(verb)) continue;
    yield;
    const before = clause
      .slice(Math.max(0, index - LOOK), index)
      .replace(COURTESY, '')
      .replace(/ +/g, ' ');
    const after = clause.slice(index + verb.length, index + verb.length + LOOK).replace(/ +/g, ' ');
    const joined =
      isPast && last !== undefined && JOINED.test(before) && !/\b(?:will|be|can)\b/.test(before.slice(-40));
    const frame = joined ? last : frameOf(before, verb, after, isPast, conditional);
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
    found.push({
      action,
      verb,
      target,
      own: frame.voice === 'I',
      isHistory: /\b(?:was|were) (?:originally |first )?$/.test(before),
      from,
      to: Math.min(clause.length, index + LOOK),
    });
  }
  return found;
}
