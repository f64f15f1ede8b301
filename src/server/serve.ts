import { once } from 'node:events';
import { createServer, type Server as HttpServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { ConfigError, messageOf, requireWholeNumber } from '../core/errors.js';
import { requireKnownOptions } from '../core/options.js';
import { accessOf, isLoopback } from './access.js';
import { createApp } from './app.js';
import {
  type OpenService,
  openService,
  type Reloaded,
  SERVICE_OPTIONS,
  type ServiceOptions,
  type ServicePolicies,
} from './open.js';

export interface ServeOptions extends ServiceOptions {
  /** Default: 8080. With 0 the system picks one. */
  readonly port?: number;
  /** Default: 127.0.0.1. Any address but loopback needs keys. */
  readonly host?: string;
  /** Requests a minute for each key. Default: 60,000, and no limit on a server without keys. */
  readonly rateLimit?: number;
  /** Asynchronous runs that may wait, across all processes. Default: 10,000. */
  readonly maxQueued?: number;
}

export interface Server {
  readonly url: string;
  /**
   * Serves these policies in place of all from before, once their models are loaded. Requests under way end under the
   * old ones. If it rejects, nothing has changed.
   */
  reload(policies: ServicePolicies): Promise<Reloaded>;
  /** Takes no new request, and resolves when those under way are answered and the store is closed. */
  close(): Promise<void>;
}

const OPTIONS = [...SERVICE_OPTIONS, 'port', 'host', 'rateLimit', 'maxQueued'];
// Longer than load balancers keep an idle connection, so that they never reuse one that is just being closed.
const KEEP_ALIVE_MS = 75_000;
const BACKLOG = 4096;
const GRACE_MS = 5000;

/**
 * Starts the HTTP service. The store is opened, and the policies' models are fetched and loaded, before it listens.
 *
 * @example const server = await serve({ policy: await loadPolicy('veridict.yaml') });
 */
export async function serve(options: ServeOptions): Promise<Server> {
  requireKnownOptions('serve()', options, OPTIONS);
  const { port = 8080, host = '127.0.0.1', env = process.env } = options;
  requireWholeNumber('port', port, 0);
  if (typeof host !== 'string' || host === '') throw new ConfigError('host must be an address, such as 127.0.0.1.');
  const access = accessOf(env, options.rateLimit);
  if (!access.hasKeys && !isLoopback(host)) {
    throw new ConfigError(`Serving on ${host} without keys would let anyone in: set VERIDICT_API_KEYS=name:key.`);
  }
  const service = await openService(options, access);
  const listener = getRequestListener(createApp(service).fetch, { overrideGlobalObjects: false });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener);
  const unanswered = new Set<ServerResponse>();
  server.on('request', (_request, response) => {
    unanswered.add(response);
    response.on('close', () => {
      unanswered.delete(response);
      if (!server.listening) server.closeIdleConnections();
    });
  });
  try {
    await once(server.listen({ port, host, backlog: BACKLOG }), 'listening');
  } catch (thrown) {
    await service.close();
    throw new ConfigError(`Cannot listen on ${host}:${port} (${messageOf(thrown)}): choose another --port or --host.`);
  }
  service.start();
  let closing: Promise<void> | undefined;
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    reload: (given) => service.reload(given, () => [...unanswered].map((response) => once(response, 'close'))),
    close: () => (closing ??= drain(server, service, unanswered)),
  };
}

async function drain(server: HttpServer, service: OpenService, unanswered: Set<ServerResponse>): Promise<void> {
  // Told so, a client sends its next request elsewhere, and not down a connection that is about to be cut.
  for (const response of unanswered) response.shouldKeepAlive = false;
  const closed = new Promise((resolve) => server.close(resolve));
  // Runs take as long as they need. A client that is slow to send or to read gets only a few seconds after them.
  do {
    await Promise.allSettled(service.underWay);
    await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
  } while (service.underWay.size > 0);
  server.closeAllConnections();
  await service.close();
}
