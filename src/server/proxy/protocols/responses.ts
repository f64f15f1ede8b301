import { type Completion, type Dialogue, type Events, type Opening, openAiError, type Send, seal } from './protocol.js';
import type { RecentResponses } from './recent-responses.js';
import { fromResponses, type Item, type ResponsesRequest } from './responses-request.js';

const INCOMPLETE: Readonly<Record<string, string>> = { length: 'max_output_tokens', content_filter: 'content_filter' };

type Output = Item & { readonly id: string };

/** OpenAI's Responses API. */
export function responsesDialogue(given: ResponsesRequest, owner: string, recent: RecentResponses): Dialogue {
  const items = recent.itemsOf(owner, given);
  function finished(completion: Completion): Finished {
    const output = outputOf(completion);
    if (given.store !== false) recent.keep(owner, completion.mark.runId, items, output);
    const { inputTokens, outputTokens } = completion.usage;
    const reason = INCOMPLETE[completion.finish];
    return {
      ...envelope(given, completion),
      status: reason ? 'incomplete' : 'completed',
      incomplete_details: reason ? { reason } : null,
      output,
      usage: {
        input_tokens: inputTokens,
        input_tokens_details: { cached_tokens: 0 },
        output_tokens: outputTokens,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: inputTokens + outputTokens,
      },
    };
  }
  return {
    request: fromResponses(given, items),
    body: finished,
    error: openAiError,
    stream: (send, opening) => stream(send, envelope(given, opening), opening.mark.runId, finished),
  };
}

interface Finished {
  readonly status: string;
  readonly output: readonly Output[];
  readonly [field: string]: unknown;
}

function envelope(given: ResponsesRequest, { model, mark }: Opening): object {
  const { instructions = null, metadata = {}, temperature = null, top_p = null, max_output_tokens = null } = given;
  const { tools = [], tool_choice = 'auto', parallel_tool_calls = true, previous_response_id = null } = given;
  return {
    ...{ id: mark.runId, object: 'response', created_at: Math.floor(Date.now() / 1000), model, veridict: mark },
    ...{ status: 'in_progress', error: null, incomplete_details: null, output: [], usage: null },
    ...{ instructions, metadata, temperature, top_p, max_output_tokens },
    ...{ tools, tool_choice, parallel_tool_calls, previous_response_id },
  };
}

function outputOf(completion: Completion): Output[] {
  const { content, refusal, toolCalls = [], mark } = completion;
  const part = refusal ? { type: 'refusal', refusal } : content !== undefined && textPart(content);
  const sealed = seal(completion);
  return [
    ...(part ? [message(mark.runId, 'completed', [part])] : []),
    ...(sealed ? [{ type: 'reasoning', id: `rs_${mark.runId}`, summary: [], encrypted_content: sealed }] : []),
    ...toolCalls.map((call, index) => ({
      type: 'function_call',
      id: `fc_${index}_${mark.runId}`,
      status: 'completed',
      call_id: call.id,
      name: call.name,
      arguments: call.arguments,
    })),
  ];
}

function message(runId: string, status: string, content: { type: string }[]): Output {
  return { type: 'message', id: `msg_${runId}`, status, role: 'assistant', content };
}

function textPart(text: string): { type: string; text: string; annotations: [] } {
  return { type: 'output_text', text, annotations: [] };
}

function stream(send: Send, response: object, runId: string, finished: (completion: Completion) => Finished): Events {
  let sequence = 0;
  let opened = false;
  const event = (type: string, fields: object): void => send({ type, sequence_number: sequence++, ...fields }, type);
  const inMessage = { item_id: `msg_${runId}`, output_index: 0, content_index: 0 };
  event('response.created', { response });
  event('response.in_progress', { response });

  function open(part: object): void {
    if (opened) return;
    opened = true;
    event('response.output_item.added', { output_index: 0, item: message(runId, 'in_progress', []) });
    event('response.content_part.added', { ...inMessage, part });
  }

  function closeMessage({ content = '', refusal }: Completion): void {
    open(refusal ? { type: 'refusal', refusal: '' } : textPart(''));
    if (refusal) {
      event('response.refusal.delta', { ...inMessage, delta: refusal });
      event('response.refusal.done', { ...inMessage, refusal });
    } else event('response.output_text.done', { ...inMessage, text: content, logprobs: [] });
    event('response.content_part.done', {
      ...inMessage,
      part: refusal ? { type: 'refusal', refusal } : textPart(content),
    });
  }

  function sendCall(item: Output, output_index: number): void {
    const at = { item_id: item.id, output_index };
    event('response.output_item.added', { output_index, item: { ...item, status: 'in_progress', arguments: '' } });
    event('response.function_call_arguments.delta', { ...at, delta: item.arguments });
    event('response.function_call_arguments.done', { ...at, name: item.name, arguments: item.arguments });
  }

  return {
    text(delta) {
      open(textPart(''));
      event('response.output_text.delta', { ...inMessage, delta, logprobs: [] });
    },
    end(completion) {
      const whole = finished(completion);
      for (const [output_index, item] of whole.output.entries()) {
        if (item.type === 'message') closeMessage(completion);
        else if (item.type === 'function_call') sendCall(item, output_index);
        else event('response.output_item.added', { output_index, item });
        event('response.output_item.done', { output_index, item });
      }
      event(`response.${whole.status}`, { response: whole });
    },
    // OpenAI's clients raise only on an event that has `error`, which its own server sends beside the documented fields.
    fail: (failure, mark) =>
      event('error', { code: failure.code, message: failure.message, param: null, ...openAiError(failure, mark) }),
  };
}
