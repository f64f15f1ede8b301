import { isRecord, withoutAbsent } from '../core/record.js';
import { inlineImage } from './images.js';
import type { ChatMessage, ChatRequest, ChatToolCall } from './model.js';
import { fitsStrictMode } from './strict-mode.js';
import { argumentsOf, withToolsAsText } from './tools.js';

/** A request as the options of an AI SDK model's `doGenerate`. */
export function callOf(request: ChatRequest, vendor: string, abortSignal?: AbortSignal, version?: string): object {
  const { schema, schemaLabel, json, temperature, maxOutputTokens, sampling = {}, tools = [], toolChoice } = request;
  const { topP, topK, stop, seed, presencePenalty, frequencyPenalty } = sampling;
  const { name = 'reply', description } = schemaLabel ?? {};
  // Not every vendor takes earlier calls in a request that declares no tools.
  const messages = tools.length > 0 ? request.messages : withToolsAsText(request.messages);
  return withoutAbsent({
    prompt: (vendor === 'google' ? systemFirst(messages) : messages).map((turn) => turnOf(turn, version)),
    responseFormat: schema
      ? withoutAbsent({ type: 'json', name, description, schema })
      : json
        ? { type: 'json' }
        : null,
    ...{ temperature, topP, topK, seed, presencePenalty, frequencyPenalty, abortSignal },
    maxOutputTokens,
    stopSequences: stop,
    ...(tools.length > 0 && {
      tools: tools.map(({ parameters = { type: 'object', properties: {} }, ...tool }) => ({
        type: 'function',
        ...tool,
        inputSchema: parameters,
      })),
      toolChoice:
        typeof toolChoice === 'object' ? { type: 'tool', toolName: toolChoice.name } : { type: toolChoice ?? 'auto' },
    }),
    providerOptions: providerOptionsOf(request, vendor),
  });
}

/** The settings that the specification leaves to each provider. */
function providerOptionsOf(request: ChatRequest, vendor: string): object | undefined {
  const { schema, schemaLabel, sampling = {}, parallelToolCalls, tools = [] } = request;
  if (vendor !== 'openai' && vendor !== 'azure') {
    return tools.length > 0 && parallelToolCalls === false
      ? { anthropic: { disableParallelToolUse: true } }
      : undefined;
  }
  const options = withoutAbsent({
    strictJsonSchema: schema && (schemaLabel ? schemaLabel.strict === true : fitsStrictMode(schema)),
    reasoningEffort: sampling.reasoningEffort,
    // The provider goes by a model's name, which says nothing of a deployment.
    forceReasoning: sampling.reasoningEffort && sampling.reasoningEffort !== 'none' ? true : undefined,
    textVerbosity: sampling.verbosity,
    logitBias: sampling.logitBias,
    parallelToolCalls: tools.length > 0 ? parallelToolCalls : undefined,
  });
  return Object.keys(options).length > 0 ? { openai: options, azure: options } : undefined;
}

/** Gemini signs each call, and wants the signature back. It is kept where Google's route for OpenAI's protocol has it. */
export function signatureOf(providerMetadata: unknown): Pick<ChatToolCall, 'vendorFields'> {
  const signed = Object.values(providerMetadata ?? {}).find((metadata) => metadata?.thoughtSignature);
  return signed ? { vendorFields: { extra_content: { google: { thought_signature: signed.thoughtSignature } } } } : {};
}

function signedWith({ vendorFields: { extra_content: extra } = {} }: ChatToolCall): object {
  const thoughtSignature = isRecord(extra) && isRecord(extra.google) ? extra.google.thought_signature : undefined;
  return thoughtSignature ? { providerOptions: { google: { thoughtSignature }, vertex: { thoughtSignature } } } : {};
}

/** Google's protocol has no place for a system message further on. */
function systemFirst(messages: readonly ChatMessage[]): ChatMessage[] {
  return messages.toSorted((a, b) => Number(b.role === 'system') - Number(a.role === 'system'));
}

function turnOf({ role, content: text, toolCalls = [], answers, images = [] }: ChatMessage, version?: string): object {
  if (role === 'system') return { role, content: text };
  if (answers) {
    const output = { type: 'text', value: text };
    return { role: 'tool', content: [{ type: 'tool-result', toolCallId: answers.id, toolName: answers.name, output }] };
  }
  const calls = toolCalls.map((call) => ({
    type: 'tool-call',
    toolCallId: call.id,
    toolName: call.name,
    input: argumentsOf(call),
    ...signedWith(call),
  }));
  const others = [...images.map(({ url }) => fileOf(url, version)), ...calls];
  return { role, content: text === '' && others.length > 0 ? others : [{ type: 'text', text }, ...others] };
}

function fileOf(url: string, version?: string): object {
  const { mediaType = 'image/*', base64 } = inlineImage(url) ?? {};
  if (version === 'v2' || version === 'v3') return { type: 'file', mediaType, data: base64 ?? new URL(url) };
  return {
    type: 'file',
    mediaType,
    data: base64 ? { type: 'data', data: base64 } : { type: 'url', url: new URL(url) },
  };
}
