import { createParser } from 'eventsource-parser';
import { isRecord } from '../../core/record.js';
import { brokenOff } from '../broken-stream.js';
import type { Endpoint } from './endpoint.js';
import { parseObject, throwIfReported } from './transport.js';

type Json = Record<string, unknown>;

/** These come whole in any chunk that has them. Other texts come in pieces. */
const NOT_IN_PIECES = ['role', 'id', 'type', 'name', 'format'];

/** The body that a chat completion would have had unstreamed, from its server-sent events. */
export async function gatherCompletion(
  endpoint: Endpoint,
  bytes: AsyncIterable<Uint8Array>,
  textOf: (content: unknown) => string,
  onText: (text: string) => void,
): Promise<Json> {
  const message: Json = {};
  const choice: Json = { message };
  const body: Json = { choices: [choice] };
  let isDone = false;
  const parser = createParser({
    onEvent({ data }) {
      isDone ||= data.trim() === '[DONE]';
      if (isDone || data.trim() === '') return;
      const { error, model, usage, choices } = parseObject(endpoint, data);
      const part: unknown = Array.isArray(choices) ? choices[0] : undefined;
      throwIfReported(endpoint, error ?? (isRecord(part) ? part.error : undefined));
      body.model ||= model;
      body.usage = usage ?? body.usage;
      if (!isRecord(part)) return;
      choice.finish_reason ||= part.finish_reason;
      if (!isRecord(part.delta)) return;
      const { content, ...others } = part.delta;
      const text = textOf(content);
      append(message, { ...others, content: text });
      if (text !== '') onText(text);
    },
  });

  const decoder = new TextDecoder();
  // Some servers ignore `stream`, and send one object.
  let unstreamed: string | undefined = '';
  for await (const chunk of bytes) {
    const text = decoder.decode(chunk, { stream: true });
    if (unstreamed !== undefined) unstreamed = /^\s*(?:\{|$)/.test(unstreamed + text) ? unstreamed + text : undefined;
    if (unstreamed === undefined) parser.feed(text);
  }
  if (unstreamed?.trim()) return parseObject(endpoint, unstreamed);
  if (!isDone && !choice.finish_reason) throw brokenOff(endpoint);
  return body;
}

/** The body that Ollama's reply would have had unstreamed, from its lines. */
export async function gatherOllamaReply(
  endpoint: Endpoint,
  bytes: AsyncIterable<Uint8Array>,
  onText: (text: string) => void,
): Promise<Json> {
  const message = { content: '', tool_calls: [] as unknown[] };
  let last: Json = {};
  const read = (line: string): void => {
    if (line.trim() === '') return;
    last = parseObject(endpoint, line);
    throwIfReported(endpoint, last.error);
    const { content, tool_calls: calls } = isRecord(last.message) ? last.message : {};
    if (Array.isArray(calls)) message.tool_calls.push(...calls);
    if (typeof content !== 'string' || content === '') return;
    message.content += content;
    onText(content);
  };

  const decoder = new TextDecoder();
  let unread = '';
  for await (const chunk of bytes) {
    const lines = (unread + decoder.decode(chunk, { stream: true })).split('\n');
    unread = lines.pop() ?? '';
    lines.forEach(read);
  }
  read(unread);
  if (last.done !== true) throw brokenOff(endpoint);
  return { ...last, message };
}

/** Adds a delta to what came before it. An item of a list goes on with the one that has its `index`. */
function append(whole: Json, delta: Json): void {
  for (const [key, value] of Object.entries(delta)) {
    if (value == null || key === '__proto__') continue;
    const before = Object.hasOwn(whole, key) ? whole[key] : undefined;
    if (Array.isArray(value)) whole[key] = appendItems(Array.isArray(before) ? before : [], value);
    else if (isRecord(value) && isRecord(before)) append(before, value);
    else if (typeof value !== 'string' || typeof before !== 'string') whole[key] = value;
    else whole[key] = NOT_IN_PIECES.includes(key) ? before || value : before + value;
  }
}

function appendItems(items: unknown[], more: readonly unknown[]): unknown[] {
  for (const item of more) {
    // Gemini gives every call the index 0, and tells them apart by id.
    const goesOn = (earlier: unknown): earlier is Json =>
      isRecord(item) && isRecord(earlier) && earlier.index === item.index && (!item.id || item.id === earlier.id);
    const earlier = items.findLast(goesOn);
    if (earlier) append(earlier, item as Json);
    else items.push(item);
  }
  return items;
}
