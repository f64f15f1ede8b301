import { ReadableStream } from 'node:stream/web';
import { fromAiSdk } from '../ai-sdk.js';
import type { ChatModel } from '../model.js';
import type { Endpoint } from './endpoint.js';
import type { Transport } from './transport.js';

interface SdkSettings {
  readonly apiKey: string;
  readonly baseURL: string;
  readonly fetch: typeof fetch;
}

// The SDK's providers demand a key, and would take the vendor's own from the environment to another server.
const NO_KEY = 'none';
// A version further to the left is a gateway's own. Only Vertex has a path that goes on after the vendor's.
const WHOLE_PATH = /\/v\d\w*$|\/publishers\/[\w-]+$/;
// Google and Bedrock stream at routes of their own, and the others on a field of the body.
const STREAM_ROUTE = /:stream\w+(?:\?|$)|-stream$/;

export async function anthropicChat(endpoint: Endpoint, transport: Transport): Promise<ChatModel> {
  const { createAnthropic } = await import('@ai-sdk/anthropic');
  return fromAiSdk(createAnthropic(sdkSettings(endpoint, transport, '/v1'))(endpoint.model), endpoint);
}

export async function googleChat(endpoint: Endpoint, transport: Transport): Promise<ChatModel> {
  const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
  return fromAiSdk(createGoogleGenerativeAI(sdkSettings(endpoint, transport, '/v1beta'))(endpoint.model), endpoint);
}

/** The vendors' own clients take a base URL without the API's version, and the AI SDK one with it: both work here. */
export function sdkSettings({ apiKey, baseURL }: Endpoint, transport: Transport, version = ''): SdkSettings {
  const path = baseURL.pathname.replace(/\/+$/, '');
  const base = baseURL.origin + path;
  return {
    apiKey: apiKey ?? NO_KEY,
    baseURL: WHOLE_PATH.test(path) ? base : base + version,
    fetch: async (url, init = {}) => {
      const options = { headers: Object.fromEntries(new Headers(init.headers)), signal: init.signal ?? undefined };
      const [route, body] = [String(url).slice(base.length), String(init.body)];
      const isStream = STREAM_ROUTE.test(route) || (body.includes('"stream":true') && JSON.parse(body).stream === true);
      if (!isStream) return new Response(await transport.post(route, body, options));
      // Given the iterable itself, Node 20's Response throws outside any promise if it is cancelled as it ends.
      return new Response(ReadableStream.from(await transport.open(route, body, options)));
    },
  };
}
