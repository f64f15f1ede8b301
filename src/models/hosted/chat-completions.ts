import { fingerprintOf } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import { addUsage } from '../../core/usage.js';
import { firstAlternatives } from '../logprobs.js';
import type { CallOptions, ChatMessage, ChatModel, ChatReply, ChatRequest } from '../model.js';
import { ProviderError, protocolFault } from '../provider-error.js';
import { fitsStrictMode } from '../strict-mode.js';
import { functionCallOf, mayCallTools, readEnding, readFunctionCalls, vendorFieldsOf } from '../tools.js';
import { bearer, type Endpoint } from './endpoint.js';
import { gatherCompletion } from './streams.js';
import { type PostOptions, type Transport, throwIfReported } from './transport.js';

const OTHER_NAME = { max_tokens: 'max_completion_tokens', max_completion_tokens: 'max_tokens' } as const;

const ROUTE = '/chat/completions';
const WITH_USAGE = { stream_options: { include_usage: true } };

type Completion = Record<string, unknown>;
type LimitField = keyof typeof OTHER_NAME;

/** OpenAI's chat completions, which most other servers speak too. */
export function chatCompletions(endpoint: Endpoint, transport: Transport): ChatModel {
  const headers = bearer(endpoint);
  // OpenAI's newer models refuse the old name, and many other servers ignore the new one.
  let limitField: LimitField = endpoint.baseURL.hostname === 'api.openai.com' ? 'max_completion_tokens' : 'max_tokens';
  // OpenAI counts a stream's tokens only when asked to, and some servers refuse the field.
  let asksForUsage = true;

  async function send(request: ChatRequest, field: LimitField, { signal, onText }: CallOptions): Promise<ChatReply> {
    const body: Record<string, unknown> = {
      model: endpoint.model,
      messages: request.messages.map(turnOf),
      temperature: request.temperature,
      response_format: responseFormat(request),
    };
    // Not by spreading, which is slow enough to show in the cost of a judgment.
    body[field] = request.maxOutputTokens;
    if (request.sampling) Object.assign(body, samplingOf(request));
    if (request.tools) Object.assign(body, toolsOf(request));
    if (request.topLogprobs !== undefined) Object.assign(body, { logprobs: true, top_logprobs: request.topLogprobs });
    const options = { headers, signal };
    const completion = await (onText ? stream(body, options, onText) : transport.postJson(ROUTE, body, options));
    return readCompletion(endpoint, request, completion);
  }

  async function stream(body: object, options: PostOptions, onText: (text: string) => void): Promise<Completion> {
    const open = (more?: object): Promise<AsyncIterable<Uint8Array>> =>
      transport.open(ROUTE, JSON.stringify({ ...body, stream: true, ...more }), options);
    const bytes = await open(asksForUsage ? WITH_USAGE : undefined).catch(async (error: unknown) => {
      if (!(error instanceof ProviderError && error.details.detail?.includes('stream_options'))) throw error;
      const plain = await open();
      asksForUsage = false;
      return plain;
    });
    return gatherCompletion(endpoint, bytes, (content) => textOf(endpoint, content), onText);
  }

  return {
    id: endpoint.id,
    fingerprint: fingerprintOf('chat-completions', endpoint.baseURL.href),
    async chat(request, options = {}) {
      const field = limitField;
      try {
        return await send(request, field, options);
      } catch (error) {
        if (request.maxOutputTokens === undefined || !asksForName(error, OTHER_NAME[field])) throw error;
        const reply = await send(request, OTHER_NAME[field], options);
        limitField = OTHER_NAME[field];
        return reply;
      }
    },
  };
}

function asksForName(error: unknown, name: LimitField): boolean {
  return error instanceof ProviderError && error.code === 'bad_request' && !!error.details.detail?.includes(name);
}

function turnOf({ role, content, toolCalls, answers, images, vendorFields }: ChatMessage): object {
  if (answers) return { role: 'tool', tool_call_id: answers.id, content };
  if (images) {
    const pictures = images.map((image) => ({ type: 'image_url', image_url: image }));
    return { role, content: [...(content ? [{ type: 'text', text: content }] : []), ...pictures] };
  }
  if (!toolCalls?.length) return { ...vendorFields, role, content };
  return { ...vendorFields, role, content: content || null, tool_calls: toolCalls.map(functionCallOf) };
}

function samplingOf({ sampling = {} }: ChatRequest): object {
  return {
    top_p: sampling.topP,
    top_k: sampling.topK,
    stop: sampling.stop,
    seed: sampling.seed,
    presence_penalty: sampling.presencePenalty,
    frequency_penalty: sampling.frequencyPenalty,
    logit_bias: sampling.logitBias,
    reasoning_effort: sampling.reasoningEffort,
    verbosity: sampling.verbosity,
  };
}

function toolsOf({ tools = [], toolChoice, parallelToolCalls }: ChatRequest): object {
  if (tools.length === 0) return {};
  return {
    tools: tools.map((tool) => ({ type: 'function', function: tool })),
    tool_choice: typeof toolChoice === 'object' ? { type: 'function', function: toolChoice } : toolChoice,
    parallel_tool_calls: parallelToolCalls,
  };
}

function responseFormat({ schema, schemaLabel, json, judging }: ChatRequest): object | undefined {
  if (!schema) return json ? { type: 'json_object' } : undefined;
  const label = schemaLabel ?? { name: 'reply', strict: judging || fitsStrictMode(schema) };
  return { type: 'json_schema', json_schema: { ...label, schema } };
}

function readCompletion(endpoint: Endpoint, request: ChatRequest, body: Completion): ChatReply {
  const choice: unknown = Array.isArray(body.choices) ? body.choices[0] : undefined;
  throwIfReported(endpoint, body.error ?? (isRecord(choice) ? choice.error : undefined));
  if (!isRecord(choice)) throw protocolFault(endpoint, 'it has no choices');
  const { content, refusal } = isRecord(choice.message) ? choice.message : {};
  const refused = typeof refusal === 'string' && refusal !== '';
  const counts = (body.usage ?? {}) as { prompt_tokens?: number; completion_tokens?: number };
  const usage = addUsage({ inputTokens: counts.prompt_tokens, outputTokens: counts.completion_tokens });
  const calls = mayCallTools(request) ? readFunctionCalls(endpoint, choice.message) : [];
  const ending = readEnding(endpoint, refused ? 'refusal' : choice.finish_reason, usage, calls);
  if (ending.finish === 'stop' && !isRecord(choice.message)) throw protocolFault(endpoint, 'it has no message');
  const logprobs = isRecord(choice.logprobs) && firstAlternatives(choice.logprobs.content);
  const reply = {
    text: refused ? refusal : textOf(endpoint, content),
    usage,
    model: typeof body.model === 'string' && body.model ? body.model : endpoint.model,
  };
  return Object.assign(reply, ending, logprobs && { logprobs }, ending.toolCalls && vendorFieldsOf(choice.message));
}

/** Content is text, or a list of parts of which some are the model's thinking. */
function textOf(endpoint: Endpoint, content: unknown): string {
  if (content == null || typeof content === 'string') return content ?? '';
  if (!Array.isArray(content)) throw protocolFault(endpoint, 'its content is not text');
  return content.map((part) => (isRecord(part) && part.type === 'text' ? part.text : '')).join('');
}
