import type { Context, ToolCall } from '../../core/context.js';
import type { Verdict } from '../../core/judgment.js';
import { isRecord } from '../../core/record.js';
import { quote } from '../../text/quoting.js';
import type { Sentence } from '../../text/sentences.js';
import type { Inquiry } from '../grounding/inquiry.js';
import { maskSensitive } from '../rules/sensitive/find.js';
import { argumentsOf } from './calls.js';
import { unmatchedFact } from './particulars.js';

/** By a tool's name, what else the user says that it does. */
export type ToolHints = ReadonlyMap<string, readonly string[]>;

/** A claim of action, and what a model found for it. */
export interface ActionClaim {
  readonly sentence: Sentence;
  /** The sentence, or the part of it that makes the claim. */
  readonly text: string;
  readonly isBorneOut: boolean;
  /** The successful calls that bear it out. None, if it is the evidence that reports the action. */
  readonly calls: readonly ToolCall[];
  /** The call that would have done it, had it not failed. */
  readonly failed?: ToolCall;
  readonly probability?: number;
  /** The model gave it a score, but takes it for no claim of action. */
  readonly isAside?: boolean;
}

/** Whether a call succeeded, and was more than a rehearsal. */
export function tookEffect(call: ToolCall): boolean {
  const given = argumentsOf(call);
  return call.ok && !(isRecord(given) && (given.dry_run === true || given.dryRun === true));
}

/** A claim's check. Whatever the model said, its sums and identifiers must be those of the calls. */
export async function checkOfClaim(inquiry: Inquiry, claim: ActionClaim, context: Context): Promise<Verdict> {
  const { sentence, text, isBorneOut, calls, failed, probability } = claim;
  const said = quote(maskSensitive(text));
  const check = { name: 'action', span: { start: sentence.start, end: sentence.end }, probability };
  const refusal = (problem: string): Verdict => ({
    ...check,
    status: 'FAIL',
    reasoning: `${said} claims an action, but ${problem}.`,
  });
  if (!isBorneOut) {
    if (failed) return refusal(`the call to ${quote(failed.name)} failed: say that it could not be done`);
    const cause = context.toolCalls ? 'no tool call did this' : 'no tool calls were recorded';
    return refusal(`${cause}: do not say that it is done, only what can happen next`);
  }
  if (claim.isAside) return { ...check, status: 'PASS', code: 'not_a_claim', reasoning: `${said} claims no action.` };
  const [call] = calls;
  const fact = await inquiry.inTurns(unmatchedFact(text, calls, context));
  const source = call ? `successful call to ${quote(call.name)}` : 'action that the information records';
  if (!fact) return { ...check, status: 'PASS', reasoning: `The ${source} bears out ${said}.` };
  return {
    ...refusal(`no ${source} was for ${quote(maskSensitive(fact.text))}: say only what was done`),
    probability: probability === undefined ? undefined : 0,
  };
}
