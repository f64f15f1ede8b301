import { figuresIn } from './figures.js';
import type { Known } from './known.js';
import { BENEFITS } from './social-words.js';
import { contentWords, lacking, plain, shareIn } from './words.js';

const ASKING =
  /\b(?:ask|check|confirm|contact|consult|speak|talk|discuss|rais|reach|email|call(?=\w* (?:the|your|our|an?|us))|get(?:ting)? in touch|ha(?:ve|ving) a (?:\w+ )?(?:word|chat)|put(?:ting)? (?:(?:that|this|the) question|that|this|it) to|tak(?:e|ing) (?:this|that|it) (?:up with|to)|run(?:ning)? (?:it|that|this) (?:by|past)|(?:able|placed) to (?:help|tell|advise|answer)|(?:get|seek)\w* (?:\S+ ){0,3}(?:advice|opinion))/;
const ADVISES =
  /^(?:(?:please|do|just|maybe|perhaps|try|consider|why not|feel free to) )*(?:ask|check|confirm|contact|consult|speak|talk|discuss|rais|reach|email|call|get|have)|\b(?:recommend|suggest|advise|encourage|worth|best|better|wise|sensible|good idea|(?:the|that's) (?:one|place|person) to|(?:you|i)(?:'d| could| might| may| should)|(?:may|might|should|would) be able)\b/;
const WHOM =
  contentWords(`staff team member colleague agent human person someone support customer service care desk front
  reception manager branch store office department billing sales specialist professional expert adviser advisor doctor gp
  pharmacist vet lawyer attorney solicitor accountant legal medical qualified licensed independent management`);
const ADVICE =
  contentWords(`ask check confirm contact consult speak talk discuss raise reach email call touch word chat put
  putting take taking run past recommend suggest advise encourage worth best better wise sensible good idea bet try consider
  feel directly first before quick probably wish place question answer help tell sure certain definite accurate find more
  further details information local over writing arrive travel book order buy maybe perhaps seek advice opinion placed right set off`);
/** An outcome, a reason, or a service that is taken for granted. */
const PROMISES =
  /\b(?:will|who|which|they|because|since|always|to (?:get|receive|claim)|(?:about|for) our|(?:can|could) (?!\w* ?(?:help|confirm|advise|tell|answer|check|ask|try|contact|reach)))\b|'ll\b(?! be able)|[:(]|\b(?:not|no|never)\b(?<!why not)|n't\b/;

/** Whether a clause only suggests asking someone else: "That's one to raise with the billing team". */
export function isReferral(clause: string, known: Known): boolean {
  const text = plain(clause).replace('feel free', 'feel');
  if (!ASKING.test(text) || !ADVISES.test(text) || PROMISES.test(text) || figuresIn(text).size > 0) return false;
  const others = new Set(lacking(contentWords(text), ADVICE, WHOM, known.words));
  // One word may name whom to ask, but no way of asking, such as "by live chat".
  const isWhom =
    /\b(?:by|via|through|on|in|at) (?!the (?:\w+ )?team|store|writing|touch|reception|the (?:front )?desk)/.test(
      text,
    ) === false;
  return others.size <= Number(isWhom) && shareIn(others, BENEFITS) === 0;
}
