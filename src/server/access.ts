import { isIPv4 } from 'node:net';
import type { Context, MiddlewareHandler } from 'hono';
import { requireWholeNumber } from '../core/errors.js';
import { parseKeys, parseLimits } from './keys.js';
import { rateLimit } from './rate-limit.js';
import { Refusal, retryAfter } from './refusal.js';

/** A reviewer may do all that a caller may, and sees every run. */
export type Role = 'caller' | 'reviewer';

export interface Principal {
  readonly name: string;
  readonly role: Role;
  /** Whose runs these are. A reviewer and a caller of one name are kept apart. */
  readonly owner: string;
  /** The only policies that the key may use or see. Absent if it is not limited. */
  readonly policies?: readonly string[];
}

export interface Access {
  readonly hasKeys: boolean;
  /** Every policy that some key is limited to. */
  readonly named: readonly string[];
  /** Who sent this request. Throws a `Refusal`: 401 for no valid key, 429 past its rate, 403 for the wrong role. */
  admit(context: Context, role: Role): Principal;
}

const RATE_WITH_KEYS = 60_000;
const ANYONE_HERE: Principal = { name: 'local', role: 'reviewer', owner: 'local' };

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith('127.'));
}

export function accessOf(env: NodeJS.ProcessEnv, perMinute?: number): Access {
  const callers = parseKeys(env.VERIDICT_API_KEYS, 'VERIDICT_API_KEYS');
  const reviewers = parseKeys(env.VERIDICT_REVIEWER_KEYS, 'VERIDICT_REVIEWER_KEYS');
  const hasKeys = callers.size + reviewers.size > 0;
  const limits = parseLimits(env.VERIDICT_KEY_POLICIES, [...callers.names, ...reviewers.names]);
  if (perMinute !== undefined) requireWholeNumber('The rate limit', perMinute, 1);
  const rate = perMinute ?? (hasKeys ? RATE_WITH_KEYS : undefined);
  const secondsToWait = rate === undefined ? () => 0 : rateLimit(rate);

  function holderOf(authorization = ''): Principal {
    const [, key = ''] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
    const [caller, reviewer] = [callers.holderOf(key), reviewers.holderOf(key)];
    // One key can stand in both lists under two names, and then both limits hold.
    const [one, other] = [limits.get(reviewer ?? ''), limits.get(caller ?? '')];
    const policies = one && other ? one.filter((name) => other.includes(name)) : (one ?? other);
    if (reviewer !== undefined)
      return { name: reviewer, role: 'reviewer', owner: caller ?? `reviewer:${reviewer}`, policies };
    if (caller !== undefined) return { name: caller, role: 'caller', owner: caller, policies };
    const challenge = { 'www-authenticate': 'Bearer' };
    throw new Refusal(401, 'The key is missing or wrong: send "Authorization: Bearer KEY".', challenge);
  }

  return {
    hasKeys,
    named: [...new Set([...limits.values()].flat())],
    admit(context, role) {
      const principal = hasKeys ? holderOf(authorizationOf(context)) : ANYONE_HERE;
      const wait = secondsToWait(principal.owner);
      if (wait > 0) throw new Refusal(429, `This key may send ${rate} requests a minute: slow down.`, retryAfter(wait));
      if (role === 'reviewer' && principal.role !== 'reviewer') {
        throw new Refusal(403, 'This is for reviewers: send a key from VERIDICT_REVIEWER_KEYS.');
      }
      return principal;
    },
  };
}

/** Anthropic's clients send their key in a header of their own. */
function authorizationOf({ req }: Context): string {
  return req.header('authorization') ?? `Bearer ${req.header('x-api-key') ?? ''}`;
}

/** For a server without keys. A page in the user's browser can reach loopback too, directly or by rebinding its name. */
export const refuseForeign: MiddlewareHandler = (context, next) => {
  const { host, hostname } = new URL(context.req.url);
  const origin = context.req.header('origin');
  if (!isLoopback(hostname) || (origin !== undefined && origin !== `http://${host}`)) {
    throw new Refusal(403, 'Without keys, only requests from this machine are served: set VERIDICT_API_KEYS.');
  }
  return next();
};
