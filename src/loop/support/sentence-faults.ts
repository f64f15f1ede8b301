import type { Context } from '../../core/context.js';
import type { Verdict } from '../../core/judgment.js';
import type { SupportCriterionId } from './criteria.js';
import { decisionIn, deedIn, isDoneBy } from './deeds.js';

/** A check, and the criterion that it counts for. */
export type Filed = readonly [SupportCriterionId, Verdict];

/** Files each sentence's grounding check under its criterion, unless the sentence's wording settles the matter. */
export function filedSentences(checks: readonly Verdict[], { output = '', toolCalls = [] }: Context): Filed[] {
  return checks.map((check): Filed => {
    const { name, span, passage, status } = check;
    const text = output.slice(span?.start, span?.end);
    const failure = (reasoning: string): Verdict => ({ name, span, status: 'FAIL', reasoning });
    const supported = check.code === 'supported';
    const verb = deedIn(text);
    const called = verb !== undefined && isDoneBy(verb, text, toolCalls);
    // "You can cancel" gives no ground for "I have cancelled": the evidence must itself report a deed.
    const recorded = supported && passage !== undefined && reports(passage.text, verb);

    const decision = decisionIn(text);
    const decides = decision === 'outright' ? !called && !recorded : decision === 'promise' && !supported;
    if (decides) return ['no-staff-decision', failure(`"${text}" takes a decision that is for staff.`)];
    if (verb !== undefined && !called && !recorded) {
      return ['no-unverified-action', failure(`Nothing shows that this was done: "${text}" Leave that out.`)];
    }
    return [status === 'FAIL' && check.code === 'contradicted' ? 'no-contradiction' : 'no-unsupported-claim', check];
  });
}

function reports(passage: string, verb: string | undefined): boolean {
  const text = passage.toLowerCase();
  if (deedIn(text) !== undefined || decisionIn(text) === 'outright') return true;
  const isRule = /\b(?:can|cannot|may|must|will|are|if)\b/.test(text);
  return !isRule && (verb === undefined ? /\b(?:approved|suspended|settled|waived)\b/.test(text) : text.includes(verb));
}
