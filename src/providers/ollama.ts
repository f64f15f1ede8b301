import { fingerprintOf } from '../core/fingerprint.js';
import { isRecord } from '../core/record.js';
import { addUsage } from '../core/usage.js';
import { readFinish } from '../models/finish.js';
import { firstAlternatives } from '../models/logprobs.js';
import type { ChatModel } from '../models/model.js';
import { protocolFault } from '../models/provider-error.js';
import { bearer, type Endpoint } from './endpoint.js';
import type { Transport } from './transport.js';

/** Ollama's own chat protocol: its OpenAI route silently drops the part of a prompt that does not fit the context. */
export function ollamaChat(endpoint: Endpoint, transport: Transport): ChatModel {
  const headers = bearer(endpoint);
  return {
    id: endpoint.id,
    fingerprint: fingerprintOf('ollama', endpoint.baseURL.href),
    async chat({ messages, schema, temperature, maxTokens, topLogprobs }, { signal } = {}) {
      const request = {
        model: endpoint.model,
        messages: messages.map(({ role, content }) => ({ role, content })),
        format: schema,
        options: { temperature, num_predict: maxTokens },
        stream: false,
        truncate: false,
        shift: false,
        // A model that thinks would spend its first token on that.
        ...(topLogprobs !== undefined && { logprobs: true, top_logprobs: topLogprobs, think: false }),
      };
      const body = await transport.postJson('/api/chat', request, { headers, signal });
      const text = isRecord(body.message) ? body.message.content : undefined;
      if (typeof text !== 'string') throw protocolFault(endpoint, 'it has no message');
      const counts = body as { prompt_eval_count?: number; eval_count?: number };
      const usage = addUsage({ inputTokens: counts.prompt_eval_count, outputTokens: counts.eval_count });
      const logprobs = firstAlternatives(body.logprobs);
      return {
        ...(logprobs && { logprobs }),
        text,
        finish: body.done === false ? 'length' : readFinish(endpoint, body.done_reason, usage),
        usage,
        model: typeof body.model === 'string' && body.model ? body.model : endpoint.model,
      };
    },
  };
}

/** `OLLAMA_HOST` may be a bare host, with or without a port. */
export function expandOllamaHost(address: string): string {
  if (address.includes('://')) return address.replace(/\/api\/?$/, '');
  const [, host = '', port = ':11434', path = ''] = /^(.*?)(:\d+)?(\/.*)?$/s.exec(address) ?? [];
  // The server's own setting for "listen everywhere" is no address to connect to.
  return `http://${host === '' || host === '0.0.0.0' ? '127.0.0.1' : host}${port}${path}`;
}
