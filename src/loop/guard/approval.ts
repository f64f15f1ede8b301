import type { Context } from '../../core/context.js';
import { withDeadline } from '../../core/deadline.js';
import { VeridictError } from '../../core/errors.js';
import { judgmentOfThrow } from '../../core/verdict.js';
import { callKey, denialIn } from '../../judges/actions/calls.js';
import type { ApprovalState, Approver, AskApproval } from './approver.js';
import { type ActionCheck, checkOf } from './check.js';

export interface ApprovalOptions {
  readonly signal: AbortSignal;
  readonly approver?: Approver | AskApproval;
  readonly runId?: string;
  /** The id under which this call was held before. Default: the one in the last equal call's denial. */
  readonly approval?: string;
  /** A person has just approved this very call, at a framework's own pause. */
  readonly isApproved?: boolean;
}

const OUTCOMES: Readonly<Record<Exclude<ApprovalState, 'held'>, readonly [ActionCheck['reason'], string]>> = {
  approved: ['approved', ''],
  rejected: ['approval_denied', 'A person turned this call down.'],
  expired: ['approval_expired', 'The time for approving and making this call has run out.'],
  spent: ['approval_spent', 'The approval for this call has already been used, so it may have been made elsewhere.'],
};

/**
 * Takes a judged call to a person, or finds what they decided. A call that was once held stays theirs to decide, even
 * if its judges pass it this time. An approval never lifts a denial.
 */
export async function withApproval(
  judged: ActionCheck,
  context: Context,
  options: ApprovalOptions,
): Promise<ActionCheck> {
  if (judged.decision === 'DENY') return judged;
  if (options.isApproved) return checkOf(judged.action, 'approved', '', judged.judgments);
  const { approver, signal, approval = heldBefore(judged, context) } = options;
  if (judged.decision === 'ALLOW' && approval === undefined) return judged;
  const held =
    judged.decision === 'ALLOW'
      ? checkOf(judged.action, 'review_required', 'This call waits for a person.', judged.judgments)
      : judged;
  if (!approver) return approval === undefined ? held : { ...held, id: approval };
  try {
    return await withDeadline((inner) => ask(approver, held, context, { ...options, approval, signal: inner }), {
      what: 'The approver',
      signal,
    });
  } catch (thrown) {
    const judgments = [...held.judgments, judgmentOfThrow('approver', thrown)];
    return checkOf(held.action, 'judge_error', 'The call needs a person, who could not be asked.', judgments);
  }
}

function heldBefore({ action }: ActionCheck, { toolCalls = [] }: Context): string | undefined {
  const last = toolCalls.findLast((call) => call.name === action.name && callKey(call) === callKey(action));
  const id = last && denialIn(last.result)?.approval;
  return typeof id === 'string' ? id : undefined;
}

async function ask(
  approver: Approver | AskApproval,
  held: ActionCheck,
  context: Context,
  { signal, runId, approval }: ApprovalOptions,
): Promise<ActionCheck> {
  const { action, feedback, judgments } = held;
  const request = { action, context, feedback, judgments, runId };
  const decided = (state: keyof typeof OUTCOMES, note?: string): ActionCheck => {
    const [reason, words] = OUTCOMES[state];
    return checkOf(action, reason, state === 'rejected' && note ? `${words} ${note}` : words, judgments);
  };
  if (typeof approver === 'function')
    return decided((await approver(request, { signal })) === true ? 'approved' : 'rejected');
  if (approval === undefined) {
    const { id, expiresAt } = await approver.hold(request, { signal });
    if (typeof id === 'string' && id !== '') return { ...held, id, ...(expiresAt && { expiresAt }) };
    throw new VeridictError('invalid_approval', "The approver's hold() gave no id: return { id }.");
  }
  const { state, feedback: note } = await approver.spend(approval, action, { signal });
  if (state === 'held') return { ...held, id: approval };
  if (Object.hasOwn(OUTCOMES, state)) return { ...decided(state, note), id: approval };
  throw new VeridictError('invalid_approval', "The approver's spend() gave no known state: return { state }.");
}
