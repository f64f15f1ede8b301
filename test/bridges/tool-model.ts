import { type MockReply, mockProvider } from '../support/mock-provider.js';

// Nothing may leave loopback, whatever the developer's shell has set.
for (const name of Object.keys(process.env)) if (/^(LANGSMITH|LANGCHAIN)_/.test(name)) delete process.env[name];
process.env.LANGSMITH_TRACING = 'false';
process.env.OPENAI_AGENTS_DISABLE_TRACING = '1';

export const USAGE = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
let nextId = 0;

/** A chat completion with this message. */
export function completion(message: object, finish_reason = 'stop'): MockReply {
  const choices = [{ index: 0, message: { role: 'assistant', content: null, ...message }, finish_reason }];
  return {
    body: { id: `chatcmpl-${++nextId}`, object: 'chat.completion', created: 1, model: 'm', choices, usage: USAGE },
  };
}

export const says = (content: string, finish?: string) => completion({ content }, finish);

/** A reply that calls these tools, for order 7. */
export function calls(...names: string[]): MockReply {
  const toCall = (name: string) => ({
    id: `call_${++nextId}`,
    type: 'function',
    function: { name, arguments: '{"order":7}' },
  });
  return completion({ tool_calls: names.map(toCall) }, 'tool_calls');
}

/** The shared mock reads every message's content, which a tool call does not have, so it is filled in on the way. */
export async function toolModel(script: Parameters<typeof mockProvider>[0]) {
  const mock = await mockProvider(script);
  const send: typeof fetch = (url, init) => {
    const body = JSON.parse(String(init?.body));
    for (const message of body.messages ?? []) message.content ??= '';
    return fetch(url, { ...init, body: JSON.stringify(body) });
  };
  return { mock, client: { baseURL: mock.baseURL, apiKey: 'mock', fetch: send } };
}

/** The same tools for every framework. `onHang` is called when the one that never returns has started. */
export function toolbox(onHang = () => {}): Record<string, () => Promise<unknown>> {
  return {
    refund: async () => ({ refunded: 20 }),
    lookup: async () => 'Returns take 14 days.',
    declined: async () => ({ error: 'card expired' }),
    broken: async () => {
      throw new Error('bank is down');
    },
    guarded: async () => 'done',
    hang: () => new Promise(() => setTimeout(onHang, 50)),
  };
}
