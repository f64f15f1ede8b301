import { type Duration, toMilliseconds } from '../core/duration.js';
import { ConfigError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import { requireChoice, requireKnownOptions } from '../core/options.js';
import type { Outcome, PublicOutcome } from './outcome.js';
import { connectTo, sentContext } from './service-connection.js';

export interface ServiceClientOptions {
  /** The address that `veridict serve` prints. */
  readonly url: string;
  /** A caller's key, if the service has keys. */
  readonly key?: string;
  /** The policy whose judges, queue and audit apply. Default: the service's first. */
  readonly policy?: string;
  /** The name and version of your bot, by which the service tells its versions apart. */
  readonly generator?: string;
  /** For one call. Default: 3 minutes. */
  readonly timeout?: Duration;
}

export interface ServiceClient {
  /**
   * Has the service judge and store a run's accepted draft, or else its last, and gives the service's own outcome.
   * Sending an outcome again stores nothing new.
   */
  submit(outcome: Outcome<unknown>): Promise<PublicOutcome>;
  /** Labels a run by the id that `submit` gave, as after a complaint. A later label corrects an earlier one. */
  label(id: string, label: 'pass' | 'fail', note?: string): Promise<void>;
}

/**
 * Sends the answers of a loop in your own process to a running service, which stores, holds and draws them for review.
 *
 * @example const { id } = await serviceClient({ url: 'http://localhost:8080', key }).submit(await assistant.run(request));
 */
export function serviceClient(options: ServiceClientOptions): ServiceClient {
  requireKnownOptions('serviceClient()', options, ['url', 'key', 'policy', 'generator', 'timeout']);
  const { url, key, policy, generator, timeout = '3m' } = options;
  const timeoutMs = toMilliseconds(timeout);
  const post = connectTo({ url, key, timeoutMs, owner: 'serviceClient()', code: 'service_unavailable' });
  return {
    async submit(outcome) {
      if (!outcome?.request) throw new ConfigError('submit() needs an outcome as run() gave it, and not a copy.');
      const { id, request, response, history, startedAt } = outcome;
      const last = history.at(-1);
      // The service could not tell that a draft was cut off, or that there was none.
      const isWhole =
        response !== null || last?.judgments.every(({ name, status }) => name !== 'run-completed' || status === 'PASS');
      const body = {
        ...sentContext(request),
        policy,
        generator,
        output: response ?? last?.draft ?? '',
        execution: isWhole ? undefined : { status: 'FAILED' },
      };
      const idempotencyKey = fingerprintOf(id, startedAt, policy);
      return (await post('runs', { body, expects: 'status', idempotencyKey })) as unknown as PublicOutcome;
    },
    async label(id, label, note) {
      requireChoice('A label', label, ['pass', 'fail']);
      await post(`runs/${encodeURIComponent(id)}/labels`, { body: { label, note }, expects: 'runId' });
    },
  };
}
