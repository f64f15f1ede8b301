import { finished } from 'node:stream/promises';
import type { Dispatcher } from 'undici';
import { abortError } from '../../core/deadline.js';
import { messageOf, VeridictError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import { httpFault, networkFault, ProviderError, protocolFault, type ReplyHeaders } from '../provider-error.js';
import { connectionsTo } from './connections.js';
import type { Endpoint, Environment } from './endpoint.js';

const MAX_REPLY_MIB = 8;
/** An event wraps each token in some hundred bytes. */
const MAX_STREAM_MIB = 64;
const decoder = new TextDecoder();

type Body = Dispatcher.ResponseData['body'];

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
  /** `post`, giving the body as it comes. Reading it fails with a `ModelError`, and leaving it early hangs up. */
  open(path: string, json: string, options?: PostOptions): Promise<AsyncIterable<Uint8Array>>;
  getJson(path: string, options?: PostOptions): Promise<Record<string, unknown>>;
  close(): Promise<void>;
}

export function openTransport(endpoint: Endpoint, env: Environment): Transport {
  const { origin, pathname, search } = endpoint.baseURL;
  const basePath = pathname.replace(/\/+$/, '');
  const connections = connectionsTo(endpoint.baseURL, env);

  function faultOf(error: unknown, signal: AbortSignal | undefined): VeridictError {
    if (signal?.aborted) return abortError(signal);
    return error instanceof VeridictError ? error : networkFault(endpoint, `${origin}, ${causeOf(error)}`);
  }

  async function exchange<T>(
    path: string,
    json: string | undefined,
    { headers, signal }: PostOptions,
    read: (body: Body) => Promise<T>,
  ): Promise<T> {
    async function send(pool: Dispatcher): Promise<T> {
      const response = await pool.request({
        origin,
        path: basePath + path + search,
        method: json === undefined ? 'GET' : 'POST',
        headers: { 'content-type': 'application/json', 'user-agent': 'veridict', ...headers },
        body: json,
        signal,
      });
      if (response.statusCode < 300) return read(response.body);
      const body = await readBounded(endpoint, response.body);
      throw httpFault(endpoint, response.statusCode, response.headers as ReplyHeaders, body);
    }
    try {
      return await connections.use(send, signal);
    } catch (error) {
      throw faultOf(error, signal);
    }
  }

  const request = (path: string, json: string | undefined, options: PostOptions = {}): Promise<string> =>
    exchange(path, json, options, (body) => readBounded(endpoint, body));

  async function* chunksOf(body: Body, signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
    let size = 0;
    try {
      for await (const chunk of body) {
        size += chunk.length;
        if (size > MAX_STREAM_MIB * 2 ** 20) throw tooLarge(endpoint, MAX_STREAM_MIB);
        yield chunk;
      }
    } catch (error) {
      throw faultOf(error, signal);
    }
  }

  return {
    post: request,
    open: (path, json, options = {}) =>
      new Promise((resolve, reject) => {
        exchange(path, json, options, (body) => {
          resolve(chunksOf(body, options.signal));
          // The connection is in use until the body has ended.
          return finished(body);
        }).catch(reject);
      }),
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

function readBounded(endpoint: Endpoint, body: Body): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    body.on('error', reject).on('end', () => resolve(decoder.decode(Buffer.concat(chunks))));
    body.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_REPLY_MIB * 2 ** 20) body.destroy(tooLarge(endpoint, MAX_REPLY_MIB));
    });
  });
}

function tooLarge({ id }: Endpoint, mib: number): ProviderError {
  const message = `${id} sent a reply of more than ${mib} MiB: check the base URL and the server.`;
  return new ProviderError('reply_too_large', message);
}

export function parseObject(endpoint: Endpoint, body: string): Record<string, unknown> {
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
