import { fingerprintOf } from '../core/fingerprint.js';
import { isRecord } from '../core/record.js';
import { addUsage } from '../core/usage.js';
import { readFinish } from '../models/finish.js';
import { firstAlternatives } from '../models/logprobs.js';
import type { ChatModel, ChatReply, ChatRequest, JsonSchema } from '../models/model.js';
import { ProviderError, protocolFault } from '../models/provider-error.js';
import { bearer, type Endpoint } from './endpoint.js';
import { type Transport, throwIfReported } from './transport.js';

const OTHER_NAME = { max_tokens: 'max_completion_tokens', max_completion_tokens: 'max_tokens' } as const;

type LimitField = keyof typeof OTHER_NAME;

/** OpenAI's chat completions, which most other servers speak too. */
export function chatCompletions(endpoint: Endpoint, transport: Transport): ChatModel {
  const headers = bearer(endpoint);
  // OpenAI's newer models refuse the old name, and many other servers ignore the new one.
  let limitField: LimitField = endpoint.baseURL.hostname === 'api.openai.com' ? 'max_completion_tokens' : 'max_tokens';

  async function send(request: ChatRequest, field: LimitField, signal?: AbortSignal): Promise<ChatReply> {
    const body = {
      model: endpoint.model,
      messages: request.messages.map(({ role, content }) => ({ role, content })),
      temperature: request.temperature,
      [field]: request.maxTokens,
      response_format: request.schema && responseFormat(request.schema),
      ...(request.topLogprobs !== undefined && { logprobs: true, top_logprobs: request.topLogprobs }),
    };
    return readCompletion(endpoint, await transport.postJson('/chat/completions', body, { headers, signal }));
  }

  return {
    id: endpoint.id,
    fingerprint: fingerprintOf('chat-completions', endpoint.baseURL.href),
    async chat(request, { signal } = {}) {
      const field = limitField;
      try {
        return await send(request, field, signal);
      } catch (error) {
        if (request.maxTokens === undefined || !asksForName(error, OTHER_NAME[field])) throw error;
        const reply = await send(request, OTHER_NAME[field], signal);
        limitField = OTHER_NAME[field];
        return reply;
      }
    },
  };
}

function asksForName(error: unknown, name: LimitField): boolean {
  return error instanceof ProviderError && error.code === 'bad_request' && !!error.details.detail?.includes(name);
}

function responseFormat(schema: JsonSchema): object {
  return { type: 'json_schema', json_schema: { name: 'reply', strict: fitsStrictMode(schema), schema } };
}

/** Strict mode refuses an object with optional or unlisted properties, which a user's own schema may have. */
function fitsStrictMode(node: unknown): boolean {
  if (typeof node !== 'object' || node === null) return true;
  if (isRecord(node) && [node.type].flat().includes('object')) {
    const required = Array.isArray(node.required) ? node.required : [];
    const names = Object.keys(node.properties ?? {});
    if (node.additionalProperties !== false || !names.every((name) => required.includes(name))) return false;
  }
  return Object.values(node).every(fitsStrictMode);
}

function readCompletion(endpoint: Endpoint, body: Record<string, unknown>): ChatReply {
  const choice: unknown = Array.isArray(body.choices) ? body.choices[0] : undefined;
  throwIfReported(endpoint, body.error ?? (isRecord(choice) ? choice.error : undefined));
  if (!isRecord(choice)) throw protocolFault(endpoint, 'it has no choices');
  const { content, refusal } = isRecord(choice.message) ? choice.message : {};
  const refused = typeof refusal === 'string' && refusal !== '';
  const counts = (body.usage ?? {}) as { prompt_tokens?: number; completion_tokens?: number };
  const usage = addUsage({ inputTokens: counts.prompt_tokens, outputTokens: counts.completion_tokens });
  const finish = refused ? 'refusal' : readFinish(endpoint, choice.finish_reason, usage);
  if (finish === 'stop' && !isRecord(choice.message)) throw protocolFault(endpoint, 'it has no message');
  const logprobs = isRecord(choice.logprobs) && firstAlternatives(choice.logprobs.content);
  return {
    ...(logprobs && { logprobs }),
    text: refused ? refusal : textOf(endpoint, content),
    finish,
    usage,
    model: typeof body.model === 'string' && body.model ? body.model : endpoint.model,
  };
}

/** Content is text, or a list of parts of which some are the model's thinking. */
function textOf(endpoint: Endpoint, content: unknown): string {
  if (content == null || typeof content === 'string') return content ?? '';
  if (!Array.isArray(content)) throw protocolFault(endpoint, 'its content is not text');
  return content.map((part) => (isRecord(part) && part.type === 'text' ? part.text : '')).join('');
}
