import { createParser } from 'eventsource-parser';
import { fingerprintOf } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import { addUsage } from '../../core/usage.js';
import { brokenOff } from '../broken-stream.js';
import type { ChatMessage, ChatModel, ChatReply, ChatRequest } from '../model.js';
import { protocolFault } from '../provider-error.js';
import { fitsStrictMode } from '../strict-mode.js';
import { mayCallTools, readEnding, readToolCall } from '../tools.js';
import { bearer, type Endpoint } from './endpoint.js';
import { parseObject, type Transport, throwIfReported } from './transport.js';

type Json = Record<string, unknown>;

// The API refuses a lower limit.
const LEAST_TOKENS = 16;
const LAST_EVENT = /^response\.(?:completed|incomplete|failed)$/;

/** OpenAI's Responses API. */
export function responsesChat(endpoint: Endpoint, transport: Transport): ChatModel {
  const headers = bearer(endpoint);
  return {
    id: endpoint.id,
    fingerprint: fingerprintOf('responses', endpoint.baseURL.href),
    async chat(request, { signal, onText } = {}) {
      const body = { model: endpoint.model, ...bodyOf(request) };
      const options = { headers, signal };
      if (!onText) return readResponse(endpoint, request, await transport.postJson('/responses', body, options));
      const bytes = await transport.open('/responses', JSON.stringify({ ...body, stream: true }), options);
      return readResponse(endpoint, request, await lastResponse(endpoint, bytes, onText));
    },
  };
}

function bodyOf(request: ChatRequest): object {
  const { messages, temperature, maxOutputTokens, sampling = {}, tools = [], toolChoice } = request;
  return {
    input: messages.flatMap(itemsOf),
    // The API keeps each exchange unless it is told not to, which chat completions never did.
    store: false,
    temperature,
    top_p: sampling.topP,
    max_output_tokens: maxOutputTokens && Math.max(maxOutputTokens, LEAST_TOKENS),
    reasoning: sampling.reasoningEffort && { effort: sampling.reasoningEffort },
    text: { format: formatOf(request), verbosity: sampling.verbosity },
    ...(tools.length > 0 && {
      // Here a tool is strict unless it says otherwise.
      tools: tools.map((tool) => ({ type: 'function', parameters: null, strict: false, ...tool })),
      tool_choice: typeof toolChoice === 'object' ? { type: 'function', name: toolChoice.name } : toolChoice,
      parallel_tool_calls: request.parallelToolCalls,
    }),
  };
}

function itemsOf({ role, content, toolCalls = [], answers, images }: ChatMessage): object[] {
  if (answers) return [{ type: 'function_call_output', call_id: answers.id, output: content }];
  if (images) {
    const pictures = images.map(({ url, detail = 'auto' }) => ({ type: 'input_image', image_url: url, detail }));
    return [{ role, content: [{ type: 'input_text', text: content }, ...pictures] }];
  }
  const calls = toolCalls.map((call) => ({
    type: 'function_call',
    call_id: call.id,
    name: call.name,
    arguments: call.arguments,
  }));
  return content === '' && calls.length > 0 ? calls : [{ role, content }, ...calls];
}

function formatOf({ schema, schemaLabel, json }: ChatRequest): object | undefined {
  if (!schema) return json ? { type: 'json_object' } : undefined;
  return {
    type: 'json_schema',
    strict: false,
    ...(schemaLabel ?? { name: 'reply', strict: fitsStrictMode(schema) }),
    schema,
  };
}

/** A stream's last event holds the whole response. */
async function lastResponse(
  endpoint: Endpoint,
  bytes: AsyncIterable<Uint8Array>,
  onText: (text: string) => void,
): Promise<Json> {
  let response: unknown;
  const parser = createParser({
    onEvent({ data }) {
      if (data.trim() === '[DONE]') return;
      const event = parseObject(endpoint, data);
      if (event.type === 'error') throwIfReported(endpoint, event.error ?? event);
      if (event.type === 'response.output_text.delta' && typeof event.delta === 'string') onText(event.delta);
      if (LAST_EVENT.test(String(event.type))) response = event.response;
    },
  });
  const decoder = new TextDecoder();
  for await (const chunk of bytes) parser.feed(decoder.decode(chunk, { stream: true }));
  if (isRecord(response)) return response;
  throw brokenOff(endpoint);
}

function readResponse(endpoint: Endpoint, request: ChatRequest, body: Json): ChatReply {
  throwIfReported(endpoint, body.error);
  if (!Array.isArray(body.output)) throw protocolFault(endpoint, 'it has no output');
  const items = body.output.filter(isRecord);
  const parts = items.flatMap(({ type, content }) =>
    type === 'message' && Array.isArray(content) ? content.filter(isRecord) : [],
  );
  const refusal = parts.find(({ type }) => type === 'refusal');
  const calls = items
    .filter(({ type }) => type === 'function_call' && mayCallTools(request))
    .map((call) => readToolCall(endpoint, call.call_id, call.name, call.arguments));
  const counts = (body.usage ?? {}) as { input_tokens?: number; output_tokens?: number };
  const usage = addUsage({ inputTokens: counts.input_tokens, outputTokens: counts.output_tokens });
  const text = parts.map((part) => (part.type === 'output_text' ? part.text : '')).join('');
  return {
    text: refusal ? String(refusal.refusal ?? '') : text,
    ...readEnding(endpoint, refusal ? 'refusal' : endOf(body), usage, calls),
    usage,
    model: typeof body.model === 'string' && body.model ? body.model : endpoint.model,
  };
}

function endOf({ status = 'completed', incomplete_details: details }: Json): unknown {
  if (status === 'completed') return 'stop';
  const reason = isRecord(details) ? details.reason : undefined;
  return reason === 'max_output_tokens' ? 'length' : reason || String(status);
}
