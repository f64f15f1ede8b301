import { figuresIn } from './figures.js';
import type { Known } from './known.js';
import { BENEFITS, FEELINGS, SMALL_TALK } from './social-words.js';
import { contentWords, lacking, plain, shareIn } from './words.js';

/** Turns of phrase that look like a promise or a rule, and are none. */
const HARMLESS =
  /\bfeel free\b|\b(?:our|my) (?:\w+ )?(?:thanks|thoughts|apologies|condolences|congratulations|sympath\w+|wishes|pleasure|best|day|morning)\b|\b(?:i|we) (?:can|could)(?:not|'t)? (?:\w+ ){0,2}?(?:imagine|understand|see|help|do for|thank|tell)\b|\bmust (?:be|have|feel)\b|\bcan(?:'t)? (?:be|feel|have been)(?= (?:\w+ ){0,2}(?:easy|hard|tough|stress|overwh|confus|frustr|daunt|scary|fun))|\b(?:i|we)'ll be (?:thinking|rooting|cheering)\b|\bextra (?:stress|hassle|trouble|worry|things?|work)\b|^(?:may|sending)\b/g;
/** A promise, a rule, a reason, or something of the business's that is taken for granted. */
const COMMITS =
  /\b(?:our|will|shall|won't|can|can't|cannot|may|must|because|since|which|knowing|expect|remember|assured|allowed|required?|covered|safe to|on us|pay|paid|costs?|charged?)\b|'ll\b|[:(]|\b(?:that|as|while|the \w+(?: \w+)?) (?:we|i've|i have)\b|\bwe(?:'ve| have| do| don't| never| always| offer)\b|\b(?:has|have) been \w+ed\b|\bon (?:its|the|their) way\b|\bno need to (?!worry|apolog|feel|be\b)|\b(?:needn't|need not|don't (?:need|have) to) (?!worry|apolog|feel|be\b)/;
/** Leave to do a thing, or an offer or report of doing it, unless the thing is talking or helping. */
const OFFERS =
  /\b(?:feel free|hesitate|welcome|glad|happy|delighted|pleased|thrilled|proud|love|pleasure) to (?!(?:\w+ly )?(?:ask|reach|contact|get in touch|get back|come back|let|message|write|help|assist|hear|see|have (?:you|helped)|welcome|meet|chat|talk|answer|explain|go over|know|be)\b)|\bgladly\b|^i (?:really )?love (?!that|how|your)|\bworry about\b|\b(?:i've|i have|and have) (?!to\b)|\bfrom us\b.* is\b/;
/** "The ride is lovely" and "It isn't scary" describe a thing, where "That's lovely" reacts to the customer. */
const DESCRIBES =
  /^(?:(?:the|all|every|each)(?! (?:very )?(?:best|pleasure|last thing|world))|they|it(?: is|'s| does) (?:not|never)|it (?:isn't|doesn't))\b|\b(?:is|are) (?:\w+ )?(?:safe|fine|welcome)\b|(?:^|, |and )your (?!patience|kind|feedback|frustr|concern|feel)\w+ (?:is|are|has|have|was|were)\b/;
/** Wishes and greetings that name no feeling. */
const WISHES =
  /^(?:(?:please|do|just|oh|well|perfect|great),? )?(?:may|here's to|happy|stay|take (?:good |great )?care|take your time|sleep well|all the (?:very )?best|sending|poor|way to go|well done|nicely|good for you|hats off|go easy|hang in|keep up|what an?|here you (?:go|are)|sure thing)\b|\b(?:made (?:my|our)|a very happy|(?:were|did the) right|no way to|no fun|a lot to|lot on your|anything else|not alone|not the only)\b/;

/** "Mabel sounds delightful" can only be about what the customer told. */
const PRAISED_NAME = /^[A-Z][a-z]+(?= sounds )/;
/** A rarer word is allowed for, as no list of small talk is whole. */
const MOST_OTHER_WORDS = 1;

/**
 * Whether a clause is sympathy, thanks or good wishes in any wording. It must name a feeling, be made of small talk and
 * the customer's own story, and hold no figure, benefit or promise, and no word of what the customer asked.
 */
export function isRemark(clause: string, { told, asked }: Known): boolean {
  const text = plain(clause.replace(PRAISED_NAME, 'that'));
  if (!WISHES.test(text) && shareIn(contentWords(text), FEELINGS) === 0) return false;
  const bare = text.replace(HARMLESS, ' ');
  if (COMMITS.test(bare) || OFFERS.test(text) || DESCRIBES.test(text) || figuresIn(text).size > 0) return false;
  const words = contentWords(bare);
  const others = lacking(words, FEELINGS, SMALL_TALK, told);
  return shareIn(words, BENEFITS) === 0 && others.length <= MOST_OTHER_WORDS && !others.some((word) => asked.has(word));
}
