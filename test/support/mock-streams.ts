import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

// Whatever `JSON.parse` gives: each protocol knows its own shape.
type Json = ReturnType<typeof JSON.parse>;

interface Events {
  readonly type: string;
  readonly events: readonly string[];
  /** How the protocol reports a fault after it has sent 200. */
  readonly error: string;
}

const words = (text: string | undefined) => text?.match(/\s*\S+|\s+/g) ?? [];
const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const data = (value: unknown) => `data: ${JSON.stringify(value)}\n\n`;
const named = (value: Json) => `event: ${value.type}\n${data(value)}`;
const SSE = 'text/event-stream';

function openai({ choices: [{ message, finish_reason }], usage, ...head }: Json, body: Json): Events {
  const chunk = (choices: object[], more = {}) => data({ ...head, object: 'chat.completion.chunk', choices, ...more });
  const delta = (delta: object, finish_reason = null) => chunk([{ index: 0, delta, finish_reason }]);
  const calls = (message.tool_calls ?? []).flatMap(({ function: { name, arguments: given }, ...call }: Json, index) => [
    delta({ tool_calls: [{ index, ...call, function: { name, arguments: '' } }] }),
    ...halves(given).map((half) => delta({ tool_calls: [{ index, function: { arguments: half } }] })),
  ]);
  const events = [
    ': keep-alive\n\n',
    delta({ role: 'assistant', content: '' }),
    ...words(message.reasoning_content).map((word) => delta({ reasoning_content: word })),
    ...words(message.content).map((word) => delta({ content: word })),
    ...calls,
    delta({}, finish_reason),
    ...(body.stream_options?.include_usage ? [chunk([], { usage })] : []),
    'data: [DONE]\n\n',
  ];
  return { type: SSE, events, error: data({ error: { message: 'Scripted fault.', type: 'server_error' } }) };
}

function anthropic({ content, stop_reason, usage, ...head }: Json): Events {
  const blocks = content.flatMap((block: Json, index: number) => {
    const [empty, deltas] = {
      text: () => [{ text: '' }, words(block.text).map((text) => ({ type: 'text_delta', text }))],
      thinking: () => [
        { thinking: '' },
        words(block.thinking).map((thinking) => ({ type: 'thinking_delta', thinking })),
      ],
      tool_use: () => [
        { input: {} },
        halves(JSON.stringify(block.input)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ],
    }[block.type]();
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      ...deltas.map((delta: object) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  const events = [
    {
      type: 'message_start',
      message: { ...head, role: 'assistant', content: [], usage: { ...usage, output_tokens: 1 } },
    },
    { type: 'ping' },
    ...blocks,
    {
      type: 'message_delta',
      delta: { stop_reason, stop_sequence: null },
      usage: { output_tokens: usage.output_tokens },
    },
    { type: 'message_stop' },
  ];
  const error = named({ type: 'error', error: { type: 'overloaded_error', message: 'Scripted fault.' } });
  return { type: SSE, events: events.map(named), error };
}

function google({ candidates: [{ content, finishReason }], usageMetadata, modelVersion }: Json): Events {
  const parts = content.parts.flatMap((part: Json) =>
    part.functionCall ? [part] : words(part.text).map((text) => ({ ...part, text })),
  );
  const chunk = (part: object, more = {}) => ({ content: { role: 'model', parts: [part] }, ...more });
  const events = [
    ...parts.map((part: object) => ({ candidates: [chunk(part)], modelVersion })),
    { candidates: [chunk({ text: '' }, { finishReason })], usageMetadata, modelVersion },
  ];
  const error = data({ error: { code: 503, message: 'Scripted fault.', status: 'UNAVAILABLE' } });
  return { type: SSE, events: events.map(data), error };
}

function ollama({ message: { content, thinking, tool_calls }, ...last }: Json): Events {
  const line = (message: object, more: object = { done: false }) =>
    `${JSON.stringify({ model: last.model, message: { role: 'assistant', content: '', ...message }, ...more })}\n`;
  const events = [
    ...words(thinking).map((word) => line({ thinking: word })),
    ...words(content).map((word) => line({ content: word })),
    ...(tool_calls ? [line({ tool_calls })] : []),
    line({}, last),
  ];
  return { type: 'application/x-ndjson', events, error: '{"error":"Scripted fault."}\n' };
}

/** A whole reply as its protocol's events, if the request asked for a stream. */
export function streamOf({ path, body }: { path: string; body: Json }, whole: Json): Events | undefined {
  if (path.includes(':streamGenerateContent')) return google(whole);
  if (body.stream !== true) return undefined;
  if (path.endsWith('/messages')) return anthropic(whole);
  if (path.endsWith('/api/chat')) return ollama(whole);
  return whole.choices && openai(whole, body);
}

export async function sendEvents(response: ServerResponse, { type, events, error }: Events, reply: Json) {
  const halfWay = reply.halfWay ?? (reply.stall === 'body' ? 'stall' : undefined);
  response.writeHead(200, { 'content-type': type, ...reply.headers });
  for (const event of halfWay ? events.slice(0, events.length >> 1) : events) {
    if (reply.tokenMs) await sleep(reply.tokenMs);
    if (response.destroyed) return;
    await new Promise((resolve) => response.write(event, resolve));
  }
  // The client reads what was sent before it meets the reset.
  if (halfWay === 'reset') await sleep(50).then(() => response.destroy());
  else if (halfWay !== 'stall') response.end(halfWay === 'error' ? error : undefined);
}
