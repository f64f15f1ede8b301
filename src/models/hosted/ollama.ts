import { fingerprintOf } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import { addUsage, type Usage } from '../../core/usage.js';
import { inlineImage } from '../images.js';
import { firstAlternatives } from '../logprobs.js';
import type { ChatMessage, ChatModel, ChatRequest } from '../model.js';
import { ProviderError, protocolFault } from '../provider-error.js';
import { argumentsOf, mayCallTools, mustCallTool, readEnding, readFunctionCalls } from '../tools.js';
import { bearer, type Endpoint } from './endpoint.js';
import { gatherOllamaReply } from './streams.js';
import type { Transport } from './transport.js';

// The protocol has no tool_choice, so a call can only be asked for.
const CALL_A_TOOL = { role: 'user', content: 'Reply by calling a tool.' };
const SMALLEST_DEFAULT_CONTEXT = 2048;

export const RAISE_OLLAMA_CONTEXT = 'send less, or start Ollama with a longer context in OLLAMA_CONTEXT_LENGTH';

/** Ollama's own chat protocol: its OpenAI route silently drops the part of a prompt that does not fit the context. */
export function ollamaChat(endpoint: Endpoint, transport: Transport): ChatModel {
  const headers = bearer(endpoint);
  return {
    id: endpoint.id,
    fingerprint: fingerprintOf('ollama', endpoint.baseURL.href),
    async chat(given, { signal, onText } = {}) {
      const { messages, schema, json, topLogprobs } = given;
      const request = {
        model: endpoint.model,
        messages: [...messages.map(turnOf), ...(mustCallTool(given) ? [CALL_A_TOOL] : [])],
        format: schema ?? (json ? 'json' : undefined),
        options: optionsOf(given),
        tools: toolsOf(given),
        stream: onText !== undefined,
        // Neither `shift` nor `num_ctx` is set: either would reload a model that other programs are using.
        truncate: false,
        // A model that thinks would spend its first token on that.
        ...(topLogprobs !== undefined && { logprobs: true, top_logprobs: topLogprobs, think: false }),
      };
      const options = { headers, signal };
      const body = onText
        ? await gatherOllamaReply(endpoint, await transport.open('/api/chat', JSON.stringify(request), options), onText)
        : await transport.postJson('/api/chat', request, options);
      const text = isRecord(body.message) ? body.message.content : undefined;
      if (typeof text !== 'string') throw protocolFault(endpoint, 'it has no message');
      const counts = body as { prompt_eval_count?: number; eval_count?: number };
      const usage = addUsage({ inputTokens: counts.prompt_eval_count, outputTokens: counts.eval_count });
      await requireRoom(endpoint, transport, usage, signal);
      const logprobs = firstAlternatives(body.logprobs);
      const calls = mayCallTools(given) ? readFunctionCalls(endpoint, body.message) : [];
      return {
        ...(logprobs && { logprobs }),
        text,
        ...readEnding(endpoint, body.done === false ? 'length' : body.done_reason, usage, calls),
        usage,
        model: typeof body.model === 'string' && body.model ? body.model : endpoint.model,
      };
    },
  };
}

/** A reply that outgrows the context makes Ollama drop the prompt's start, and it does not say so. */
async function requireRoom(
  endpoint: Endpoint,
  transport: Transport,
  usage: Usage,
  signal?: AbortSignal,
): Promise<void> {
  const used = usage.inputTokens + usage.outputTokens;
  if (used <= SMALLEST_DEFAULT_CONTEXT) return;
  // Ollama's cloud, and some gateways, have no list of loaded models.
  const listed = await transport.getJson('/api/ps', { headers: bearer(endpoint), signal }).catch(() => undefined);
  const names = [endpoint.model, `${endpoint.model}:latest`];
  const loaded: unknown = Array.isArray(listed?.models) && listed.models.find((model) => names.includes(model?.name));
  const room = isRecord(loaded) ? Number(loaded.context_length) : 0;
  if (!(room > 0 && used > room)) return;
  const message = `${endpoint.id} needed ${used} tokens, and its context holds ${room}: ${RAISE_OLLAMA_CONTEXT}.`;
  throw new ProviderError('context_too_long', message, { usage });
}

function turnOf({ role, content, toolCalls, answers, images }: ChatMessage): object {
  if (answers) return { role: 'tool', tool_name: answers.name, content };
  const calls = toolCalls?.map((call) => ({ function: { name: call.name, arguments: argumentsOf(call) } }));
  return { role, content, tool_calls: calls, images: images?.map(({ url }) => base64Of(url)) };
}

function base64Of(url: string): string {
  const image = inlineImage(url);
  if (image) return image.base64;
  throw new ProviderError('bad_request', 'Ollama fetches no image by its address: send the image itself, in base64.');
}

function optionsOf({ temperature, maxOutputTokens, sampling = {} }: ChatRequest): object {
  const { topP, topK, stop, seed, presencePenalty, frequencyPenalty } = sampling;
  const penalties = { presence_penalty: presencePenalty, frequency_penalty: frequencyPenalty };
  return { temperature, num_predict: maxOutputTokens, top_p: topP, top_k: topK, stop, seed, ...penalties };
}

function toolsOf(request: ChatRequest): object[] | undefined {
  if (!mayCallTools(request)) return undefined;
  const { tools = [], toolChoice } = request;
  return tools
    .filter(({ name }) => typeof toolChoice !== 'object' || toolChoice.name === name)
    .map(({ name, description, parameters }) => ({ type: 'function', function: { name, description, parameters } }));
}

/** `OLLAMA_HOST` may be a bare host, with or without a port. */
export function expandOllamaHost(address: string): string {
  if (address.includes('://')) return address.replace(/\/api\/?$/, '');
  const [, host = '', port = ':11434', path = ''] = /^(.*?)(:\d+)?(\/.*)?$/s.exec(address) ?? [];
  // The server's own setting for "listen everywhere" is no address to connect to.
  return `http://${host === '' || host === '0.0.0.0' ? '127.0.0.1' : host}${port}${path}`;
}
