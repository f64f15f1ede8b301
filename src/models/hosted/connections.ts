import type { Socket } from 'node:net';
import { Agent, buildConnector, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { ConfigError } from '../../core/errors.js';
import type { Environment } from './endpoint.js';

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** Keep-alive connections to one server, through a proxy where the environment names one. */
export interface Connections {
  /** Runs one request. Idle connections do not keep the process alive. */
  use<T>(request: (pool: Dispatcher) => Promise<T>, signal?: AbortSignal): Promise<T>;
  close(): Promise<void>;
}

type Proxies = Pick<EnvHttpProxyAgent.Options, 'httpProxy' | 'httpsProxy' | 'noProxy'>;

export function connectionsTo({ hostname }: URL, env: Environment): Connections {
  const proxies = LOOPBACK.test(hostname) ? undefined : proxiesOf(env);
  let current: ReturnType<typeof openPool> | undefined;
  const underWay = new Set<() => void>();
  let abandoned = false;

  async function close(): Promise<void> {
    const closing = current;
    current = undefined;
    abandoned = false;
    await closing?.close();
  }

  async function use<T>(request: (pool: Dispatcher) => Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    // Aborting a request does not stop the handshake or tunnel that it waits for. Only closing the pool does.
    const end = (): void => {
      signal?.removeEventListener('abort', end);
      if (!underWay.delete(end)) return;
      abandoned ||= signal?.aborted === true;
      if (abandoned && underWay.size === 0) close().catch(() => {});
    };
    current ??= openPool(proxies);
    underWay.add(end);
    signal?.addEventListener('abort', end);
    try {
      return await request(current.pool);
    } finally {
      end();
    }
  }
  return { use, close };
}

function openPool(proxies: Proxies | undefined): { pool: Dispatcher; close(): Promise<void> } {
  const connecting = new Set<Socket>();
  const connector = buildConnector({});
  const connect: buildConnector.connector = (target, done) => {
    // The connector returns its socket, though its type does not say so.
    const socket = connector(target, (...result) => {
      connecting.delete(socket);
      done(...result);
    }) as unknown as Socket;
    connecting.add(socket);
  };
  // The call's own deadline is the only clock for a reply.
  const options = { headersTimeout: 0, bodyTimeout: 0, connect };
  // Proxies commonly allow tunnels to port 443 only, so plain HTTP is forwarded.
  const pool = proxies ? new EnvHttpProxyAgent({ ...options, ...proxies, proxyTunnel: false }) : new Agent(options);
  return {
    pool,
    close() {
      const destroyed = pool.destroy();
      for (const socket of connecting) socket.destroy(new Error('The connection is no longer needed.'));
      return destroyed;
    },
  };
}

function proxiesOf(env: Environment): Proxies {
  const proxy = (name: string): string => {
    const value = (env[name.toLowerCase()] || env[name] || '').trim();
    const url = value === '' || value.includes('://') ? value : `http://${value}`;
    if (url === '' || (/^(?:https?|socks5?):/i.test(url) && URL.canParse(url))) return url;
    throw new ConfigError(`${name} is not a proxy's address: set it to one such as http://proxy.example:3128.`);
  };
  return {
    httpProxy: proxy('HTTP_PROXY'),
    httpsProxy: proxy('HTTPS_PROXY'),
    noProxy: env.no_proxy || env.NO_PROXY || '',
  };
}
