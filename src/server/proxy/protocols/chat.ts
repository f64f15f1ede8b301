import type { Usage } from '../../../core/usage.js';
import { functionCallOf } from '../../../models/tools.js';
import type { CompletionRequest } from './chat-request.js';
import { type Completion, type Dialogue, type Events, type Opening, openAiError, type Send } from './protocol.js';

/** OpenAI's chat completions. */
export function chatDialogue(request: CompletionRequest): Dialogue {
  const withUsage = request.stream_options?.include_usage === true;
  return { request, body, error: openAiError, stream: (send, opening) => stream(send, opening, withUsage) };
}

function body(completion: Completion): object {
  const { content = null, refusal = null, toolCalls, vendorFields, finish, usage } = completion;
  const message = { ...vendorFields, role: 'assistant', content, refusal, tool_calls: toolCalls?.map(functionCallOf) };
  return {
    ...envelope(completion, 'chat.completion'),
    choices: [{ index: 0, message, logprobs: null, finish_reason: finish }],
    usage: usageOf(usage),
  };
}

function stream(send: Send, opening: Opening, withUsage: boolean): Events {
  const about = (state: Opening): object => ({
    ...envelope(state, 'chat.completion.chunk'),
    ...(withUsage && { usage: null }),
  });
  let common = about(opening);
  let opened = false;
  const chunk = (delta: object, reason: string | null = null): void =>
    send({ ...common, choices: [{ index: 0, delta, logprobs: null, finish_reason: reason }] });
  const open = (content: '' | null): void => {
    if (!opened) chunk({ role: 'assistant', content });
    opened = true;
  };
  return {
    text(content) {
      open('');
      chunk({ content });
    },
    end(completion) {
      const { content, refusal, toolCalls = [], vendorFields, finish, usage } = completion;
      common = about(completion);
      open(content === undefined ? null : '');
      if (refusal || vendorFields) chunk({ ...vendorFields, refusal });
      for (const [index, call] of toolCalls.entries()) chunk({ tool_calls: [{ index, ...functionCallOf(call) }] });
      chunk({}, finish);
      if (withUsage) send({ ...common, choices: [], usage: usageOf(usage) });
      send('[DONE]');
    },
    fail: (failure, mark) => send(openAiError(failure, mark)),
  };
}

function envelope({ model, mark }: Opening, object: string): object {
  return { id: mark.runId, object, created: Math.floor(Date.now() / 1000), model, veridict: mark };
}

function usageOf({ inputTokens, outputTokens }: Usage): object {
  return { prompt_tokens: inputTokens, completion_tokens: outputTokens, total_tokens: inputTokens + outputTokens };
}
