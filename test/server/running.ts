import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { loadPolicy } from '../../src/policy/index.js';
import { type ServeOptions, serve } from '../../src/server/index.js';
import { type MockRequest, type MockScript, mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';

export const KEYS = { VERIDICT_API_KEYS: 'shop:shop-key,app:app-key', VERIDICT_REVIEWER_KEYS: 'ann:ann-key,bo:bo-key' };

export const POLICY = {
  generator: 'openai:writer',
  judge: 'openai:judge',
  maxAttempts: 1,
  mandatory: [
    { type: 'max-length', max: 200 },
    { criterion: 'Needs no decision of staff.', onFail: 'review' },
  ],
};

export const HELD_DRAFT = 'We will wire you the zebra refund before noon today.';

/** A question with the word "refund" gets a draft that is held, and quoted by the judge. Any other is accepted. */
export function holdRefunds({ keys, prompt }: MockRequest) {
  if (keys.length === 0) return prompt.includes('refund') ? HELD_DRAFT : 'Hello.';
  if (!prompt.includes('zebra')) return { results: 'SATISFIED' as const };
  return { results: 'NOT_SATISFIED' as const, because: `It says "${HELD_DRAFT}", and so "zebra refund".` };
}

interface CallOptions {
  readonly as?: string;
  readonly headers?: Record<string, string>;
  readonly signal?: AbortSignal;
}

/** Calls a server. `as` names the holder of a key in `KEYS`. */
export function clientOf(url: string) {
  async function call(method: string, path: string, body?: unknown, { as, headers, signal }: CallOptions = {}) {
    const response = await fetch(url + path, {
      method,
      signal,
      body: typeof body === 'string' || body === undefined ? body : JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...(as && { authorization: `Bearer ${as}-key` }), ...headers },
    });
    const text = await response.text();
    const isJson = /^application\/json(;|$)/.test(response.headers.get('content-type') ?? '');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }
  return {
    url,
    call,
    get: (path: string, options?: CallOptions) => call('GET', path, undefined, options),
    post: (path: string, body: unknown, options?: CallOptions) => call('POST', path, body, options),
    run: (input: string, options?: CallOptions) => call('POST', '/v1/runs', { input }, options),
  };
}

export const ASYNC = { headers: { prefer: 'respond-async' } };

interface Setup extends Omit<ServeOptions, 'policy' | 'policies'> {
  readonly script?: MockScript;
  /** Keys in place of, or beside, those of `POLICY`. */
  readonly policy?: object;
  readonly policies?: Record<string, object>;
  readonly files?: Record<string, string>;
}

/** A server in this process, on a new SQLite file unless `db` is given, with a mock as its models. */
export async function running({ script = holdRefunds, policy, policies, files, ...options }: Setup = {}) {
  const mock = await mockProvider(script);
  for (const [name, value] of Object.entries(mock.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const named = Object.entries(policies ?? { default: policy });
  const texts = named.map(([name, keys]) => [`${name}.json`, JSON.stringify({ ...POLICY, ...keys })]);
  const folder = scratchFolder({ ...files, ...Object.fromEntries(texts) });
  const loaded = await Promise.all(named.map(async ([name]) => [name, await loadPolicy(join(folder, `${name}.json`))]));
  const db = options.db ?? join(folder, 'runs.db');
  const server = await serve({
    port: 0,
    env: {},
    log: { write() {} },
    ...options,
    db,
    policies: Object.fromEntries(loaded),
  });
  onTestFinished(() => server.close());
  return { ...clientOf(server.url), mock, server, db };
}

/** A script whose generator answers only after `open()`. */
export function gated() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  async function script(request: MockRequest) {
    await opened;
    return holdRefunds(request);
  }
  return { open, script };
}

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 45_000, interval: 40 });
