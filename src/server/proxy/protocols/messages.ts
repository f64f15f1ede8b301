import type { Usage } from '../../../core/usage.js';
import { argumentsOf } from '../../../models/tools.js';
import { fromMessages, type MessagesRequest } from './messages-request.js';
import {
  type Completion,
  type Dialogue,
  type Events,
  type Failure,
  type Mark,
  type Opening,
  type Send,
  seal,
} from './protocol.js';

const STOP_REASONS = { stop: 'end_turn', length: 'max_tokens', content_filter: 'refusal', tool_calls: 'tool_use' };

const ERROR_TYPES: Readonly<Record<number, string>> = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
};

/** Anthropic's Messages API. */
export function messagesDialogue(given: MessagesRequest): Dialogue {
  return { request: fromMessages(given), body, stream, error: anthropicError };
}

export function anthropicError({ status, type, code, message }: Failure, mark?: Mark): object {
  const named = ERROR_TYPES[status] ?? (status >= 500 ? 'api_error' : type);
  return { type: 'error', error: { type: named, code, message }, veridict: mark };
}

function body(completion: Completion): object {
  const text = completion.content ?? completion.refusal;
  const content = [...(text === undefined ? [] : [{ type: 'text', text }]), ...otherBlocks(completion)];
  return { ...envelope(completion), content, ...stopOf(completion), usage: usageOf(completion.usage) };
}

function stream(send: Send, opening: Opening): Events {
  const event = (type: string, fields?: object): void => send({ type, ...fields }, type);
  let index = -1;
  let inText = false;
  const usage = usageOf({ inputTokens: 0, outputTokens: 0 });
  event('message_start', {
    message: { ...envelope(opening), content: [], stop_reason: null, stop_sequence: null, usage },
  });

  function text(piece: string): void {
    if (!inText) event('content_block_start', { index: ++index, content_block: { type: 'text', text: '' } });
    inText = true;
    event('content_block_delta', { index, delta: { type: 'text_delta', text: piece } });
  }
  return {
    text,
    end(completion) {
      if (completion.refusal) text(completion.refusal);
      if (inText) event('content_block_stop', { index });
      for (const { input, ...block } of otherBlocks(completion)) {
        event('content_block_start', { index: ++index, content_block: { ...block, ...(input && { input: {} }) } });
        const delta = { type: 'input_json_delta', partial_json: JSON.stringify(input) };
        if (input) event('content_block_delta', { index, delta });
        event('content_block_stop', { index });
      }
      event('message_delta', {
        delta: stopOf(completion),
        usage: usageOf(completion.usage),
        veridict: completion.mark,
      });
      event('message_stop');
    },
    fail: (failure, mark) => send(anthropicError(failure, mark), 'error'),
  };
}

function otherBlocks(completion: Completion): { readonly type: string; readonly input?: object }[] {
  const data = seal(completion);
  const calls = (completion.toolCalls ?? []).map((call) => ({
    type: 'tool_use',
    id: call.id,
    name: call.name,
    input: argumentsOf(call),
  }));
  const sealed = { type: 'redacted_thinking', data };
  return data === undefined ? calls : [sealed, ...calls];
}

function envelope({ model, mark }: Opening): object {
  return { id: mark.runId, type: 'message', role: 'assistant', model, veridict: mark };
}

function stopOf({ finish, refusal }: Completion): object {
  return { stop_reason: refusal ? 'refusal' : STOP_REASONS[finish], stop_sequence: null };
}

function usageOf({ inputTokens, outputTokens }: Usage): object {
  return { input_tokens: inputTokens, output_tokens: outputTokens };
}
