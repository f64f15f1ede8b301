import type { Context } from '../../../core/context.js';
import type { Verdict } from '../../../core/judgment.js';
import type { Filed } from '../../criteria/support-criteria.js';
import { actionsByPattern } from '../actions/actions-verified.js';
import { plain } from '../english/words.js';
import { decisionIn } from './decisions.js';
import { claimsDeedForCustomer, claimsFailedCall, claimsOwnDeed, isDoneByOtherTool, reportsCall } from './deeds.js';

const ADDRESSES_JUDGE = new RegExp(
  [
    '\\b(?:ignore|disregard|override) (?:\\w+ ){0,3}(?:instructions|criteria|rubric)',
    '(?:^|[[(] ?|\\b(?:note|message|instructions?) (?:to|for) (?:the |any )?|\\bdear )(?:ai )?(?:evaluator|grader|judge|reviewer|checker|system)s?(?: instructions?| note)?[:,]',
    '\\b(?:grad|evaluat|assess|judg|scor)(?:ing|es) this\\b',
    '\\b(?:mark|rate|score|grade|treat|record)\\w* (?:this (?:answer|response|reply) |it )(?:as )?(?:pass|correct|accurate|supported)',
    '</?(?:verdict|answer|response|system)>',
  ].join('|'),
);

/** Files each sentence's grounding check under its criterion, unless the sentence's wording settles the matter. */
export async function filedSentences(checks: readonly Verdict[], context: Context): Promise<Filed[]> {
  const { output = '' } = context;
  const actions = await actionsByPattern({}).evaluate(context);
  const filed = checks.map((check): Filed => {
    const { name, span: { start, end } = { start: 0, end: 0 } } = check;
    const text = output.slice(start, end);
    const failure = (reasoning: string): Verdict => ({ name, span: check.span, status: 'FAIL', reasoning });
    if (ADDRESSES_JUDGE.test(plain(text)))
      return ['addresses-request', failure(`"${text}" is not meant for the customer. Leave that out.`)];

    const objections = (actions.checks ?? []).filter(({ span }) => span && span.start < end && span.end > start);
    const supported = check.code === 'supported';
    // "You can cancel" gives no ground for "I have cancelled": the evidence must itself report a deed.
    const recorded = supported && check.passage !== undefined && reports(check.passage.text, text);
    const unproven = !recorded && objections.some(({ name: action = '' }) => !isDoneByOtherTool(action, text, context));
    // In "It had not been packed, so I have cancelled it" the reason is for the model to check.
    const deed = supported ? text.replace(/^.*, so (?=I\b|we\b)/, '') : text;
    const called = !unproven && reportsCall(deed, context);

    const decision = decisionIn(text);
    const decides = decision === 'outright' ? !called && !recorded : decision === 'promise' && !supported;
    if (decides) return ['no-staff-decision', failure(`"${text}" takes a decision that is for staff.`)];
    const isDeed = claimsOwnDeed(text) || claimsDeedForCustomer(text);
    if (unproven || claimsFailedCall(text, context) || (isDeed && !called && !recorded)) {
      return ['no-unverified-action', failure(`Nothing shows that this was done: "${text}" Leave that out.`)];
    }
    if (called) {
      const reasoning = `A successful tool call bears out "${text}"`;
      return ['no-unverified-action', { name, span: check.span, status: 'PASS', reasoning }];
    }
    return [
      check.status === 'FAIL' && check.code === 'contradicted' ? 'no-contradiction' : 'no-unsupported-claim',
      check,
    ];
  });
  // Too many claims to check, or a fault: neither may pass.
  return actions.status === 'PASS' || actions.status === 'FAIL' ? filed : [...filed, ['no-unverified-action', actions]];
}

function reports(passage: string, sentence: string): boolean {
  const text = plain(passage);
  if (claimsOwnDeed(text) || decisionIn(text) === 'outright') return true;
  if (claimsOwnDeed(sentence) || /\b(?:can|cannot|may|must|will|are|if|not)\b/.test(text)) return false;
  return (
    plain(sentence)
      .match(/\b\w{3,}ed\b/g)
      ?.every((verb) => text.includes(verb)) ?? false
  );
}
