import { type Duration, toMilliseconds } from '../../core/duration.js';
import { requireKnownOptions } from '../../core/options.js';
import { connectTo, sentContext } from '../service-connection.js';
import type { ApprovalState, Approver } from './approver.js';

export interface ServiceApproverOptions {
  /** The address that `veridict serve` prints. */
  readonly url: string;
  /** A caller's key, if the service has keys. */
  readonly key?: string;
  /** The policy whose queue, webhook and `approvalTimeout` apply. Default: the service's first. */
  readonly policy?: string;
  /** Shortens the policy's `approvalTimeout`. */
  readonly expiresIn?: Duration;
}

const TIMEOUT_MS = 30_000;
const LONGEST_FEEDBACK = 10_000;
const STATES: readonly ApprovalState[] = ['approved', 'held', 'rejected', 'expired', 'spent'];

/**
 * Puts held calls in the review queue of a running service. While the service cannot be reached, no such call runs.
 *
 * @example selfEvaluating({ generate, mandatory, approver: serviceApprover({ url: 'http://localhost:8080', key }) })
 */
export function serviceApprover(options: ServiceApproverOptions): Approver {
  requireKnownOptions('serviceApprover()', options, ['url', 'key', 'policy', 'expiresIn']);
  const { url, key, policy, expiresIn } = options;
  const post = connectTo({ url, key, owner: 'serviceApprover()', code: 'approver_unavailable', timeoutMs: TIMEOUT_MS });
  const timeout = expiresIn === undefined ? undefined : `${Math.ceil(toMilliseconds(expiresIn, 'expiresIn'))}ms`;
  return {
    async hold({ action, context, feedback, judgments }, { signal }) {
      const why = { feedback: feedback.slice(0, LONGEST_FEEDBACK), judgments };
      const body = { policy, timeout, action, ...sentContext(context), ...why };
      const { id, expiresAt } = await post('actions/hold', { body, expects: 'state', signal });
      return { id: id as string, expiresAt: expiresAt as string | undefined };
    },
    async spend(id, action, { signal }) {
      const path = `actions/${encodeURIComponent(id)}/spend`;
      const { state } = await post(path, { body: { action }, expects: 'state', signal });
      // The other states are of calls that no person was asked about, or of other arguments.
      return { state: STATES.find((known) => known === state) ?? 'rejected' };
    },
  };
}
