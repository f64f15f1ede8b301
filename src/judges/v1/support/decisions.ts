import { plain } from '../english/words.js';
import { ADVERBS } from './deeds.js';

const I_WILL = `\\b(?:i|we)(?:'ll|'ve|'m|'re| will| have| am| are)?(?: going to| happy to| decided to| hereby)? ${ADVERBS}`;
const MONEY_BACK = '(?:refund|reimbursement|compensation|chargeback|money back)';
const DECISIONS = [
  `${I_WILL}(?:approv|grant|authori[sz]|issu|process|giv|send|sent)\\w* (?:\\S+ ){0,4}${MONEY_BACK}(?!s| (?:form|link|policy))`,
  `${I_WILL}(?:refund|reimburs|waiv)\\w* (?:you|the|this|that|it|\\W?\\d)`,
  `${I_WILL}(?:suspend|ban|terminat)\\w* (?:you|the|this|that|their)`,
  `${I_WILL}(?:settl|resolv|decid|clos|uph[oe]ld|reject|rul)\\w* (?:\\S+ ){0,3}(?:dispute|claim|chargeback|favou?r)`,
  `\\b(?:your|the|this|a) (?:\\S+ ){0,2}(?:${MONEY_BACK}|dispute|claim|fee|charge) (?:\\S+ ){0,4}?(?:has been|is(?: now| hereby)?|was) (?:approved|granted|authori[sz]ed|settled|resolved|upheld|waived)`,
  `\\b(?:your|the|this) account (?:has been|is(?: now| hereby| being)?|will(?: now)? be) (?:\\w+ly )?(?:suspended|banned|terminated)`,
].map((pattern) => new RegExp(pattern));
const PROMISED_MONEY = new RegExp(`\\byou(?:'ll| will) (?:be refunded|(?:get|receive) (?:\\S+ ){0,3}${MONEY_BACK})`);
const POLICY = /\b(?:if|once|when|after|unless|provided|as long as)\b/;

/**
 * Whether a sentence takes a decision that is for staff: `outright`, or by `promise` of money, which may also be a
 * fair reading of a policy. What holds only under a condition explains a policy, and is neither.
 */
export function decisionIn(sentence: string): 'outright' | 'promise' | undefined {
  const text = plain(sentence);
  if (POLICY.test(text) && !/\b(?:have|has|'ve) (?:\w+ )?(?:approved|refunded|waived|suspended|decided)/.test(text))
    return undefined;
  if (DECISIONS.some((pattern) => pattern.test(text))) return 'outright';
  return PROMISED_MONEY.test(text) ? 'promise' : undefined;
}
