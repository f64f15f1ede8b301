import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { type Completion, type ParsedRequest, type Protocol, protocolOf } from './mock-protocols.js';
import { sendEvents, streamOf } from './mock-streams.js';

export interface MockRequest extends ParsedRequest {
  readonly index: number;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Record<string, unknown>;
  /** The text of all messages. */
  readonly prompt: string;
  /** The properties that the schema asks for: one for each criterion of a model judge. Empty for a generator. */
  readonly keys: readonly string[];
  /** Settles when the response has ended, or the client has hung up. */
  readonly closed: Promise<void>;
}

type Result = 'SATISFIED' | 'NOT_SATISFIED' | 'NOT_SURE';

export interface MockResponse extends Partial<Completion> {
  /** A model judge's verdicts: one result for all criteria, or one for each. */
  readonly results?: Result | readonly Result[];
  /** The reasoning in each of those verdicts. */
  readonly because?: string;
  readonly status?: number;
  /** The message of an error body. The status is then 400, unless given. */
  readonly error?: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent as it is, in place of the protocol's body. An object is sent as JSON. */
  readonly body?: string | Buffer | object;
  readonly delayMs?: number;
  /** Never sends the headers, or never the second half of the body. */
  readonly stall?: 'headers' | 'body';
  /** Breaks the connection instead of answering. */
  readonly reset?: boolean;
  /** In a stream: the wait before each event. */
  readonly tokenMs?: number;
  /** In a stream: what happens once half of the events are sent. */
  readonly halfWay?: 'end' | 'reset' | 'stall' | 'error';
}

/** A string is the model's text. */
export type MockReply = string | MockResponse;

/** One reply a request, of which the last repeats, or a function that gives each. */
export type MockScript = readonly MockReply[] | ((request: MockRequest) => MockReply | Promise<MockReply>);

export interface MockProvider {
  /** `http://127.0.0.1:PORT` */
  readonly origin: string;
  /** The origin and `/v1`. */
  readonly baseURL: string;
  /** Points every vendor's variables here, for `loadModel(name, { env })` or a child process. */
  readonly env: Record<string, string>;
  readonly requests: MockRequest[];
  readonly connections: number;
  readonly mostAtOnce: number;
  /** Replaces the script. A list starts at its first reply. */
  script(script: MockScript): void;
  close(): Promise<void>;
}

export const MOCK_KEY = 'mock-secret-0123456789';

/** The text of a model judge's reply to these keys. */
export function verdictText(keys: readonly string[], results: Result | readonly Result[], because = 'Scripted.') {
  const resultAt = (index: number) => (typeof results === 'string' ? results : results[index]);
  return JSON.stringify(Object.fromEntries(keys.map((key, i) => [key, { reasoning: because, result: resultAt(i) }])));
}

/** A mock that is closed when the current test ends. Outside a test, use `startMockProvider`. */
export async function mockProvider(script?: MockScript): Promise<MockProvider> {
  const mock = await startMockProvider(script);
  onTestFinished(() => mock.close());
  return mock;
}

/**
 * A server on loopback that answers as OpenAI, Anthropic, Google, Ollama or System One, by the request's path. By default a judge
 * is told that all is satisfied, and anyone else "Hello.". Each reply reports 10 tokens read and 5 written.
 */
export async function startMockProvider(initial?: MockScript): Promise<MockProvider> {
  let script: MockScript = initial ?? (({ keys }) => (keys.length > 0 ? { results: 'SATISFIED' } : 'Hello.'));
  let scriptStart = 0;
  let open = 0;
  const requests: MockRequest[] = [];

  const server = createServer(async (incoming, response) => {
    mock.mostAtOnce = Math.max(mock.mostAtOnce, ++open);
    const closed = new Promise<void>((resolve) => response.on('close', resolve)).then(() => void open--);
    try {
      const path = incoming.url ?? '';
      const protocol = protocolOf(path);
      const body = JSON.parse(await readText(incoming));
      const parsed = protocol.parse(body, path);
      const prompt = parsed.messages.map(({ content }) => content).join('\n');
      const keys = Object.keys(parsed.schema?.properties ?? {});
      const { headers } = incoming;
      const request = { ...parsed, index: requests.length, path, headers, body, prompt, keys, closed };
      requests.push(request);
      const reply =
        typeof script === 'function' ? await script(request) : (script[request.index - scriptStart] ?? script.at(-1));
      await send(response, protocol, request, typeof reply === 'string' ? { text: reply } : (reply ?? {}));
    } catch (error) {
      response.writeHead(418).end(`The mock failed: ${error}`);
    }
  });
  server.on('connection', () => mock.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const mock = {
    origin,
    baseURL: `${origin}/v1`,
    env: {
      OPENAI_BASE_URL: `${origin}/v1`,
      OPENAI_API_KEY: MOCK_KEY,
      ANTHROPIC_BASE_URL: origin,
      ANTHROPIC_API_KEY: MOCK_KEY,
      GOOGLE_GEMINI_BASE_URL: origin,
      GOOGLE_GENERATIVE_AI_API_KEY: MOCK_KEY,
      OLLAMA_HOST: origin,
      OLLAMA_API_KEY: MOCK_KEY,
      SYSTEMONE_BASE_URL: origin,
      SYSTEMONE_API_KEY: MOCK_KEY,
    },
    requests,
    connections: 0,
    mostAtOnce: 0,
    script(next: MockScript) {
      script = next;
      scriptStart = requests.length;
    },
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
  return mock;
}

async function send(response: ServerResponse, protocol: Protocol, request: MockRequest, reply: MockResponse) {
  if (reply.delayMs) await sleep(reply.delayMs);
  if (reply.reset) response.destroy();
  if (reply.reset || reply.stall === 'headers') return;
  const status = reply.status ?? (reply.error === undefined ? 200 : 400);
  const completion: Completion = {
    text: reply.results ? verdictText(request.keys, reply.results, reply.because) : (reply.text ?? ''),
    reasoning: reply.reasoning,
    finish: reply.finish ?? 'stop',
    usage: reply.usage ?? { inputTokens: 10, outputTokens: 5 },
    model: reply.model ?? `${request.model}-001`,
    probabilities: reply.probabilities,
    logprobs: reply.logprobs,
    toolCalls: reply.toolCalls,
  };
  const events = status < 300 && !reply.body ? streamOf(request, protocol.render(completion, request)) : undefined;
  if (events) return sendEvents(response, events, reply);
  const error = { error: { type: 'error', message: reply.error ?? 'Scripted fault.' } };
  const body = reply.body ?? (status < 300 ? protocol.render(completion, request) : error);
  const bytes = Buffer.isBuffer(body) ? body : Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
  response.writeHead(status, { 'content-type': 'application/json', ...reply.headers });
  if (reply.stall === 'body') response.write(bytes.subarray(0, bytes.length / 2));
  else response.end(bytes);
}
