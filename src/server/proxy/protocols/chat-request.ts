import { z } from 'zod';

const FOR_TEXT_ONLY = 'only text can be judged, so send text alone';

const Part = z
  .looseObject({ type: z.string(), text: z.string().optional(), refusal: z.string().optional() })
  .superRefine(({ type, text, refusal }, context) => {
    // An issue that aborts would be replaced by the vaguer one of the union around it.
    const refuse = (message: string): void => context.addIssue({ code: 'custom', message, continue: true });
    if (type === 'image_url') return;
    if (type !== 'text' && type !== 'refusal') {
      refuse(`is of the type ${JSON.stringify(type.slice(0, 40))}: ${FOR_TEXT_ONLY}`);
    } else if ((text ?? refusal) === undefined) refuse('has no "text": add it');
  });

export const unsupported = (remedy: string): z.ZodOptional<z.ZodNull> =>
  z.null(`is not supported: ${remedy}`).optional();
export const functionType = z.literal('function', 'must be "function": no other kind of tool is supported');
export const name = z.string().min(1).max(256);
export const object = z.record(z.string(), z.unknown());

const Evidence = z.union([
  z.string(),
  z.looseObject({ id: z.string().nullish(), text: z.string() }),
  z.looseObject({ pageContent: z.string() }),
  z.looseObject({ page_content: z.string() }),
]);

/** What a request says to Veridict itself. A misspelt key would leave the judges without their evidence. */
export const Veridict = z.strictObject({
  evidence: z
    .union(
      [z.string(), z.array(Evidence).max(1000)],
      'must be text, or a list of up to 1000 texts, { "id", "text" } or LangChain documents',
    )
    .nullish()
    .describe('What the answer may rely on. The generator gets whatever of it the messages do not already hold.'),
});

const Message = z.looseObject({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
  content: z.union([z.string(), z.array(Part)], 'must be text, or a list of text parts').nullish(),
  refusal: z.string().nullish(),
  tool_calls: z
    .array(
      z.looseObject({ id: name, type: functionType.nullish(), function: z.object({ name, arguments: z.string() }) }),
    )
    .max(1024)
    .nullish(),
  tool_call_id: z.string().nullish(),
  audio: unsupported(FOR_TEXT_ONLY),
  function_call: unsupported('send "tool_calls"'),
});

const Tool = z.object({
  type: functionType,
  function: z.object({
    name,
    description: z.string().nullish(),
    parameters: object.nullish(),
    strict: z.boolean().nullish(),
  }),
});

const ResponseFormat = z.discriminatedUnion(
  'type',
  [
    z.object({ type: z.literal('text') }),
    z.object({ type: z.literal('json_object') }),
    z.object({
      type: z.literal('json_schema'),
      json_schema: z.object({
        name,
        description: z.string().nullish(),
        schema: object.nullish(),
        strict: z.boolean().nullish(),
      }),
    }),
  ],
  'must be one of text, json_object, json_schema',
);

const penalty = z.number().min(-2).max(2).optional();

/** Fields that change nothing about the answer, such as `store`, are let through and ignored. */
export const CompletionRequest = z.looseObject({
  model: z.string().optional().describe("A policy's name. Any other value gives the default policy."),
  messages: z.array(Message).min(1).max(10_000),
  stream: z.boolean().optional(),
  stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).optional(),
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  top_k: z.int().optional(),
  max_tokens: z.int().min(1).optional(),
  max_completion_tokens: z.int().min(1).optional(),
  stop: z.union([z.string(), z.array(z.string()).max(16)], 'must be text, or a list of up to 16 texts').optional(),
  seed: z.number().optional(),
  presence_penalty: penalty,
  frequency_penalty: penalty,
  logit_bias: z.record(z.string(), z.number()).optional(),
  reasoning_effort: z.string().max(40).optional(),
  verbosity: z.string().max(40).optional(),
  response_format: ResponseFormat.optional(),
  tools: z.array(Tool).max(1024).optional(),
  tool_choice: z
    .union(
      [z.enum(['auto', 'none', 'required']), z.object({ type: functionType, function: z.object({ name }) })],
      'must be auto, none, required or { "type": "function", "function": { "name": ... } }',
    )
    .optional(),
  parallel_tool_calls: z.boolean().optional(),
  user: z.unknown().optional().describe("Stored as `user` in the run's metadata."),
  metadata: z.unknown().optional().describe('Stored with the run.'),
  veridict: Veridict.optional(),
  n: z.literal(1, 'must be 1, since each answer is checked on its own: send one request for each').optional(),
  logprobs: z.literal(false, 'is not supported: leave it out').optional(),
  modalities: z.array(z.literal('text', `is not supported: ${FOR_TEXT_ONLY}`)).optional(),
  audio: unsupported(FOR_TEXT_ONLY),
  functions: unsupported('send "tools"'),
  function_call: unsupported('send "tool_choice"'),
  web_search_options: unsupported('the judges could not see what was found, so search with a tool of your own'),
});

export type CompletionRequest = z.output<typeof CompletionRequest>;
export type Sent = z.output<typeof Message>;
export type Part = z.output<typeof Part>;
