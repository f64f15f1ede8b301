import { withoutAbsent } from '../core/record.js';
import type { ChatMessage, ChatRequest } from './model.js';
import { argumentsOf, withToolsAsText } from './tools.js';

/** A request as the options of an AI SDK model's `doGenerate`. */
export function callOf(request: ChatRequest, vendor: string, abortSignal?: AbortSignal): object {
  const { schema, schemaLabel, json, temperature, maxOutputTokens, sampling = {}, tools = [], toolChoice } = request;
  const { topP, topK, stop, seed, presencePenalty, frequencyPenalty } = sampling;
  const { name = 'reply', description } = schemaLabel ?? {};
  // Not every vendor takes earlier calls in a request that declares no tools.
  const messages = tools.length > 0 ? request.messages : withToolsAsText(request.messages);
  return withoutAbsent({
    prompt: (vendor === 'google' ? systemFirst(messages) : messages).map(turnOf),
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
      providerOptions: request.parallelToolCalls === false ? { anthropic: { disableParallelToolUse: true } } : null,
    }),
  });
}

/** Google's protocol has no place for a system message further on. */
function systemFirst(messages: readonly ChatMessage[]): ChatMessage[] {
  return messages.toSorted((a, b) => Number(b.role === 'system') - Number(a.role === 'system'));
}

function turnOf({ role, content: text, toolCalls = [], answers }: ChatMessage): object {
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
  }));
  return { role, content: text === '' && calls.length > 0 ? calls : [{ type: 'text', text }, ...calls] };
}
