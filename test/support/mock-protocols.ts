/** A request in any vendor's protocol. */
export interface ParsedRequest {
  readonly model: string;
  readonly messages: readonly { readonly role: string; readonly content: string }[];
  readonly schema?: { readonly properties?: Record<string, unknown>; readonly [keyword: string]: unknown };
  readonly temperature?: number;
  readonly maxOutputTokens?: number;
  /** The ids of a decision request's questions. */
  readonly questions?: readonly string[];
}

/** A model's reply, before it is put in a vendor's protocol. */
export interface Completion {
  readonly text: string;
  /** Sent beside the text, in the protocol's own field. */
  readonly reasoning?: string;
  readonly finish: 'stop' | 'length' | 'refusal';
  readonly usage: { readonly inputTokens: number; readonly outputTokens: number };
  readonly model: string;
  /** A decision model's probabilities, sent unchecked: one for all questions, or one for each. Default: 0.9. */
  readonly probabilities?: MockAnswer | readonly MockAnswer[];
  /** The logprob of each of the likeliest first tokens, sent unchecked. */
  readonly logprobs?: Readonly<Record<string, unknown>>;
  /** Calls of tools, beside the text. */
  readonly toolCalls?: readonly { readonly name: string; readonly arguments: object }[];
}

type MockAnswer = number | null | 'refusal' | 'NaN';

// Whatever `JSON.parse` gives: each protocol knows its own shape.
type Json = ReturnType<typeof JSON.parse>;

export interface Protocol {
  parse(body: Json, path: string): ParsedRequest;
  render(completion: Completion, request: { readonly body: Json }): object;
}

const textOf = (content: string | { text: string }[] | null) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text).join('');
const system = (content: Json) => (content ? [{ role: 'system', content: textOf(content) }] : []);
const turns = (messages: Json[] = []) => messages.map(({ role, content }) => ({ role, content: textOf(content) }));

const tokensOf = (logprobs: Completion['logprobs']) => {
  const likeliest = Object.entries(logprobs ?? {}).map(([token, logprob]) => ({ token, logprob }));
  return logprobs && [{ token: likeliest[0]?.token ?? '', logprob: -0.1, top_logprobs: likeliest }];
};

const openai: Protocol = {
  parse: (body) => ({
    model: body.model,
    messages: turns(body.messages),
    schema: body.response_format?.json_schema?.schema,
    temperature: body.temperature,
    maxOutputTokens: body.max_tokens ?? body.max_completion_tokens,
  }),
  render: ({ text, reasoning, finish, usage, model, logprobs, toolCalls }) => ({
    id: 'chatcmpl-mock',
    object: 'chat.completion',
    created: 1,
    model,
    choices: [
      {
        index: 0,
        message: {
          role: 'assistant',
          content: text,
          reasoning_content: reasoning,
          tool_calls: toolCalls?.map(({ name, arguments: given }, index) => ({
            id: `call_${index}`,
            type: 'function',
            function: { name, arguments: JSON.stringify(given) },
          })),
        },
        logprobs: logprobs && { content: tokensOf(logprobs) },
        finish_reason: finish === 'refusal' ? 'content_filter' : toolCalls && finish === 'stop' ? 'tool_calls' : finish,
      },
    ],
    usage: { prompt_tokens: usage.inputTokens, completion_tokens: usage.outputTokens },
  }),
};

const anthropic: Protocol = {
  parse: (body) => ({
    model: body.model,
    messages: [...system(body.system), ...turns(body.messages)],
    schema: body.output_config?.format?.schema ?? body.tools?.[0]?.input_schema,
    temperature: body.temperature,
    maxOutputTokens: body.max_tokens,
  }),
  render({ text, reasoning, finish, usage, model, toolCalls = [] }, { body }) {
    // A model without structured output is made to call a tool with its JSON.
    const tool = finish === 'stop' && text.startsWith('{') && body.tools?.[0];
    return {
      type: 'message',
      id: 'msg_mock',
      model,
      content: [
        ...(reasoning ? [{ type: 'thinking', thinking: reasoning, signature: 'mock' }] : []),
        tool
          ? { type: 'tool_use', id: 'toolu_mock', name: tool.name, input: JSON.parse(text) }
          : { type: 'text', text },
        ...toolCalls.map(({ name, arguments: input }, index) => ({
          type: 'tool_use',
          id: `toolu_${index}`,
          name,
          input,
        })),
      ],
      stop_reason:
        tool || (toolCalls.length > 0 && finish === 'stop')
          ? 'tool_use'
          : { stop: 'end_turn', length: 'max_tokens', refusal: 'refusal' }[finish],
      usage: { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens },
    };
  },
};

