import type { ToolCall } from '../../core/context.js';
import { contentWords, plain, stem } from '../../semantic/text/words.js';

const DONE =
  'cancell?ed|refunded|credited|issued|processed|updated|changed|reset|sent|emailed|booked|rebooked|scheduled|' +
  'rescheduled|moved|ordered|placed|added|removed|deleted|closed|blocked|unblocked|frozen|paused|locked|unlocked|' +
  'escalated|forwarded|transferred|submitted|filed|applied|corrected|fixed|upgraded|downgraded|activated|deactivated|' +
  'renewed|reserved|replaced|arranged|created|raised|reversed|approved|waived|suspended';
const ADVERBS = '(?:(?:just|now|already|also|\\w+ly|gone ahead and|went ahead and) ){0,2}';
const DEEDS = [
  `\\b(?:i|we)(?:'ve| have) ${ADVERBS}(\\w{2,}[^e]ed|sent|reset|frozen|made|put|set|given|taken|told|paid)\\b`,
  `\\b(?:i|we) ${ADVERBS}(${DONE})\\b`,
  `\\bi(?:'m| am) ${ADVERBS}(?!\\w*thing|hoping|looking|assuming)(\\w{3,}ing)\\b`,
  `\\b(?:has|have) ${ADVERBS}been ${ADVERBS}(${DONE})\\b`,
  `\\b(?:is|are) now (${DONE})\\b`,
  `^your (?:\\w+ ){1,3}(?:was|were) ${ADVERBS}(${DONE})\\b`,
].map((pattern) => new RegExp(pattern));
/** After one of these, "has been sent" is a condition and no report. */
const CONDITION =
  /\b(?:if|once|when|after|until|unless|before|whether|that|which|provided|as long as|as soon as)\b[^,]*$/;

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

/** The verb with which a sentence says that something was done, if it does. */
export function deedIn(sentence: string): string | undefined {
  const text = plain(sentence);
  const reports = DEEDS.map((pattern) => pattern.exec(text)).filter((match) => match !== null);
  return reports.find(
    ({ index }) =>
      !CONDITION.test(text.slice(Math.max(0, index - 60), index).replace(/ (?:confirm|know|say) that/, '')),
  )?.[1];
}

/** Whether a successful call is named for this deed, as `cancel_order` is for "cancelled". */
export function isDoneBy(verb: string, sentence: string, toolCalls: readonly ToolCall[]): boolean {
  const said = contentWords(sentence);
  return toolCalls.some(({ name, ok }) => {
    const words = [...contentWords(name.replace(/(?<=[a-z])(?=[A-Z])/g, ' '))];
    const reads = /^(?:get|find|look|search|list|read|check|fetch|calculate)/i.test(name);
    return ok && !reads && (words.includes(stem(verb)) || (words.length > 0 && words.every((word) => said.has(word))));
  });
}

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
