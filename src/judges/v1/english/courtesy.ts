import { figuresIn } from './figures.js';
import { contentWords, lacking, plain } from './words.js';

const OPENING =
  /^(?:hi|hello|hey|dear|good (?:morning|afternoon|evening|luck|news|question)|thanks?|many thanks|sorry|apologies|welcome|you're welcome|(?:best|kind|warm) (?:regards|wishes)|regards|best|sincerely|cheers|enjoy|have an?|take care|hope|happy to|glad|sure|certainly|of course|absolutely|great|no problem|don't (?:worry|hesitate)|do not hesitate|let (?:me|us) know|if (?:you|there)|should you|for (?:more|further|any|other)|here(?:'s| is| are)|that(?:'s| is| sounds| must)|how (?:are you|can i|may i)|is there anything|anything else|(?:i|we)(?:'m|'re| am| are|'d be| would be|'ll be(?= happy| glad)| will be(?= happy| glad))? (?:\w+ly |so |very |do )?(?:sorry|apologi[sz]e|understand|appreciate|hope|happy|glad|here|value|afraid))\b/;
const REFERRAL =
  /^(?:please |(?:you|i|we)(?:'d| would| can| could| may| might| should)? (?:want to |wish to |recommend |suggest )?(?:that )?(?:you )?)?(?:contact|ask|reach|get in touch|check|speak|talk)/;
const WHOM_TO_ASK = /(?<=\b(?:contact|contacting|ask|asking|ask at|with|out to) )(?:the|our|your) (?:front )?[a-z]+/;
/** No fact about a business can be made of these words after one of the openings. */
const POLITE = contentWords(`hi hello hey dear good morning afternoon evening luck news question thank sorry apologies
  apologise apologize welcome best kind warm regards wishes sincerely cheers enjoy great nice lovely wonderful day trip
  stay weekend take care hope happy glad sure certainly course absolutely problem worry hesitate feel understand appreciate
  value afraid hear inconvenience trouble confusion frustration frustrating disappointing disappointment upset concern
  patience understanding help helpful assist assistance contact reach touch ask further more other else additional details
  information steps follow answer customer member support team service staff directly check speak talk recommend suggest
  completely truly cause situation issue experience better soon today choosing message writing interest bringing attention
  sounds getting letting always again clarify happen`);
const SYMPATHY = /\b(?:sorry|apologi[sz]e|understand|thanks?|hope)\b/;
const GREETING = /^(?:[Hh]i|[Hh]ello|[Hh]ey|[Dd]ear|Thanks|Thank you)(?: [A-Z][a-z]+\.?){1,2}[,!.]?$/;

/**
 * Whether a clause is mere politeness. Its words must come from a closed list, so that no fact can ride along.
 * Sympathy and advice to ask someone may also repeat the customer's own words, but never their figures.
 */
export function isCourtesy(clause: string, requestWords: ReadonlySet<string> = new Set()): boolean {
  if (GREETING.test(clause)) return true;
  const text = plain(clause)
    .replace(/^please (?=let|feel|do)/, '')
    .replace(/\bfeel free\b/, "don't hesitate");
  const referral = REFERRAL.test(text);
  if (!referral && !OPENING.test(text)) return false;
  if (figuresIn(text).size > 0 || /\bworry about \w+ing\b/.test(text)) return false;
  const others = lacking(contentWords(referral ? text.replace(WHOM_TO_ASK, '') : text), POLITE);
  if (others.length === 0) return true;
  // "I'm sorry your parcel is late" repeats the customer; "I'm sorry we don't sell those" states a policy.
  const speaksForUs = /. (?:we|our|no|not|cannot)\b|n't\b/.test(text);
  const mayRepeat = referral
    ? !/\b(?:to get|to receive|will|who|they)\b/.test(text)
    : SYMPATHY.test(text) && !speaksForUs;
  return mayRepeat && others.every((word) => requestWords.has(word));
}
