import { randomUUID } from 'node:crypto';
import { isRecord } from '../core/record.js';
import type { Usage } from '../core/usage.js';
import { readFinish } from './finish.js';
import type { ChatMessage, ChatReply, ChatRequest, ChatToolCall } from './model.js';
import { type FaultSubject, protocolFault } from './provider-error.js';
import { renderSections } from './sections.js';

const STOPPED_TO_CALL = /^(?:tool[_-]calls?|tool_use)$/i;
// Those of DeepSeek, OpenRouter, Gemini and LiteLLM. Clients add fields of their own, which strict servers refuse.
const VENDOR_FIELDS = [
  'reasoning_content',
  'reasoning',
  'reasoning_details',
  'extra_content',
  'thinking_blocks',
  'provider_specific_fields',
];

export function mayCallTools({ tools = [], toolChoice }: Pick<ChatRequest, 'tools' | 'toolChoice'>): boolean {
  return tools.length > 0 && toolChoice !== 'none';
}

export function mustCallTool({ toolChoice }: Pick<ChatRequest, 'toolChoice'>): boolean {
  return toolChoice === 'required' || isRecord(toolChoice);
}

/** One call from a provider's fields. Some providers give no id, and some give the arguments as an object. */
export function readToolCall(subject: FaultSubject, id: unknown, name: unknown, given: unknown): ChatToolCall {
  if (typeof name !== 'string' || name === '') throw protocolFault(subject, 'a tool call has no name');
  return {
    id: typeof id === 'string' && id ? id : `call_${randomUUID().replaceAll('-', '').slice(0, 24)}`,
    name,
    arguments: typeof given === 'string' ? given || '{}' : JSON.stringify(given ?? {}),
  };
}

/** The calls of OpenAI's and Ollama's protocols. */
export function readFunctionCalls(subject: FaultSubject, message: unknown): ChatToolCall[] {
  const calls = isRecord(message) && Array.isArray(message.tool_calls) ? message.tool_calls : [];
  return calls.map((call) => ({
    ...readToolCall(subject, call?.id, call?.function?.name, call?.function?.arguments),
    ...vendorFieldsOf(call),
  }));
}

/** What a vendor has added to a message or a call of OpenAI's protocol, to spread into ours. */
export function vendorFieldsOf(given: unknown): Pick<ChatMessage, 'vendorFields'> {
  const found = isRecord(given) ? VENDOR_FIELDS.filter((name) => given[name] != null) : [];
  if (!isRecord(given) || found.length === 0) return {};
  return { vendorFields: Object.fromEntries(found.map((name) => [name, given[name]])) };
}

/** A call as OpenAI's protocol writes it. */
export function functionCallOf({ id, vendorFields, ...call }: ChatToolCall): object {
  return { ...vendorFields, id, type: 'function', function: call };
}

/** How a reply ended, and its calls. Those of a reply that was cut off may be partial, and are left out. */
export function readEnding(
  subject: FaultSubject,
  reason: unknown,
  usage: Usage,
  calls: readonly ChatToolCall[],
): Pick<ChatReply, 'finish' | 'toolCalls'> {
  const finish = calls.length > 0 && STOPPED_TO_CALL.test(String(reason)) ? 'stop' : readFinish(subject, reason, usage);
  return finish === 'stop' && calls.length > 0 ? { finish, toolCalls: calls } : { finish };
}

/** A call's arguments for a protocol that takes nothing but an object. */
export function argumentsOf(call: ChatToolCall): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(call.arguments || '{}');
    if (isRecord(value)) return value;
  } catch {}
  return { arguments: call.arguments };
}

/** The conversation with its calls and results as plain turns, for a model that cannot be sent them as such. */
export function withToolsAsText(messages: readonly ChatMessage[]): ChatMessage[] {
  return messages.flatMap(({ role, content, toolCalls, answers, images }): ChatMessage[] => {
    if (!answers) return toolCalls && content === '' ? [] : [{ role, content, ...(images && { images }) }];
    const call = JSON.stringify({ name: answers.name, arguments: argumentsOf(answers) });
    const sections = [['tool_call_already_made', call] as const, ['tool_result', content] as const];
    return [{ role: 'user', content: renderSections(sections) }];
  });
}
