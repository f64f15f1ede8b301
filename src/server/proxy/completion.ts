import type { Usage } from '../../core/usage.js';
import type { ChatToolCall } from '../../models/model.js';

/** What the assistant says. */
export interface Said {
  readonly content?: string;
  readonly refusal?: string;
  readonly toolCalls?: readonly ChatToolCall[];
  readonly finish: 'stop' | 'length' | 'content_filter' | 'tool_calls';
}

/** How far a reply was checked. The headers say the same, but many clients hide those. */
export interface Mark {
  readonly runId?: string;
  readonly policy: string;
  readonly mode: 'enforce' | 'shadow';
  readonly status: string;
  readonly reason?: string;
  readonly fallback?: true;
}

export interface Completion extends Said {
  readonly id: string;
  readonly model: string;
  readonly usage: Usage;
  readonly mark: Mark;
}

export function headersOf({ runId, policy, mode, status, reason, fallback }: Mark): Record<string, string> {
  return {
    ...(runId && { 'x-veridict-run-id': runId }),
    'x-veridict-policy': encodeURIComponent(policy),
    'x-veridict-mode': mode,
    'x-veridict-status': status,
    ...(reason && { 'x-veridict-reason': reason }),
    ...(fallback && { 'x-veridict-fallback': 'true' }),
  };
}

export function completionBody(completion: Completion): object {
  const { content = null, refusal = null, toolCalls, finish, usage } = completion;
  const message = { role: 'assistant', content, refusal, tool_calls: toolCalls?.map(callOf) };
  return {
    ...envelope(completion, 'chat.completion'),
    choices: [{ index: 0, message, logprobs: null, finish_reason: finish }],
    usage: usageOf(usage),
  };
}

/** The same reply as server-sent events. It is whole before the first is sent, so an error keeps its HTTP status. */
export function completionEvents(completion: Completion, withUsage: boolean): string {
  const { content, refusal, toolCalls = [], finish, usage } = completion;
  const common = { ...envelope(completion, 'chat.completion.chunk'), ...(withUsage && { usage: null }) };
  const chunk = (delta: object, reason: string | null = null): object => ({
    ...common,
    choices: [{ index: 0, delta, logprobs: null, finish_reason: reason }],
  });
  const chunks = [
    chunk({ role: 'assistant', content: content === undefined ? null : '' }),
    ...(content || refusal ? [chunk({ content, refusal })] : []),
    ...toolCalls.map((call, index) => chunk({ tool_calls: [{ index, ...callOf(call) }] })),
    chunk({}, finish),
    ...(withUsage ? [{ ...common, choices: [], usage: usageOf(usage) }] : []),
  ];
  return [...chunks.map((data) => JSON.stringify(data)), '[DONE]'].map((data) => `data: ${data}\n\n`).join('');
}

function envelope({ id, model, mark }: Completion, object: string): object {
  return { id, object, created: Math.floor(Date.now() / 1000), model, veridict: mark };
}

function callOf({ id, ...call }: ChatToolCall): object {
  return { id, type: 'function', function: call };
}

function usageOf({ inputTokens, outputTokens }: Usage): object {
  return { prompt_tokens: inputTokens, completion_tokens: outputTokens, total_tokens: inputTokens + outputTokens };
}
