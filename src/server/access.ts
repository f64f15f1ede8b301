import { isIPv4 } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import type { Keys } from './keys.js';
import { Refusal } from './refusal.js';

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith('127.'));
}

/** Admits the holders of keys or, where there are none, anyone on this machine but a foreign web page. */
export function admit(keys: Keys): MiddlewareHandler {
  return async (context, next) => {
    if (keys.size > 0) {
      const [, key = ''] = /^Bearer +(\S+)$/i.exec(context.req.header('authorization') ?? '') ?? [];
      if (keys.holderOf(key) === undefined) {
        context.header('www-authenticate', 'Bearer');
        throw new Refusal(401, 'The key is missing or wrong: send "Authorization: Bearer KEY".');
      }
    } else {
      // A page in the user's browser can reach loopback too, directly or by rebinding its own host name.
      const { host, hostname } = new URL(context.req.url);
      const origin = context.req.header('origin');
      if (!isLoopback(hostname) || (origin !== undefined && origin !== `http://${host}`)) {
        throw new Refusal(403, 'Without keys, only requests from this machine are served: set VERIDICT_API_KEYS.');
      }
    }
    await next();
  };
}