const google: Protocol = {
  parse: ({ systemInstruction, contents, generationConfig }, path) => ({
    model: /models\/(.+):/.exec(path)?.[1] ?? '',
    messages: [
      ...system(systemInstruction?.parts),
      ...turns(
        contents.map(({ role, parts }: Json) => ({ role: role === 'model' ? 'assistant' : role, content: parts })),
      ),
    ],
    schema: generationConfig?.responseJsonSchema ?? generationConfig?.responseSchema,
    temperature: generationConfig?.temperature,
    maxOutputTokens: generationConfig?.maxOutputTokens,
  }),
  render: ({ text, reasoning, finish, usage, model, toolCalls = [] }) => ({
    candidates: [
      {
        content: {
          role: 'model',
          parts: [
            ...(reasoning ? [{ text: reasoning, thought: true }] : []),
            { text },
            ...toolCalls.map(({ name, arguments: args }) => ({ functionCall: { name, args } })),
          ],
        },
        finishReason: { stop: 'STOP', length: 'MAX_TOKENS', refusal: 'SAFETY' }[finish],
      },
    ],
    usageMetadata: { promptTokenCount: usage.inputTokens, candidatesTokenCount: usage.outputTokens },
    modelVersion: model,
  }),
};

const ollama: Protocol = {
  parse: (body) => ({
    model: body.model,
    messages: turns(body.messages),
    schema: body.format,
    temperature: body.options?.temperature,
    maxOutputTokens: body.options?.num_predict,
  }),
  render: ({ text, reasoning, finish, usage, model, logprobs, toolCalls }) => ({
    model,
    logprobs: tokensOf(logprobs),
    message: {
      role: 'assistant',
      content: text,
      thinking: reasoning,
      tool_calls: toolCalls?.map((call) => ({ function: call })),
    },
    done: true,
    done_reason: finish,
    prompt_eval_count: usage.inputTokens,
    eval_count: usage.outputTokens,
  }),
};

function answerAt({ probabilities = 0.9 }: Completion, index: number, type: string, field: string) {
  const answer = Array.isArray(probabilities) ? probabilities[index] : probabilities;
  return answer === 'refusal' ? { type: 'refusal' } : { type, [field]: answer };
}

const decisionReply = ({ model, usage }: Completion, answers: object) => ({
  model,
  answers,
  usage: { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens },
});

const systemOne: Protocol = {
  parse: ({ model, state, questions }) => ({
    model,
    messages: Object.values<string>(state).map((content) => ({ role: 'user', content })),
    questions: Object.keys(questions),
  }),
  render(completion, { body }) {
    const answers = Object.keys(body.questions).map((id, index) => [id, answerAt(completion, index, 'noul', 'noul')]);
    return decisionReply(completion, Object.fromEntries(answers));
  },
};

const openaiDecisions: Protocol = {
  parse: ({ model, input, questions }) => ({
    model,
    messages: [{ role: 'user', content: input }],
    questions: questions.map(({ name }: Json) => name),
  }),
  render: (completion, { body }) =>
    decisionReply(
      completion,
      body.questions.map(({ name }: Json, index: number) => ({
        name,
        ...answerAt(completion, index, 'predicate', 'probability'),
      })),
    ),
};

/** Any other path is taken for OpenAI's, so that a script can serve it with a body of its own. */
export function protocolOf(path: string): Protocol {
  if (path.endsWith('/systemone')) return systemOne;
  if (path.endsWith('/decisions')) return openaiDecisions;
  if (path.endsWith('/messages')) return anthropic;
  if (/:(?:streamG|g)enerateContent/.test(path)) return google;
  return path.endsWith('/api/chat') ? ollama : openai;
}
