import { abortError, timeLeft } from '../core/deadline.js';
import { messageOf, VeridictError } from '../core/errors.js';
import type { Judgment } from '../core/judgment.js';
import type { Row } from './decide.js';
import { publicCause } from './disclosure.js';
import type { Reason } from './outcome.js';
import type { Run } from './run.js';

/** Why the attempts stopped. It is the outcome's reason unless there is a best draft. */
export interface Ending {
  readonly reason: Reason;
  /** In Veridict's own words. */
  readonly message?: string;
  /** What follows the message, in words from elsewhere, which may repeat a draft's. */
  readonly cause?: string;
  readonly code?: string;
}

export function outOfTokens({ settings }: Run): Ending {
  return { reason: 'budget_exhausted', message: `The run used its ${settings.tokenBudget} tokens: raise tokenBudget.` };
}

export function interruption({ signal }: Run): Ending | undefined {
  if (signal.aborted) return interruptedBy(abortError(signal));
  // Code that blocks the event loop can pass the deadline before its timer fires.
  if (timeLeft(signal) < 0)
    return { reason: 'timeout', code: 'timeout', message: 'The run missed its deadline: raise its timeout.' };
  return undefined;
}

export function interruptedBy({ code, message }: VeridictError): Ending {
  return { reason: code === 'timeout' ? 'timeout' : 'cancelled', code, message };
}

export function fault(subject: string, thrown: unknown): Ending {
  const code = thrown instanceof VeridictError ? thrown.code : 'exception';
  return { reason: 'generator_error', code, message: subject, cause: messageOf(thrown) };
}

export function explained({ reason, causes }: Row): Ending {
  const judgment: Judgment | undefined = causes[0]?.judgment;
  if (!judgment || (reason !== 'judge_error' && reason !== 'judge_unsure')) return { reason };
  return unjudged(reason, judgment);
}

export function unjudged(reason: 'judge_error' | 'judge_unsure', judgment: Judgment): Ending {
  const subject = `The judge "${judgment.name}" ${reason === 'judge_error' ? 'could not judge' : 'was unsure'}`;
  const cause = publicCause(judgment);
  return { reason, code: judgment.code, message: cause ? subject : `${subject}.`, cause };
}
