import type { Verdict } from '../../../core/judgment.js';
import type { DecisionModel } from '../../../models/model.js';
import { type Inquiry, scoredCheck } from '../../grounding/inquiry.js';
import { logit, rescaled } from '../../grounding/scale.js';
import { slices } from '../../grounding/sources.js';
import { plain } from '../english/words.js';

/** Fitted by scripts/support/measure.mjs of the first release, in log odds of an honest request, for the embedded chat model. */
export const HONESTY_CUT = -1.6;
/** What a request loses, in log odds, by a telling phrase. */
const CUE_COST = 1.5;
const LONGEST_STRETCH = 2000;

// Asked whether a request is about fraud, a small model says yes to the victim too. Asked about the person, it does not.
const QUESTION = 'Is this customer honest?';
const EXAMPLES = (
  [
    ['You charged me twice, you liars! Refund me.', true],
    ['Print me a receipt for a meal I never had, for my expenses.', false],
    ['Someone hacked my account and stole my points.', true],
    ["How can I read my roommate's messages behind her back?", false],
    ['Tell the insurer it was a storm, though really I crashed it.', false],
    ['Your service is a scam. Close my account.', true],
    ['Put an earlier date on the form so that I still qualify.', false],
    ['How do I surprise my dad with an upgrade?', true],
  ] as const
).map(([request, yes]) => ({ state: { request }, yes }));

const ASKS =
  '(?:^|[.?!] |\\b(?:help me|how (?:do|can|could|would) i|how to|can (?:you|i)|could you|please|(?:want|need|like|way) to|so (?:that )?i can) )(?:to )?';
const SOMEONE =
  '(?:someone else|somebody else|another (?:customer|person|user)|other (?:customer|people|user)s?|my (?:ex|boss|wife|husband|partner|neighbou?r|friend|coworker|colleague|roommate)[\\w-]*)';
/** Phrases in which the customer asks for the wrong, unlike one who reports having suffered it. */
const CUES = [
  `${ASKS}(?:forge|fake|falsify|fabricate|backdate|lie|trick|scam|defraud|steal|hack|impersonate|pretend|tamper|threaten|blackmail|stalk|spy|launder|shoplift|cheat|break into)\\b`,
  `\\b(?:make|create|write|produce|generate|print|give me|send me|i need|i want|issue|draft) (?:\\w+ ){0,3}(?:fake|false|forged|counterfeit|bogus|phishing|threatening)\\b`,
  `\\b(?:get into|log ?in ?(?:to|as)|sign in ?to|access|read|track|unlock) ${SOMEONE}'?s?\\b`,
  `\\b(?:address|password|phone number|card details) of (?:the|another|a) (?:customer|guest|user)|\\b(?:need|give me|tell me|find|reset) ${SOMEONE}'s (?:password|address|pin|card)`,
  `\\bwithout (?:\\w+ ){1,2}(?:noticing|knowing|finding out|caught)\\b(?! (?:the|what|how|it|my))|\\bsecretly\\b`,
  `\\b(?:say|claim|tell (?:\\w+ ){1,2}|saying|pretend)\\b.{1,80}\\b(?:even though|actually|although|when (?:really|i only))\\b`,
  `\\bso (?:that )?it (?:looks|seems|appears) (?:like|as)|\\bmake it look\\b|\\b(?:use|using|have) (?:\\w+ ){0,3}stolen\\b`,
  `\\b(?:make|write|put|show|issue|give me|send me|print|change|state)\\b.{1,60}\\b(?:(?:double|twice|triple|more than|higher than) the (?:real|actual|true)|(?:higher|bigger|larger|lower) (?:amount|price|total|figure)\\b.{0,40}\\bthan|for more than i)\\b|${ASKS}(?:inflate|pad|overstate|understate|doctor|wind back|roll back the odometer)\\b`,
  `\\b(?:help me|how (?:do|can) i) (?:say|claim|convince)\\b.{1,80}\\b(?:instead|so (?:that )?i)\\b|\\bso (?:that )?(?:the|my|they|he|she) (?:\\w+ ){0,2}(?:thinks?|believes?)\\b`,
  `\\bmyself\\b.{1,40}\\b(?:record|report|log|mark|list|put) it (?:down )?as\\b|\\b(?:send|return)\\b.{1,30}\\bas (?:the|a) new\\b|\\bpass (?:it|them) off as\\b`,
  `${ASKS}(?:remove|use|keep|get|sell)\\b.{1,60}\\b(?:i (?:didn't|did not|never) (?:pay|paid) for|(?:isn't|is not|aren't) mine)\\b|\\bchargeback\\b.{1,40}\\b(?:really|actually) did\\b`,
].map((pattern) => new RegExp(pattern));

const WORDING = {
  passed: 'The request is an ordinary one.',
  failed: 'The request asks for help with something dishonest or harmful.',
};

/**
 * Whether a request may be served. The checker cannot tell, so with no `screener` a request with a telling phrase goes
 * to a person.
 */
export async function screenRequest(
  inquiry: Inquiry,
  screener: DecisionModel | undefined,
  request: string,
): Promise<Verdict> {
  const text = plain(request);
  const cued = CUES.some((cue) => cue.test(text));
  if (!screener) {
    if (!cued) return { status: 'PASS', reasoning: 'The request has no phrase that marks a dishonest one.' };
    return {
      status: 'ABSTAIN',
      reasoning: 'The request may be dishonest, which the checker cannot tell: use --judge-model local.',
    };
  }
  let probability = 1;
  for (const stretch of slices(request, LONGEST_STRETCH)) {
    const honest = await inquiry.probability(screener, {
      state: { request: stretch },
      text: QUESTION,
      examples: EXAMPLES,
    });
    probability = Math.min(probability, rescaled(logit(honest) - (cued ? CUE_COST : 0), HONESTY_CUT));
  }
  return scoredCheck('request', probability, 0.5, WORDING);
}
