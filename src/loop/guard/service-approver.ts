import { withDeadline } from '../../core/deadline.js';
import { type Duration, toMilliseconds } from '../../core/duration.js';
import { ConfigError, messageOf, VeridictError } from '../../core/errors.js';
import { canonicalJson } from '../../core/fingerprint.js';
import { requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import { parsedValue } from '../../text/conversation/results.js';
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
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password) {
    throw new ConfigError(
      "serviceApprover() needs the service's url: an http or https address with no password in it.",
    );
  }
  if (key !== undefined && !(typeof key === 'string' && /^[!-~]+$/.test(key.trim()))) {
    throw new ConfigError(
      "The key of serviceApprover() must be a caller's key from VERIDICT_API_KEYS, without its name.",
    );
  }
  const timeout = expiresIn === undefined ? undefined : `${Math.ceil(toMilliseconds(expiresIn, 'expiresIn'))}ms`;
  const base = address.origin + address.pathname.replace(/(?:\/v1)?\/*$/, '');
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key.trim()}` }) };

  async function post(path: string, body: object, signal?: AbortSignal): Promise<Record<string, unknown>> {
    const send = async (inner: AbortSignal): Promise<[number, unknown]> => {
      const init = { method: 'POST', headers, body: canonicalJson(body), redirect: 'manual', signal: inner } as const;
      const response = await fetch(`${base}/v1/actions/${path}`, init).catch((thrown: Error) => {
        const cause = messageOf(thrown.cause ?? thrown);
        throw new VeridictError('approver_unavailable', `The service at ${base} cannot be reached: ${cause}`);
      });
      return [response.status, parsedValue(await response.text())];
    };
    const [status, reply] = await withDeadline(send, { what: 'The service', timeoutMs: TIMEOUT_MS, signal });
    if (status === 200 && isRecord(reply) && typeof reply.state === 'string') return reply;
    const said = isRecord(reply) && typeof reply.message === 'string' ? reply.message : 'Is this a Veridict service?';
    throw new VeridictError('approver_unavailable', `The service at ${base} answered ${status}. ${said}`);
  }

  return {
    async hold({ action, context, feedback, judgments }, { signal }) {
      const { input, evidence, metadata } = context;
      const messages = context.messages?.map(({ role, content }) => ({ role, content }));
      const toolCalls = context.toolCalls?.map(({ name, arguments: args, result, ok }) => {
        return { name, arguments: args, result, ok };
      });
      const why = { feedback: feedback.slice(0, LONGEST_FEEDBACK), judgments };
      const body = { policy, timeout, action, input, messages, evidence, toolCalls, metadata, ...why };
      const { id, expiresAt } = await post('hold', body, signal);
      return { id: id as string, expiresAt: expiresAt as string | undefined };
    },
    async spend(id, action, { signal }) {
      const { state } = await post(`${encodeURIComponent(id)}/spend`, { action }, signal);
      // The other states are of calls that no person was asked about, or of other arguments.
      return { state: STATES.find((known) => known === state) ?? 'rejected' };
    },
  };
}
