import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { endedInFault, type Outcome, type Reason } from '../../loop/outcome.js';
import type { Refusal } from '../refusal.js';
import { httpStatusOf } from '../views.js';

/** An error in OpenAI's terms. */
export interface Failure {
  readonly status: ContentfulStatusCode;
  readonly type: string;
  readonly code: string | null;
  readonly message: string;
}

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

/** The generator refused the caller's own request, before there was any draft. */
export function callersFault({ reason, code = '', message = '', attempts }: Outcome<unknown>): Failure | undefined {
  if (reason !== 'generator_error' || attempts !== 1 || !Object.hasOwn(CALLERS_FAULTS, code)) return undefined;
  return { status: 400, type: 'invalid_request_error', code: CALLERS_FAULTS[code] ?? null, message };
}

/** An answer found wanting is 400, not 422, which LangChain's client would retry. */
export function unaccepted(outcome: Outcome<unknown>, runId: string | undefined): Failure {
  const { reason, history } = outcome;
  const cause = history.length === 0 && outcome.message ? ` ${outcome.message}` : '';
  const message = `No answer was accepted: ${WHY[reason as keyof typeof WHY]}. See /v1/runs/${runId}.${cause}`;
  if (!endedInFault(outcome)) return { status: 400, type: 'answer_not_accepted', code: reason, message };
  return { status: httpStatusOf(outcome), type: 'server_error', code: reason, message };
}

export function failureOf({ status, message }: Refusal): Failure {
  const [type, code] = BY_STATUS[status] ?? [status >= 500 ? 'server_error' : 'invalid_request_error', null];
  return { status, type, code, message };
}

export function sendFailure(
  context: Context,
  { status, ...error }: Failure,
  headers: Record<string, string>,
): Response {
  return context.json({ error: { ...error, param: null } }, status, headers);
}
