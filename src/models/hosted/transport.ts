import type { Dispatcher } from 'undici';
import { abortError } from '../../core/deadline.js';
import { messageOf, VeridictError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import { httpFault, networkFault, ProviderError, protocolFault, type ReplyHeaders } from '../provider-error.js';
import { connectionsTo } from './connections.js';
import type { Endpoint, Environment } from './endpoint.js';

const MAX_REPLY_MIB = 8;
const decoder = new TextDecoder();

export interface PostOptions {
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

/** JSON over HTTP to one server. */
export interface Transport {
  /** Posts JSON text to a path under the base URL, and gives the body of a success. Anything else is a `ModelError`. */
  post(path: string, json: string, options?: PostOptions): Promise<string>;
  /** The same, from a value to a JSON object. */
  postJson(path: string, value: unknown, options?: PostOptions): Promise<Record<string, unknown>>;
  getJson(path: string, options?: PostOptions): Promise<Record<string, unknown>>;
  close(): Promise<void>;
}

export function openTransport(endpoint: Endpoint, env: Environment): Transport {
  const { origin, pathname, search } = endpoint.baseURL;
  const basePath = pathname.replace(/\/+$/, '');
  const connections = connectionsTo(endpoint.baseURL, env);

  async function request(
    path: string,
    json: string | undefined,
    { headers, signal }: PostOptions = {},
  ): Promise<string> {
    async function send(pool: Dispatcher): Promise<string> {
      const response = await pool.request({
        origin,
        path: basePath + path + search,
        method: json === undefined ? 'GET' : 'POST',
        headers: { 'content-type': 'application/json', 'user-agent': 'veridict', ...headers },
        body: json,
        signal,
      });
      const body = await readBounded(endpoint, response.body);
      if (response.statusCode < 300) return body;
      throw httpFault(endpoint, response.statusCode, response.headers as ReplyHeaders, body);
    }
    try {
      return await connections.use(send, signal);
    } catch (error) {
      if (signal?.aborted) throw abortError(signal);
      throw error instanceof VeridictError ? error : networkFault(endpoint, `${origin}, ${causeOf(error)}`);
    }
  }

  return {
    post: request,
    postJson: async (path, value, options) =>
      parseObject(endpoint, await request(path, JSON.stringify(value), options)),
    getJson: async (path, options) => parseObject(endpoint, await request(path, undefined, options)),
    close: connections.close,
  };
}

/** Gateways that have already sent 200 report an upstream fault in the body's `error`. */
export function throwIfReported(endpoint: Endpoint, error: unknown): void {
  if (!error) return;
  const status = isRecord(error) && Number(error.code) >= 400 && Number(error.code) < 600 ? Number(error.code) : 502;
  throw httpFault(endpoint, status, {}, JSON.stringify({ error }));
}

function readBounded(endpoint: Endpoint, body: Dispatcher.ResponseData['body']): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    body.on('error', reject).on('end', () => resolve(decoder.decode(Buffer.concat(chunks))));
    body.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= MAX_REPLY_MIB * 2 ** 20) return;
      const message = `${endpoint.id} sent a reply of more than ${MAX_REPLY_MIB} MiB: check the base URL and the server.`;
      body.destroy(new ProviderError('reply_too_large', message));
    });
  });
}

function parseObject(endpoint: Endpoint, body: string): Record<string, unknown> {
  try {
    const parsed: unknown = JSON.parse(body);
    if (isRecord(parsed)) return parsed;
  } catch {
    // Reported below, like any other body that is no object.
  }
  throw protocolFault(endpoint, 'its body is not a JSON object');
}

function causeOf(error: unknown): string {
  // A name with several addresses fails with one error for each, and no message of its own.
  return messageOf(error instanceof AggregateError ? error.errors[0] : error);
}
