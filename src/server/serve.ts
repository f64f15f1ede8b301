import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { ConfigError, messageOf } from '../core/errors.js';
import type { Policy } from '../policy/load.js';
import { isLoopback } from './access.js';
import { createApp } from './app.js';
import { parseKeys } from './keys.js';

export interface ServeOptions {
  readonly policy: Policy;
  /** Default: 8080. With 0 the system picks one. */
  readonly port?: number;
  /** Default: 127.0.0.1. Any address but loopback needs keys. */
  readonly host?: string;
  /** Where `VERIDICT_API_KEYS` is read. Default: `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
}

export interface Service {
  readonly url: string;
  /** Takes no new request, and resolves when those under way are answered. */
  close(): Promise<void>;
}

/** Starts the HTTP service. The policy's models are fetched and loaded before it listens. */
export async function serve({
  policy,
  port = 8080,
  host = '127.0.0.1',
  env = process.env,
}: ServeOptions): Promise<Service> {
  const keys = parseKeys(env.VERIDICT_API_KEYS, 'VERIDICT_API_KEYS');
  if (keys.size === 0 && !isLoopback(host)) {
    throw new ConfigError(`Serving on ${host} without keys would let anyone in: set VERIDICT_API_KEYS=name:key.`);
  }
  const app = createApp(await policy.assistant(), keys);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  server.on('request', (_request, response) =>
    response.on('close', () => server.listening || server.closeIdleConnections()),
  );
  try {
    await once(server.listen(port, host), 'listening');
  } catch (thrown) {
    throw new ConfigError(`Cannot listen on ${host}:${port} (${messageOf(thrown)}): choose another --port or --host.`);
  }
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => new Promise((resolve) => server.close(() => resolve())),
  };
}
