import { z } from 'zod';
import { withoutAbsent } from '../../../core/record.js';
import { Refusal } from '../../refusal.js';
import {
  type CompletionRequest,
  functionType,
  name,
  object,
  type Part,
  type Sent,
  unsupported,
  Veridict,
} from './chat-request.js';
import { type Unsealed, unseal } from './protocol.js';

const InputPart = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  refusal: z.string().optional(),
  image_url: z.string().nullish(),
  detail: z.string().nullish(),
});
const Content = z.union([z.string(), z.array(InputPart)], 'must be text, or a list of parts');

const Item = z.looseObject({
  type: z.string().nullish(),
  id: z.string().nullish(),
  role: z.enum(['system', 'developer', 'user', 'assistant']).nullish(),
  content: Content.nullish(),
  call_id: name.nullish(),
  name: name.nullish(),
  arguments: z.string().nullish(),
  output: Content.nullish(),
});

const described = { name, description: z.string().nullish(), strict: z.boolean().nullish() };
const Format = z.discriminatedUnion(
  'type',
  [
    z.object({ type: z.literal('text') }),
    z.object({ type: z.literal('json_object') }),
    z.object({ type: z.literal('json_schema'), ...described, schema: object }),
  ],
  'must be one of text, json_object, json_schema',
);

/** Fields that change nothing about the answer, such as `include`, are ignored. */
export const ResponsesRequest = z.looseObject({
  model: z.string().optional().describe("A policy's name. Any other value gives the default policy."),
  instructions: z.string().optional(),
  input: z.preprocess(
    (input) => (typeof input === 'string' ? [{ role: 'user', content: input }] : input),
    z.array(Item, 'must be text, or a list of items').max(10_000),
  ),
  previous_response_id: z.string().optional().describe('A response that this process gave within the last hour.'),
  store: z.boolean().optional().describe('false keeps no later request from going on from this one.'),
  stream: z.boolean().optional(),
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  max_output_tokens: z.int().min(1).optional(),
  reasoning: z.looseObject({ effort: z.string().max(40).nullish() }).optional(),
  text: z.looseObject({ format: Format.nullish(), verbosity: z.string().max(40).nullish() }).optional(),
  tools: z
    .array(z.object({ type: functionType, ...described, parameters: object.nullish() }))
    .max(1024)
    .optional(),
  tool_choice: z
    .union(
      [z.enum(['auto', 'none', 'required']), z.object({ type: functionType, name })],
      'must be auto, none, required or { "type": "function", "name": ... }',
    )
    .optional(),
  parallel_tool_calls: z.boolean().optional(),
  metadata: object.optional(),
  veridict: Veridict.optional(),
  background: z.literal(false, 'is not supported: wait for the reply, or queue a run at /v1/runs').optional(),
  conversation: unsupported('send the earlier items in "input"'),
  prompt: unsupported('the judges could not see a stored prompt, so send its text as "instructions"'),
});

export type ResponsesRequest = z.output<typeof ResponsesRequest>;
export type Item = z.output<typeof Item>;

/** The chat completion that asks the same, of the whole conversation's `items`. */
export function fromResponses(body: ResponsesRequest, items: readonly Item[]): CompletionRequest {
  const { model, stream, temperature, top_p, parallel_tool_calls, user, safety_identifier, metadata, veridict } = body;
  const { instructions, tool_choice: choice } = body;
  return withoutAbsent({
    ...{ model, stream, temperature, top_p, parallel_tool_calls, user, safety_identifier, metadata, veridict },
    messages: [...(instructions ? [{ role: 'system', content: instructions } as const] : []), ...messagesOf(items)],
    max_tokens: body.max_output_tokens,
    reasoning_effort: body.reasoning?.effort ?? undefined,
    verbosity: body.text?.verbosity ?? undefined,
    response_format: formatOf(body.text?.format),
    tools: body.tools?.map(({ type, ...tool }) => ({ type, function: tool })),
    tool_choice: typeof choice === 'object' ? { type: 'function', function: { name: choice.name } } : choice,
  } satisfies CompletionRequest);
}

function formatOf(format?: z.output<typeof Format> | null): CompletionRequest['response_format'] {
  if (format?.type !== 'json_schema') return format ?? undefined;
  const { type, ...json_schema } = format;
  return { type, json_schema };
}

function messagesOf(items: readonly Item[]): Sent[] {
  const messages: Sent[] = [];
  let fields: Unsealed = {};
  for (const item of items) {
    const { role, call_id: id, name } = item;
    const type = item.type ?? 'message';
    if (type === 'reasoning') fields = unseal(item.encrypted_content);
    else if (type === 'message' && role) messages.push({ role, content: contentOf(item.content) });
    else if (type === 'function_call_output' && id) {
      const failed = item.status === 'incomplete' || item.status === 'failed';
      messages.push({ role: 'tool', tool_call_id: id, content: contentOf(item.output), is_error: failed });
      fields = {};
    } else if (type === 'function_call' && id && name) {
      // The calls of one turn are items of their own here, after the turn's text.
      const turn: Sent = messages.at(-1)?.role === 'assistant' ? (messages.pop() as Sent) : { role: 'assistant' };
      const calls = turn.tool_calls ?? [];
      calls.push({ ...fields[id], id, function: { name, arguments: item.arguments ?? '{}' } });
      messages.push({ ...fields[''], ...turn, tool_calls: calls });
    } else {
      const known = 'a message with a "role", or a function_call or function_call_output with a "call_id"';
      throw new Refusal(400, `An item of the type ${JSON.stringify(type.slice(0, 40))} cannot be read: send ${known}.`);
    }
  }
  return messages;
}

function contentOf(content: Item['content']): string | Part[] {
  if (!Array.isArray(content)) return content ?? '';
  return content.map(({ type, text, refusal, image_url: url, detail }): Part => {
    if (type === 'input_image' && url) return { type: 'image_url', image_url: { url, detail } };
    const said = text ?? refusal;
    if (said !== undefined) return { type: 'text', text: said };
    throw new Refusal(
      400,
      `A part is of the type ${JSON.stringify(type.slice(0, 40))}: only text can be judged, so send its text.`,
    );
  });
}
