import { z } from 'zod';
import { isRecord, withoutAbsent } from '../../../core/record.js';
import { Refusal } from '../../refusal.js';
import { type CompletionRequest, name, object, type Part, type Sent, unsupported, Veridict } from './chat-request.js';
import { unseal } from './protocol.js';

const Block = z.looseObject({ type: z.string() });
const Content = z.union([z.string(), z.array(Block)], 'must be text, or a list of blocks');
const Format = z.looseObject({ type: z.literal('json_schema'), schema: object });

const Tool = z.looseObject({
  type: z.literal('custom', 'must be "custom": the judges could not see what a built-in tool does').nullish(),
  name,
  description: z.string().nullish(),
  input_schema: object,
  strict: z.boolean().nullish(),
});

/** Fields that change nothing about the answer, such as `thinking` and `cache_control`, are ignored. */
export const MessagesRequest = z.looseObject({
  model: z.string().optional().describe("A policy's name. Any other value gives the default policy."),
  system: Content.optional(),
  messages: z
    .array(z.looseObject({ role: z.enum(['user', 'assistant', 'system']), content: Content }))
    .min(1)
    .max(10_000),
  stream: z.boolean().optional(),
  max_tokens: z.int().min(1).optional(),
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  top_k: z.int().optional(),
  stop_sequences: z.array(z.string()).max(16).optional(),
  tools: z.array(Tool).max(1024).optional(),
  tool_choice: z
    .looseObject({
      type: z.enum(['auto', 'any', 'tool', 'none']),
      name: name.nullish(),
      disable_parallel_tool_use: z.boolean().nullish(),
    })
    .optional(),
  output_config: z.looseObject({ format: Format.nullish() }).optional(),
  output_format: Format.optional(),
  metadata: object.optional(),
  veridict: Veridict.optional(),
  mcp_servers: unsupported('the judges could not see those calls, so offer the tools in "tools"'),
});

export type MessagesRequest = z.output<typeof MessagesRequest>;
type Block = z.output<typeof Block>;

/** The chat completion that asks the same. */
export function fromMessages(body: MessagesRequest): CompletionRequest {
  const { model, stream, max_tokens, temperature, top_p, top_k, metadata, veridict, tool_choice: choice } = body;
  const format = body.output_config?.format ?? body.output_format;
  const system = body.system === undefined ? [] : turnsOf('system', body.system, 'system');
  return withoutAbsent({
    ...{ model, stream, max_tokens, temperature, top_p, top_k, metadata, veridict },
    messages: [
      ...system,
      ...body.messages.flatMap(({ role, content }, at) => turnsOf(role, content, `messages.${at}.content`)),
    ],
    stop: body.stop_sequences,
    user: metadata?.user_id,
    response_format: format && { type: 'json_schema', json_schema: { name: 'reply', schema: format.schema } },
    tools: body.tools?.map(({ name, description, input_schema: parameters, strict }) => ({
      type: 'function',
      function: { name, description, parameters, strict },
    })),
    tool_choice:
      choice?.type === 'tool'
        ? { type: 'function', function: { name: choice.name ?? '' } }
        : choice?.type === 'any'
          ? 'required'
          : choice?.type,
    parallel_tool_calls: choice?.disable_parallel_tool_use ? false : undefined,
  } satisfies CompletionRequest);
}

/** Results stand in a user's message here, and are messages of their own in a chat completion. */
function turnsOf(role: Sent['role'], content: string | readonly Block[], path: string): Sent[] {
  if (typeof content === 'string') return [{ role, content }];
  const fields = unseal(content.find(({ type }) => type === 'redacted_thinking')?.data);
  const results: Sent[] = [];
  const parts: Part[] = [];
  const calls: NonNullable<Sent['tool_calls']> = [];
  for (const [index, block] of content.entries()) {
    const at = `${path}.${index}`;
    if (block.type === 'tool_result' && role === 'user') {
      const said = Array.isArray(block.content)
        ? partsOf(block.content, `${at}.content`)
        : textIn(block, 'content', at, '');
      const id = textIn(block, 'tool_use_id', at);
      results.push({ role: 'tool', tool_call_id: id, content: said, is_error: block.is_error === true });
    } else if (block.type === 'tool_use' && role === 'assistant') {
      const id = textIn(block, 'id', at);
      const call = { name: textIn(block, 'name', at), arguments: JSON.stringify(block.input ?? {}) };
      calls.push({ ...fields[id], id, function: call });
    } else if (!block.type.endsWith('thinking')) parts.push(partOf(block, at));
  }
  if (parts.length + calls.length === 0) return results;
  return [...results, { ...fields[''], role, content: parts, tool_calls: calls }];
}

/** A tool's result is one text, whatever blocks it came in. */
function partsOf(blocks: readonly unknown[], path: string): Part[] {
  return blocks
    .map((block, index) => partOf(isRecord(block) ? block : {}, `${path}.${index}`))
    .map((part) => (part.type === 'document' ? { type: 'text', text: part.text } : part));
}

function partOf(block: Record<string, unknown>, at: string): Part {
  const { type } = block;
  const source = isRecord(block.source) ? block.source : {};
  if (type === 'text') return { type, text: textIn(block, 'text', at) };
  if (type === 'image' && (source.type === 'base64' || source.type === 'url')) {
    const url = source.type === 'url' ? source.url : `data:${source.media_type};base64,${source.data}`;
    return { type: 'image_url', image_url: { url } };
  }
  const passage = source.type === 'text' ? source.data : (source.content ?? block.content);
  if ((type === 'document' || type === 'search_result') && (typeof passage === 'string' || Array.isArray(passage))) {
    const texts = typeof passage === 'string' ? [passage] : passage.map((inner) => textIn(inner, 'text', at));
    const text = [block.title, ...texts].filter((line) => typeof line === 'string').join('\n');
    return { type: 'document', text, source: { type: 'text', data: text } };
  }
  const kind = JSON.stringify([type, source.type].filter(Boolean).join(' ').slice(0, 40));
  throw new Refusal(400, `"${at}" is of the type ${kind}: only text can be judged, so send its text.`);
}

function textIn(block: unknown, field: string, at: string, ifAbsent?: string): string {
  const text = (isRecord(block) ? block[field] : undefined) ?? ifAbsent;
  if (typeof text === 'string') return text;
  throw new Refusal(400, `"${at}" has no "${field}": add it, as text.`);
}
