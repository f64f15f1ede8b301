import { createHmac } from 'node:crypto';
import { ConfigError, messageOf } from '../core/errors.js';
import { type ServiceSettings, WEBHOOK_EVENTS } from '../policy/service-settings.js';
import type { StoredAction } from '../store/actions.js';
import type { Delivery, DeliveryResult } from '../store/outbox.js';
import type { StoredRun } from '../store/run.js';
import { actionView, runView } from './views.js';

type EventType = (typeof WEBHOOK_EVENTS)[number];

/** A policy's webhook, signed as the Standard Webhooks specification says. */
export interface Webhook {
  /** The body to send about a run, or `undefined` if the policy does not ask for this event. */
  event(type: EventType, run: StoredRun): object | undefined;
  /** The same about a tool call. */
  actionEvent(type: EventType, action: StoredAction): object | undefined;
  /** Tries once. It never rejects. */
  send(delivery: Delivery): Promise<DeliveryResult>;
}

const MIN_SECRET_BYTES = 24;
const TIMEOUT_MS = 15_000;
const RETRY_SECONDS = [1, 5, 30, 120, 600, 1800, 7200, 18_000, 36_000];
const LONGEST_WAIT_SECONDS = 86_400;
const GONE = 410;

export function webhookOf(settings: NonNullable<ServiceSettings['webhook']>, env: NodeJS.ProcessEnv): Webhook {
  const { url, secretEnv, events = WEBHOOK_EVENTS, maxTries } = settings;
  const [, encoded = ''] = /^(?:whsec_)?([A-Za-z0-9+/]+={0,2})$/.exec(env[secretEnv]?.trim() ?? '') ?? [];
  const secret = Buffer.from(encoded, 'base64');
  if (secret.length < MIN_SECRET_BYTES) {
    throw new ConfigError(
      `The webhook needs a secret of at least ${MIN_SECRET_BYTES} bytes in base64: set ${secretEnv}="whsec_$(openssl rand -base64 32)".`,
    );
  }
  const bodyOf = (type: EventType, data: object): object | undefined =>
    events.includes(type) ? { type, timestamp: new Date().toISOString(), data } : undefined;
  return {
    event: (type, run) => bodyOf(type, { ...runView(run), owner: run.owner }),
    actionEvent: (type, action) => bodyOf(type, { ...actionView(action), owner: action.owner }),
    async send(delivery) {
      const { id, body } = delivery;
      const timestamp = String(Math.floor(Date.now() / 1000));
      const signature = createHmac('sha256', secret).update(`${id}.${timestamp}.${body}`).digest('base64');
      const signed = { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
      try {
        const response = await fetch(url, {
          method: 'POST',
          headers: { 'content-type': 'application/json', ...signed },
          body,
          // A redirect would let the receiver choose where customers' text goes.
          redirect: 'manual',
          signal: AbortSignal.timeout(TIMEOUT_MS),
        });
        await response.body?.cancel();
        if (response.ok) return { delivered: true };
        const problem = `The receiver answered ${response.status}.`;
        return failedTry(delivery, problem, response.status === GONE ? 0 : maxTries, secondsAsked(response));
      } catch (thrown) {
        const cause = (thrown as Error).cause ?? thrown;
        return failedTry(delivery, `The receiver did not answer: ${messageOf(cause)}`, maxTries);
      }
    },
  };
}

/** The wait that a receiver asks for, in seconds or until a date. */
function secondsAsked({ headers }: Response): number {
  const value = headers.get('retry-after')?.trim() ?? '';
  const seconds = /^\d+(\.\d+)?$/.test(value) ? Number(value) : (Date.parse(value) - Date.now()) / 1000;
  return Math.min(seconds || 0, LONGEST_WAIT_SECONDS);
}

/** Sets the next try, a little late at random so that a backlog does not return all at once, or gives up. */
export function failedTry(
  { tries }: Delivery,
  problem: string,
  maxTries = Number.POSITIVE_INFINITY,
  atLeastSeconds = 0,
): DeliveryResult {
  const seconds = tries < maxTries ? RETRY_SECONDS[tries - 1] : undefined;
  if (seconds === undefined) return { delivered: false, problem };
  const waitMs = 1000 * (Math.max(seconds, atLeastSeconds) + 0.2 * seconds * Math.random());
  return { delivered: false, problem, retryAt: new Date(Date.now() + waitMs) };
}
