import { fromAiSdk } from '../ai-sdk.js';
import type { ChatModel } from '../model.js';
import type { Endpoint } from './endpoint.js';
import type { Transport } from './transport.js';

interface SdkSettings {
  readonly apiKey?: string;
  readonly baseURL: string;
  readonly fetch: typeof fetch;
}

export async function anthropicChat(endpoint: Endpoint, transport: Transport): Promise<ChatModel> {
  const { createAnthropic } = await import('@ai-sdk/anthropic');
  return fromAiSdk(createAnthropic(settings(endpoint, transport, '/v1'))(endpoint.model), endpoint);
}

export async function googleChat(endpoint: Endpoint, transport: Transport): Promise<ChatModel> {
  const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
  return fromAiSdk(createGoogleGenerativeAI(settings(endpoint, transport, '/v1beta'))(endpoint.model), endpoint);
}

/** The vendors' own clients take a base URL without the API's version, and the AI SDK one with it: both work here. */
function settings({ apiKey, baseURL }: Endpoint, transport: Transport, version: string): SdkSettings {
  const base = baseURL.origin + baseURL.pathname.replace(/\/+$/, '');
  return {
    apiKey,
    baseURL: /\/v\d\w*(?:\/|$)/.test(baseURL.pathname) ? base : base + version,
    fetch: async (url, init = {}) => {
      const options = { headers: Object.fromEntries(new Headers(init.headers)), signal: init.signal ?? undefined };
      return new Response(await transport.post(String(url).slice(base.length), String(init.body), options));
    },
  };
}
