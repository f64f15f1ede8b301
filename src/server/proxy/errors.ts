import { endedInFault, type Outcome, type Reason } from '../../loop/outcome.js';
import type { Refusal } from '../refusal.js';
import { httpStatusOf } from '../views.js';
import type { Failure } from './protocols/protocol.js';

/** What a reply needs to know of how a run ended. */
export type Ended = Pick<Outcome<unknown>, 'id' | 'status' | 'reason' | 'code' | 'message' | 'attempts'> & {
  readonly history: readonly unknown[];
  readonly pending?: readonly { readonly id?: string }[];
};

// Fixed sentences, since anything that a judge or a provider said of a draft may quote it.
const WHY: Readonly<Record<Exclude<Reason, 'accepted'>, string>> = {
  rejected: 'a check rejected it',
  review_required: 'it is held for a person to review',
  judge_unsure: 'a judge was unsure, so it is held for a person to review',
  judge_error: 'a judge could not judge it',
  attempts_exhausted: 'no draft passed the checks',
  no_progress: 'no draft passed the checks',
  generator_error: 'the generator failed',
  timeout: 'the run missed its deadline',
  cancelled: 'the run was cancelled',
  budget_exhausted: 'the run used up its tokens',
};

/** The provider's codes for a request that it will never take, and OpenAI's for the same. */
const CALLERS_FAULTS: Readonly<Record<string, string>> = {
  bad_request: 'bad_request',
  config: 'bad_request',
  context_too_long: 'context_length_exceeded',
};

const BY_STATUS: Readonly<Record<number, readonly [type: string, code: string | null]>> = {
  401: ['invalid_request_error', 'invalid_api_key'],
  429: ['rate_limit_error', 'rate_limit_exceeded'],
};

// The state of the operator's account is not the caller's business.
const OPERATORS_FAULTS = ['quota_exhausted', 'unauthorized'];

/** A fault of the generator's first call, when there was no draft yet for a provider to echo. */
function firstFault({ reason, code = '', message, attempts, history }: Ended): string | undefined {
  const isFirst = reason === 'generator_error' && attempts <= 1 && history.length === 0;
  return isFirst && !OPERATORS_FAULTS.includes(code) ? message : undefined;
}

/** The generator refused the caller's own request. */
export function callersFault(outcome: Ended): Failure | undefined {
  const { code = '' } = outcome;
  const message = firstFault(outcome);
  if (message === undefined || !Object.hasOwn(CALLERS_FAULTS, code)) return undefined;
  return { status: 400, type: 'invalid_request_error', code: CALLERS_FAULTS[code] ?? null, message };
}

/** An answer found wanting is 400, not 422, which LangChain's client would retry. */
export function unaccepted(outcome: Ended): Failure {
  const { id, reason, pending = [] } = outcome;
  const places = pending.map((held) => `/v1/actions/${held.id}`).join(' and ');
  const message = places
    ? `A tool call is held for a person to review. Send this request again once it is decided: see ${places}.`
    : `No answer was accepted: ${WHY[reason as keyof typeof WHY]}. See /v1/runs/${id}. ${firstFault(outcome) ?? ''}`.trim();
  if (!endedInFault(outcome)) return { status: 400, type: 'answer_not_accepted', code: reason, message };
  return { status: httpStatusOf(outcome), type: 'server_error', code: reason, message };
}

export function failureOf({ status, message }: Refusal): Failure {
  const [type, code] = BY_STATUS[status] ?? [status >= 500 ? 'server_error' : 'invalid_request_error', null];
  return { status, type, code, message };
}
